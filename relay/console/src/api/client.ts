import createClient from "openapi-fetch";
import { basePath } from "../lib/base";
import { createStore, savedStore } from "../lib/store";
import { plainDetail } from "./problem";
import { explainRefusal, explainSilence } from "./refusal";
import type { paths } from "./schema";

/** A refusal by the server, or with status 0 no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The code that the server gave a refusal, such as "conflict". */
export const codeOf = (error: unknown) => (error instanceof ApiError ? error.code : undefined);

export const token = savedStore("token", "");
/** Why the server last refused the token; "" while it takes it. */
export const rejection = createStore("");

async function send(request: Request): Promise<Response> {
  const used = token.get();
  if (used) request.headers.set("Authorization", `Bearer ${used}`);
  const response = await fetch(request).catch((error: unknown) => {
    if (request.signal.aborted) throw error;
    throw new ApiError(0, explainSilence(request.url, location.origin));
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as object;
  const { message, code } = explainRefusal(response.status, problem);
  const error = new ApiError(response.status, response.status === 422 ? plainDetail(message) : message, code);
  const usedCurrentToken = !!used && used === token.get();
  const wasSigningIn = request.url.endsWith("/sign-in");
  if (error.status === 401 && usedCurrentToken && !wasSigningIn) rejection.set(error.message);
  throw error;
}

/** The node that served this page, which says where the API is. */
export const origin = createClient<paths>({ baseUrl: location.origin + basePath, fetch: send });

/** The REST API. Every failure rejects with an ApiError. */
export let api = origin;

export function setApiUrl(baseUrl: string) {
  api = createClient<paths>({ baseUrl, fetch: send });
}

/** The body of a reply: `await body(api.GET("/api/nodes"))`. */
export async function body<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

/** The options of a call to a route with an {id}. */
export const byId = (id: string) => ({ params: { path: { id } } });

/** Reads a list to its end. */
export async function allPages<P extends { nextCursor: string | null }>(
  page: (cursor?: string) => Promise<P>,
): Promise<P[]> {
  const pages: P[] = [];
  let cursor: string | undefined;
  do {
    const next = await page(cursor);
    pages.push(next);
    cursor = next.nextCursor ?? undefined;
  } while (cursor);
  return pages;
}

/** The options that an infinite query needs for a list with a cursor. */
export const cursors = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { nextCursor: string | null }) => page.nextCursor,
};
