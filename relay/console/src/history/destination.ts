import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { cachedProjects } from "../api/queries";
import type { Conversation } from "./conversation";

/** Where a conversation is best continued. */
export interface Destination {
  /** The folder that it last worked in. */
  folder: string;
  gone: boolean;
  /** That folder's project or, if it is gone, the one that stands in for it. */
  project?: string;
}

async function findDestination({ project, cwd, currentCwd, node }: Conversation): Promise<Destination> {
  const folder = currentCwd || cwd;
  const own = cachedProjects().find((p) => p.id === project);
  const assumed = { folder, gone: false, project };
  if (!folder || (own && (own.path !== cwd || own.node !== node))) return assumed; // its project has moved
  try {
    const found = await body(api.GET("/api/projects/destination", { params: { query: { path: folder, node } } }));
    return { folder, gone: found.gone, project: found.project ?? (found.gone ? project : undefined) };
  } catch {
    return assumed; // its node is down; a start there says so, and one elsewhere does not need it
  }
}

export const destinationQuery = (conversation: Conversation) =>
  queryOptions({
    queryKey: ["destination", conversation.copy],
    queryFn: () => findDestination(conversation),
    staleTime: 0,
    gcTime: 5000, // long enough for the dialog that a click opens to begin with the answer
  });
