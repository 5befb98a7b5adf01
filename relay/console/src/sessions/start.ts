import { api, ApiError, body } from "../api/client";
import { cachedSessions, projectsQuery, putSession, refetch } from "../api/queries";
import type { NewSession, Session } from "../api/types";
import { showSession } from "../workspace/layout";
import { once } from "./once";

async function start(request: NewSession, key: string): Promise<Session> {
  const params = { header: { "Idempotency-Key": key } };
  const session = await body(api.POST("/api/sessions", { params, body: request }));
  if (session.project_id !== request.project_id) await refetch(projectsQuery); // a new worktree
  // An event may have brought a later state than this reply.
  if (!cachedSessions().some((s) => s.id === session.id)) putSession(session);
  showSession(session.id);
  return session;
}

export const mayHaveArrived = (error: unknown) =>
  error instanceof ApiError && (error.status === 0 || error.status >= 500);

/** Starts a session and shows it. A double click, or a retry after a lost answer, starts only one. */
export const startSession = once(start, mayHaveArrived);
