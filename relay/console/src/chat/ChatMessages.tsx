import { useMutation } from "@tanstack/react-query";
import { LoaderCircle, MessageSquare } from "lucide-react";
import { useDeferredValue, useMemo, type Ref } from "react";
import { useRights } from "../api/auth";
import { useProject } from "../api/queries";
import type { Session } from "../api/types";
import { readerPath, readMessages } from "../history/conversation";
import { plural } from "../lib/format";
import type { Thread } from "../messages/context";
import { Markdown } from "../messages/Markdown";
import { MessageList, Paging, type MessageListHandle } from "../messages/MessageList";
import { Thinking } from "../messages/MessageView";
import { useAgent } from "../ui/agents";
import { Empty } from "../ui/states";
import type { Chat, Earlier } from "./state";

const EARLIER_PAGE = 200;

interface Props {
  ref: Ref<MessageListHandle>;
  session: Session;
  chat: Chat;
  /** Unset while the chat is not connected to a process. */
  activity?: Session["activity"];
  onEarlier: (page: Earlier) => void;
}

/** Reads from history the messages that come before one. */
async function readEarlier(conversationId: string, before: string): Promise<Earlier> {
  const query = { messageId: before, before: EARLIER_PAGE, limit: EARLIER_PAGE };
  const { messages, start } = await readMessages({ id: conversationId }, query);
  const overlap = messages.findIndex((message) => message.messageId === before);
  return {
    type: "earlier",
    before,
    messages: overlap < 0 ? messages : messages.slice(0, overlap),
    truncated: start > 0,
  };
}

/** What has been said in a chat, with the reply that is on its way. */
export function ChatMessages({ ref, session, chat, activity, onEarlier }: Props) {
  const { control, transcripts } = useRights();
  const agent = useAgent(session.agent).title;
  const sid = transcripts ? session.claude_session_id : null;
  const cwd = useProject(session.project_id)?.path;
  const thread = useMemo(
    (): Thread => ({ cwd, sessionId: session.id, linkTo: sid ? (place) => readerPath({ id: sid }, place) : undefined }),
    [cwd, session.id, sid],
  );

  const earlier = useMutation({
    mutationFn: (before: string) => readEarlier(sid ?? "", before),
    onSuccess: (page) => onEarlier(page),
  });
  const first = chat.truncated && sid ? chat.messages[0]?.messageId : undefined;
  const loadEarlier = () => first && !earlier.isPending && earlier.mutate(first);

  const partial = useDeferredValue(chat.partial);
  const streaming = !!(chat.partial.text || chat.partial.thinking);
  const busy = activity === "working" || activity === "waiting";

  if (chat.messages.length === 0 && !busy) {
    return (
      <Empty icon={MessageSquare} title={control ? `What should ${agent} work on?` : "Nothing has been said yet"}>
        {cwd && (
          <>
            It runs in <span className="mono">{cwd}</span>.
          </>
        )}
      </Empty>
    );
  }
  const outOfReach = chat.truncated && "Earlier messages are in History, which your token cannot read.";
  return (
    <MessageList
      key={chat.epoch}
      ref={ref}
      thread={thread}
      messages={chat.messages}
      start={chat.start}
      fromEnd
      working={busy}
      onEarlier={first ? () => !earlier.error && loadEarlier() : undefined}
      head={first ? <Paging error={earlier.error} retry={loadEarlier} /> : outOfReach}
    >
      {streaming && partial.thinking && <Thinking id="streamed" text={partial.thinking} />}
      {streaming && partial.text && <Markdown text={partial.text} />}
      {chat.skipped > 0 && (
        <div className="event">
          {plural(chat.skipped, "message")} from {agent} could not be read.
        </div>
      )}
      {activity === "working" && (
        <div className="event chat-working">
          <LoaderCircle className="spin" />
          Working…
        </div>
      )}
    </MessageList>
  );
}
