import { api, body } from "../api/client";
import { refetch, useProjects } from "../api/queries";
import type { paths } from "../api/schema";
import type { Schemas } from "../api/types";
import { withQuery } from "../lib/query";
import { createStore } from "../lib/store";
import { readable } from "../messages/text";
import { baseName, shortestEnd } from "../projects/folders";
import { projectLabel } from "../projects/tree";
import { withdrawToasts } from "../ui/toast";
import { useHistoryFolders } from "./folders";

export type Conversation = Schemas["Conversation"];

/** Names a conversation. Without a copy, it is the newest. */
export interface Entry {
  id: string;
  copy?: string;
}

/** The options of a call to a route with a {sid}. */
export const bySid = ({ id, copy }: Entry, query?: MessageQuery | { purge: boolean }) => ({
  params: { path: { sid: id }, query: { copy, ...query } },
});

type MessageQuery = NonNullable<paths["/api/claude-sessions/{sid}/prompts"]["get"]["parameters"]["query"]>;

export const readMessages = (entry: Entry, query: MessageQuery) =>
  body(api.GET("/api/claude-sessions/{sid}/prompts", bySid(entry, { detail: "full", ...query })));

export function readerPath(
  { id, copy }: Entry,
  place: { message?: string; subagent?: string; q?: string } = {},
): string {
  return withQuery(`/history/${id}`, { copy, ...place });
}

export const titleOf = ({ title }: { title: string }) => readable(title) || "Untitled conversation";

/** Reads every list and entry again, without waiting for the event. */
export const refreshConversations = () =>
  refetch({ predicate: ({ queryKey: [kind] }) => kind === "conversations" || kind === "conversation" });

export async function restoreConversation(entry: Entry) {
  await api.POST("/api/claude-sessions/{sid}/restore", bySid(entry));
  withdrawToasts(entry.id);
  await refreshConversations();
}

/** Names a directory by its project, or else by as much of its path as tells it from the others. */
export function usePlaceName() {
  const projects = useProjects().data ?? [];
  const folders = useHistoryFolders().data ?? [];
  return ({ cwd, project: id }: { cwd: string; project?: string }) => {
    const project = projects.find((p) => (id ? p.id === id : p.path === cwd));
    if (project) return projectLabel(project, projects);
    const name = baseName(cwd);
    const namesakes = folders.map((p) => p.cwd).filter((other) => other.endsWith(name));
    return shortestEnd(cwd, namesakes);
  };
}

/** The list, with its search and filters, that the reader leads back to. */
export const lastList = createStore("/history");
