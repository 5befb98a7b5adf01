import { useMutation } from "@tanstack/react-query";
import {
  ArchiveRestore,
  ArrowUpRight,
  Copy,
  FileDown,
  FileText,
  FolderDown,
  GitFork,
  Link2,
  MessageSquare,
  Play,
  Share2,
  ShieldCheck,
  Trash2,
} from "lucide-react";
import { lazy, useState } from "react";
import { useRights } from "../api/auth";
import { api } from "../api/client";
import { queryClient, useSessions } from "../api/queries";
import type { NewSession } from "../api/types";
import { startSession } from "../sessions/start";
import { useAgent } from "../ui/agents";
import { Button } from "../ui/Button";
import { Menu, type MenuItem, type MenuItems } from "../ui/Menu";
import { OnDemand } from "../ui/OnDemand";
import { attempt, copyText, toast, toastError } from "../ui/toast";
import { showSession } from "../workspace/layout";
import { bySid, refreshConversations, restoreConversation, titleOf, type Conversation } from "./conversation";
import { destinationQuery } from "./destination";
import { exportMarkdown, exportZip } from "./exports";

// They bring the Markdown parser with them.
const BriefDialog = lazy(async () => ({ default: (await import("./ContinueDialog")).BriefDialog }));
const PlaceDialog = lazy(async () => ({ default: (await import("./ContinueDialog")).PlaceDialog }));
const ShareDialog = lazy(() => import("../sharing/ShareDialog"));

async function trash(conversation: Conversation) {
  await api.DELETE("/api/claude-sessions/{sid}", bySid(conversation));
  toast(`Trashed “${titleOf(conversation)}”`, {
    about: conversation.id,
    undo: () => restoreConversation(conversation),
  });
  await refreshConversations();
}

function exportActions(conversation: Conversation): MenuItem[] {
  const { id: sid, copy, trashedAt } = conversation;
  return [
    {
      label: "Export as Markdown",
      icon: FileDown,
      divided: !!trashedAt,
      run: attempt(() => exportMarkdown(conversation)),
    },
    { label: "Export its files as a zip", icon: FolderDown, run: attempt(() => exportZip({ sid, copy })) },
    { label: "Export a masked zip", icon: ShieldCheck, run: attempt(() => exportZip({ sid, copy, redact: true })) },
  ];
}

type Launch = Omit<NewSession, "project_id">;

/** The likeliest thing to do with a conversation, as a button, and everything in a menu. */
export function Actions({ conversation, prominent }: { conversation: Conversation; prominent?: boolean }) {
  const { control, watch, transcripts } = useRights();
  const { id, copy, agent, holder, daemon, active, resumable, trashedAt } = conversation;
  const { can, surfaces } = useAgent(agent);
  const openSession = useSessions().data?.find(
    (session) => session.claude_session_id === id && session.state === "open",
  );
  const [asking, ask] = useState<"brief" | "share" | { verb: string; request: Launch }>();
  const start = useMutation({
    async mutationFn(way: { verb: string; request: Launch }) {
      const { project, gone } = await queryClient.query(destinationQuery(conversation));
      if (project && !gone) await startSession({ ...way.request, project_id: project });
      else ask(way);
    },
    onError: toastError,
  });

  function launch(label: string, icon: MenuItem["icon"], birth: "resume" | "fork", surface?: "chat"): MenuItem {
    const request: Launch = { agent, birth, from: id, copy, surface: surface ?? "terminal" };
    return { label, icon, run: () => start.mutate({ verb: label, request }) };
  }

  const sessionId = holder?.sessionId ?? openSession?.id;
  const startable = control && resumable && !trashedAt;
  const free = startable && !active && !sessionId;
  const ways: MenuItems = [
    control &&
      !!trashedAt && { label: "Restore", icon: ArchiveRestore, run: attempt(() => restoreConversation(conversation)) },
    watch && !!sessionId && { label: "Open session", icon: ArrowUpRight, run: () => showSession(sessionId) },
    startable && !!daemon && !sessionId && launch("Attach", Link2, "resume"),
    free && !daemon && launch("Resume", Play, "resume"),
    startable && can.fork && launch("Fork", GitFork, "fork"),
    startable &&
      surfaces.includes("chat") &&
      (free && !daemon
        ? launch("Resume in chat", MessageSquare, "resume", "chat")
        : can.fork && launch("Fork into a chat", MessageSquare, "fork", "chat")),
  ];
  const first = ways.find((way) => !!way);
  const items: MenuItems = [
    ...ways,
    transcripts && {
      label: control ? "Continue from a brief…" : "Show a brief…",
      icon: FileText,
      run: () => ask("brief"),
    },
    transcripts && !trashedAt && { label: "Share…", icon: Share2, divided: true, run: () => ask("share") },
    ...(transcripts ? exportActions(conversation) : []),
    { label: "Copy conversation id", icon: Copy, run: () => copyText(id) },
    control &&
      !trashedAt && {
        label: "Move to trash",
        icon: Trash2,
        danger: true,
        divided: true,
        run: attempt(() => trash(conversation)),
      },
  ];
  const close = () => ask(undefined);
  return (
    <>
      {first && (
        <Button
          variant={prominent ? "primary" : "default"}
          className="conversation-go"
          icon={first.icon}
          busy={start.isPending}
          onClick={() => first.run()}
        >
          {first.label}
        </Button>
      )}
      <Menu label="Conversation actions" items={items} />
      <OnDemand>
        {asking === "brief" && <BriefDialog conversation={conversation} onClose={close} />}
        {asking === "share" && <ShareDialog conversation={conversation} onClose={close} />}
        {typeof asking === "object" && <PlaceDialog conversation={conversation} {...asking} onClose={close} />}
      </OnDemand>
    </>
  );
}
