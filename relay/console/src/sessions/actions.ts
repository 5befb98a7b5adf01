import {
  Archive,
  ArchiveRestore,
  BookOpen,
  Columns2,
  Copy,
  GitFork,
  MessageSquare,
  Monitor,
  Network,
  Pencil,
  Play,
  RotateCw,
  Square,
  SquareTerminal,
  Trash2,
} from "lucide-react";
import type { Rights } from "../api/auth";
import { api, body, byId } from "../api/client";
import { cachedProjects, cachedSessions, editSessions, nodesQuery, putSession, queryClient } from "../api/queries";
import type { Session } from "../api/types";
import { dialog } from "../app/dialogs";
import { navigate } from "../lib/address";
import { phone } from "../lib/device";
import { peersOf } from "../machines/peers";
import { openTree, stopTree } from "../trees/actions";
import { descent } from "../trees/family";
import { agentNamed } from "../ui/agents";
import type { MenuItem, MenuItems } from "../ui/Menu";
import { attempt, copyText, toast, withdrawToasts } from "../ui/toast";
import { closeTab, currentLayout, showBeside, showSession } from "../workspace/layout";
import { startSession } from "./start";

export async function editSession(id: string, edit: { name?: string; archived?: boolean }) {
  putSession(await body(api.PATCH("/api/sessions/{id}", { ...byId(id), body: edit })));
  if (edit.archived === false) withdrawToasts(id);
}

export async function restoreSession(id: string) {
  putSession(await body(api.POST("/api/sessions/{id}/restore", byId(id))));
  withdrawToasts(id);
}

/** Closes the session's tab, and offers to undo both that and what led to it. */
function putAway(session: Session, verb: string, undo: () => Promise<void>) {
  const wasShown = currentLayout().panes.includes(session.id);
  closeTab(session.id);
  toast(`${verb} “${session.name}”`, {
    about: session.id,
    async undo() {
      await undo();
      if (wasShown) showSession(session.id);
    },
  });
  offerToRemoveWorktree(session);
}

function offerToRemoveWorktree({ id, project_id: projectId }: Session) {
  const project = cachedProjects().find((p) => p.id === projectId);
  const inUse = cachedSessions().some((s) => s.project_id === projectId && s.state !== "trashed");
  if (!project?.parent || inUse) return;
  toast(`That was the last session in “${project.name}”`, {
    about: id,
    action: { label: "Remove worktree…", run: () => dialog.set({ kind: "removeProject", project }) },
  });
}

async function archive(session: Session) {
  await editSession(session.id, { archived: true });
  putAway(session, "Archived", () => editSession(session.id, { archived: false }));
}

/** Gives a session whose conversation was deleted a new one. */
export async function startBlank({ id }: Session) {
  await api.PATCH("/api/sessions/{id}", { ...byId(id), body: { claude_session_id: null } });
  await api.POST("/api/sessions/{id}/revive", byId(id));
}

export async function trash(session: Session) {
  await api.DELETE("/api/sessions/{id}", byId(session.id));
  editSessions((all) => all.map((s) => (s.id === session.id ? { ...s, state: "trashed" } : s)));
  putAway(session, "Trashed", () => restoreSession(session.id));
}

function moveAction({ id, surface }: Session): MenuItem {
  const toChat = surface === "terminal";
  const request = { ...byId(id), body: { surface: toChat ? "chat" : "terminal" } } as const;
  return {
    label: toChat ? "Continue as a chat" : "Continue in a terminal",
    icon: toChat ? MessageSquare : SquareTerminal,
    run: attempt(() => api.POST("/api/sessions/{id}/surface", request)),
  };
}

/** All that can be done to a session, for its menus and the command palette. */
export function sessionActions(session: Session, { control, transcripts, watch }: Rights): MenuItems {
  const { id, project_id, agent, surface, conversationPurged: purged } = session;
  const conversation = purged ? null : session.claude_session_id;
  if (session.state === "trashed")
    return [control && { label: "Restore", icon: ArchiveRestore, run: attempt(() => restoreSession(id)) }];
  const { can, surfaces } = agentNamed(agent);
  const live = session.process === "live";
  const { panes } = currentLayout();
  const descendants = descent(session, cachedSessions()).slice(1);
  const hasPeers = peersOf(session.node, queryClient.getQueryData(nodesQuery.queryKey)).length > 0;
  const changing: MenuItems = [
    { label: "Rename…", icon: Pencil, run: () => dialog.set({ kind: "rename", session }) },
    !!conversation &&
      can.fork && {
        label: "Fork",
        icon: GitFork,
        run: attempt(() => startSession({ project_id, agent, surface, birth: "fork", from: conversation })),
      },
    surfaces.includes("chat") && !purged && moveAction(session),
    hasPeers &&
      !purged && {
        label: "Continue on another machine…",
        icon: Monitor,
        run: () => dialog.set({ kind: "carry", session }),
      },
    live && {
      label: "Restart",
      icon: RotateCw,
      divided: true,
      run: attempt(() => api.POST("/api/sessions/{id}/restart-cc", byId(id))),
    },
    live && { label: "Stop", icon: Square, run: attempt(() => api.POST("/api/sessions/{id}/stop", byId(id))) },
    descendants.some((s) => s.process === "live") && {
      label: "Stop with its children",
      icon: Square,
      run: attempt(() => stopTree(session)),
    },
    purged && { label: "Start blank", icon: Play, divided: true, run: attempt(() => startBlank(session)) },
    !live &&
      !purged && {
        label: conversation ? "Resume" : "Start again",
        icon: Play,
        divided: true,
        run: attempt(() => api.POST("/api/sessions/{id}/revive", byId(id))),
      },
    session.state === "archived"
      ? {
          label: "Unarchive",
          icon: ArchiveRestore,
          divided: true,
          run: attempt(() => editSession(id, { archived: false })),
        }
      : { label: "Archive", icon: Archive, divided: true, run: attempt(() => archive(session)) },
    { label: "Move to trash", icon: Trash2, danger: true, run: attempt(() => trash(session)) },
  ];
  return [
    watch &&
      !phone.get() &&
      panes.length > 0 &&
      !panes.includes(id) && { label: "Open to the side", icon: Columns2, run: () => showBeside(id) },
    transcripts &&
      !!conversation && {
        label: "Read the conversation",
        icon: BookOpen,
        run: () => navigate(`/history/${conversation}`),
      },
    (!!session.parent || descendants.length > 0) && { label: "Show its tree", icon: Network, run: () => openTree(id) },
    { label: "Copy session id", icon: Copy, run: () => copyText(id) },
    ...(control ? changing : []),
  ];
}
