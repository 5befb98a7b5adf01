import { QueryClient, queryOptions, useQuery, type QueryFilters } from "@tanstack/react-query";
import { allPages, api, ApiError, body } from "./client";
import { isTemporary } from "./refusal";
import type { Session } from "./types";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 10_000,
      networkMode: "always", // a server on this machine answers while the browser is "offline"
      retry: (failures, error) => failures < 2 && error instanceof ApiError && isTemporary(error.status),
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads queries again after a change. Invalidating alone would join a first load that began before it. */
export async function refetch(filters?: QueryFilters) {
  await queryClient.cancelQueries(filters);
  await queryClient.invalidateQueries(filters);
}

/** Every session, the archived and trashed too. /ws/events keeps it current. */
export const sessionsQuery = queryOptions({
  queryKey: ["sessions"],
  staleTime: Infinity,
  async queryFn() {
    const pages = await allPages((cursor) =>
      body(
        api.GET("/api/sessions", {
          params: { query: { cursor, state: ["open", "archived", "trashed"] } },
          querySerializer: { array: { style: "form", explode: false } },
        }),
      ),
    );
    return pages.flatMap((page) => page.sessions);
  },
});

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  staleTime: Infinity,
  async queryFn() {
    const pages = await allPages((cursor) => body(api.GET("/api/projects", { params: { query: { cursor } } })));
    return pages.flatMap((page) => page.projects);
  },
});

export const nodesQuery = queryOptions({
  queryKey: ["nodes"],
  queryFn: async () => (await body(api.GET("/api/nodes"))).nodes,
});

export const useSessions = () => useQuery(sessionsQuery);
export const useProjects = () => useQuery(projectsQuery);
export const useNodes = () => useQuery(nodesQuery);

export const useSession = (id?: string | null) => useSessions().data?.find((session) => session.id === id);
export const useProject = (id?: string | null) => useProjects().data?.find((project) => project.id === id);

/** For code outside a component, such as a menu's action. */
export const cachedSessions = () => queryClient.getQueryData(sessionsQuery.queryKey) ?? [];
export const cachedProjects = () => queryClient.getQueryData(projectsQuery.queryKey) ?? [];

export function editSessions(edit: (sessions: Session[]) => Session[]) {
  // A list that is on its way was read before this change.
  const overtaken = queryClient.isFetching(sessionsQuery) > 0;
  queryClient.setQueryData(sessionsQuery.queryKey, (sessions) => sessions && edit(sessions));
  if (overtaken) void refetch(sessionsQuery);
}

/** A first scan changes thousands of conversations, so what follows from such changes is gathered. */
export const GATHER_MS = 1000;
const staleSummaries = new Set<Session["state"]>();

/** Has the summaries of the sessions in a state read again shortly. */
export function summariesChanged(state: Session["state"]) {
  if (staleSummaries.has(state)) return;
  staleSummaries.add(state);
  setTimeout(() => {
    const filter = { queryKey: ["summaries", state] };
    staleSummaries.delete(state);
    // One that is on its way may have been read before the change, but on a slow link must be let finish.
    if (queryClient.isFetching(filter) > 0) summariesChanged(state);
    else void queryClient.invalidateQueries(filter);
  }, GATHER_MS);
}

export function putSession(session: Session) {
  const before = cachedSessions().find((s) => s.id === session.id);
  const moved = before?.claude_session_id !== session.claude_session_id || before.state !== session.state;
  if (session.claude_session_id && moved) summariesChanged(session.state);
  editSessions((all) => {
    const index = all.findIndex(({ id }) => id === session.id);
    return index < 0 ? [...all, session] : all.with(index, session);
  });
}
