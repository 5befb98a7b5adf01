import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { useSessions } from "../api/queries";
import { useAgent } from "../ui/agents";

const OFFERED_CONVERSATIONS = 30;

/** The conversation that a new session would fork or resume: the one that the user picks, or else the server's. */
export function useSource(projectId: string, query: { agent: string; account?: string; persona: string }) {
  const { agent } = query;
  const { can } = useAgent(agent);
  const sessions = useSessions().data ?? [];
  const [pickedCopy, pick] = useState("");

  const preview = useQuery({
    queryKey: ["birth", projectId, query],
    queryFn: () => body(api.GET("/api/projects/{id}/birth", { params: { path: { id: projectId }, query } })),
    enabled: can.history,
    gcTime: 0,
    retry: false,
  });
  const list = useQuery({
    queryKey: ["conversations", "sources", projectId, agent, can.history],
    async queryFn() {
      if (!can.history) return [];
      const filter = { project: projectId, agent, limit: OFFERED_CONVERSATIONS };
      return (await body(api.GET("/api/claude-sessions", { params: { query: filter } }))).sessions;
    },
  });

  const offered = list.data ?? [];
  const picked = offered.find(({ copy }) => copy === pickedCopy);
  const id = can.history ? (picked?.id ?? preview.data?.from ?? offered[0]?.id) : undefined;
  const conversation = picked ?? offered.find((other) => other.id === id);
  const openSession = sessions.find((s) => s.claude_session_id === id && s.state === "open");
  // Resuming takes a conversation over from an archived session, and attaches to a background worker.
  const isHeldByArchived = sessions.some((s) => s.id === conversation?.holder?.sessionId && s.state === "archived");
  const isHeldElsewhere = !!conversation?.active && !conversation.daemon && !isHeldByArchived;

  return {
    id,
    title: conversation?.title,
    offered,
    picked,
    pick,
    /** The session that is on it. */
    openSession,
    /** The archived session that is still at work on it. */
    busySession: picked ? undefined : sessions.find((s) => s.id === preview.data?.busy),
    isHeld: openSession?.process === "live" || isHeldElsewhere,
    suggested: preview.error ? ("blank" as const) : preview.data?.kind,
    error: preview.error,
  };
}

export type SessionSource = ReturnType<typeof useSource>;
