import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { api, body, byId } from "../api/client";
import { refetch } from "../api/queries";
import type { Project, Schemas } from "../api/types";
import { plural } from "../lib/format";
import { toast } from "../ui/toast";

export type Landing = Schemas["Landing"];
export type Strategy = Schemas["Merge"]["strategy"];
export type Discard = Schemas["Discard"];

/** What a commit or a merge would do now. It is never shown from an earlier opening of a dialog. */
export const useLanding = (project: Project, query: { strategy?: Strategy; into?: string } = {}) =>
  useQuery({
    queryKey: ["landing", project.id, query],
    queryFn: () => body(api.GET("/api/projects/{id}/landing", { params: { path: { id: project.id }, query } })),
    gcTime: 0,
    staleTime: 0,
    placeholderData: keepPreviousData,
  });

const CHECKS_POLL_MS = 15_000;

/** Each reading runs gh and counts against the user's limit at GitHub, so it is repeated only while checks run. */
export const pullRequestQuery = (project: Project) =>
  queryOptions({
    queryKey: ["pullRequest", project.id],
    async queryFn() {
      const state = await body(api.GET("/api/projects/{id}/pull-request", byId(project.id)));
      return state.pullRequest ?? null;
    },
    staleTime: 60_000,
    retry: false,
    refetchInterval: ({ state }) => (state.data?.checksState === "pending" ? CHECKS_POLL_MS : false),
  });

export const discardsQuery = queryOptions({
  queryKey: ["discards"],
  queryFn: async () => (await body(api.GET("/api/discards"))).discards,
});

/** Reads again all that git may have changed. */
export const refreshWork = () => refetch({ predicate: ({ queryKey }) => queryKey[0] !== "pullRequest" });

export const discardWorktree = (id: string) =>
  body(api.DELETE("/api/projects/{id}/worktree", { params: { path: { id }, query: { discard: true } } }));

export async function undoDiscard(discard: Discard) {
  const { branch, warning } = await body(api.POST("/api/discards/{id}/undo", byId(discard.project_id)));
  void refreshWork();
  toast(`Restored “${discard.name}”${branch === discard.branch ? "" : `, on the branch ${branch}`}`);
  if (warning) toast(warning, { failed: true });
}

/** Says what was discarded, and offers to bring it all back. */
export function announceDiscards(discards: Discard[]) {
  const [first, ...rest] = discards;
  if (!first) return;
  void refreshWork();
  for (const { warning } of discards) if (warning) toast(warning, { failed: true });
  toast(rest.length ? `Discarded ${plural(discards.length, "worktree")}` : `Discarded “${first.name}”`, {
    undo: () => Promise.all(discards.map(undoDiscard)),
  });
}
