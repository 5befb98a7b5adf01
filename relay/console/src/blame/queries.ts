import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { allPages, api, body, cursors } from "../api/client";
import type { Schemas } from "../api/types";
import { withQuery } from "../lib/query";

export type Blame = Schemas["Blame"];

/** Where a typed path starts: in a session's folder, in a project's, or nowhere, so that it must be a full one. */
export interface Origin {
  sessionId?: string;
  project?: string;
  node?: string;
}

function readPage({ sessionId, project, node }: Origin, path: string, cursor?: string) {
  const query = { path, cursor };
  if (sessionId) return body(api.GET("/api/sessions/{id}/blame", { params: { path: { id: sessionId }, query } }));
  if (project) return body(api.GET("/api/projects/{id}/blame", { params: { path: { id: project }, query } }));
  return body(api.GET("/api/transcripts/blame", { params: { query: { ...query, node } } }));
}

async function readBlame(origin: Origin, path: string): Promise<Blame> {
  const pages = await allPages((cursor) => readPage(origin, path, cursor));
  return pages.reduce((all, page) => ({
    ...page,
    lines: [...all.lines, ...page.lines],
    conversations: [...all.conversations, ...page.conversations],
  }));
}

/** The file changes without the server hearing of it, so an answer is not kept. */
export const useBlame = (origin: Origin, path: string) =>
  useQuery({ queryKey: ["blame", origin, path], queryFn: () => readBlame(origin, path), staleTime: 0, gcTime: 0 });

export const useEdits = ({ project }: Origin, path: string) =>
  useInfiniteQuery({
    queryKey: ["conversations", "edits", project, path],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/api/transcripts/edits", { params: { query: { project, path, cursor } } })),
    ...cursors,
  });

export const useRecentFiles = ({ project }: Origin, match: string) =>
  useInfiniteQuery({
    queryKey: ["conversations", "files", project, match],
    queryFn: ({ pageParam: cursor, signal }) =>
      body(
        api.GET("/api/transcripts/files", { params: { query: { project, worktrees: true, match, cursor } }, signal }),
      ),
    placeholderData: keepPreviousData,
    ...cursors,
  });

/** The address of a file's page. */
export function filePath(place: { path?: string; project?: string; node?: string; view?: string }) {
  return withQuery("/history/file", place);
}
