import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { createStore } from "../lib/store";
import { schedulesChanged } from "../schedules/queries";
import { tasksChanged } from "../tasks/queries";
import { auth, loadConfig } from "./auth";
import {
  cachedSessions,
  editSessions,
  GATHER_MS,
  nodesQuery,
  projectsQuery,
  putSession,
  queryClient,
  refetch,
  summariesChanged,
} from "./queries";
import { Socket, type Connection } from "./socket";
import { summariesQuery } from "./summaries";
import type { Schemas } from "./types";

type Event = Schemas["EventFrame"];

export const serverConnection = createStore<Connection>({ state: "connecting" });

/** The id of an event that stands for any conversation. */
const ANY = "00000000-0000-0000-0000-000000000000";
const changed = new Set<string>();

/** Refetches the queries whose keys start with ["conversations"] or ["conversation", id]. */
function conversationChanged(id: string) {
  if (changed.size === 0) {
    setTimeout(() => {
      void queryClient.invalidateQueries(
        {
          predicate: ({ queryKey: [kind, key] }) =>
            kind === "conversations" || (kind === "conversation" && changed.has(key as string)),
        },
        { cancelRefetch: false },
      );
      changed.clear();
    }, GATHER_MS);
  }
  changed.add(id);
  for (const session of cachedSessions())
    if (id === ANY || id === session.claude_session_id) summariesChanged(session.state);
}

function apply(event: Event) {
  switch (event.type) {
    case "session":
      // A script’s shell is shown with its project’s scripts, and not among the sessions.
      if (event.session.role) tasksChanged();
      else putSession(event.session);
      void refetch({ queryKey: ["queue", event.session.id] });
      break;
    case "session_removed":
      editSessions((all) => all.filter((s) => s.id !== event.id));
      break;
    case "project":
      void refetch(projectsQuery);
      void refetch(nodesQuery); // it may be the first on a new machine
      void schedulesChanged();
      tasksChanged();
      break;
    case "task":
      tasksChanged();
      break;
    case "schedule":
      void schedulesChanged();
      break;
    case "conversation":
      conversationChanged(event.id);
      break;
    case "resync":
      void refetch();
  }
}

/** Keeps the cached lists up to date with the server. */
export function useEvents() {
  // Read beside the sessions, not after them.
  useQuery({ ...summariesQuery("open"), notifyOnChangeProps: [] });
  useQuery({ ...nodesQuery, notifyOnChangeProps: [] }); // a session's menu offers the other machines
  useEffect(() => {
    const socket = new Socket<Event>({
      url() {
        const current = auth.get();
        return current.state === "signedIn" ? `${current.config.wsUrl}/events` : "";
      },
      onFrame: apply,
      onConnection(connection) {
        serverConnection.set(connection);
        if (connection.state === "open") apply({ type: "resync" });
      },
      diagnose: loadConfig,
    });
    return () => socket.close();
  }, []);
}
