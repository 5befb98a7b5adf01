import { useReducer, useRef } from "react";
import { useRights } from "../api/auth";
import { useLink } from "../api/link";
import type { Session } from "../api/types";
import { sentence } from "../lib/format";
import type { MessageListHandle } from "../messages/MessageList";
import { RequestCard } from "../requests/RequestCard";
import { LinkNotice } from "../sessions/LinkNotice";
import type { SurfaceProps } from "../sessions/surface";
import { useAgent } from "../ui/agents";
import { Loading } from "../ui/states";
import { toast } from "../ui/toast";
import { CallDetail } from "./CallDetail";
import "./chat.css";
import { ChatMessages } from "./ChatMessages";
import { Composer } from "./Composer";
import type { ChatIn, ChatOut } from "./frames";
import { useOutbox } from "./outbox";
import { noChat, reduce } from "./state";

/** LinkNotice shows the errors with these codes. Any other is a toast. */
const shownAsNotice = ["not_live", "spawn_failed", "conversation_in_use"];

/** What a screen reader is told as the agent's state changes. */
function announcement(agent: string, hasRequest: boolean, activity?: Session["activity"]): string {
  if (hasRequest) return `${agent} needs an answer`;
  if (activity === "working") return `${agent} is working`;
  return activity === "idle" ? `${agent} is ready` : "";
}

export default function ChatView(props: SurfaceProps) {
  const { session, shown } = props;
  const agent = useAgent(session.agent).title;
  const { control } = useRights();
  const [chat, dispatch] = useReducer(reduce, noChat);
  const outbox = useOutbox(session.id);
  const list = useRef<MessageListHandle>(null);
  const link = useLink<ChatIn, ChatOut>(session, shown, (frame) => {
    dispatch(frame);
    outbox.onFrame(frame);
    if (frame.type === "error" && !shownAsNotice.includes(frame.code)) toast(sentence(frame.message), { failed: true });
  });

  const isLoading = link.connection.state === "connecting" || link.connection.state === "open";
  const usable = chat.loaded && link.connection.state === "open" && !link.dead;
  const activity = usable ? link.status?.activity : undefined;
  const busy = activity === "working" || activity === "waiting";
  const request = (!link.dead && link.status?.request) || undefined;
  const call = chat.requests.find(({ requestId }) => requestId === request?.id);

  return (
    <div className="chat">
      {chat.loaded && (
        <ChatMessages ref={list} session={session} chat={chat} activity={activity} onEarlier={dispatch} />
      )}
      {!chat.loaded && (isLoading ? <Loading label="Connecting" /> : <div className="grow" />)}
      <p className="sr-only" role="status">
        {shown && announcement(agent, !!request, activity)}
      </p>
      <div className="chat-dock">
        <RequestCard
          sessionId={session.id}
          request={request}
          stale={!usable}
          queued={chat.requests.length - 1}
          detail={call?.kind === "permission" && !call.truncated ? <CallDetail request={call} /> : undefined}
        />
        <LinkNotice session={session} link={link} />
        {control && (
          <Composer
            {...props}
            agent={agent}
            link={link}
            outbox={outbox}
            settings={chat.settings}
            usable={usable}
            busy={busy}
            onSend={() => list.current?.toEnd()}
          />
        )}
      </div>
    </div>
  );
}
