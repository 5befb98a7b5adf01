import {
  Bell,
  Bot,
  Brain,
  CircleAlert,
  CircleStop,
  Copy,
  FoldVertical,
  Image,
  Link2,
  SquareSlash,
  SquareTerminal,
  Undo2,
} from "lucide-react";
import { memo, use } from "react";
import { addressOf } from "../lib/address";
import { cx, formatTime, plural } from "../lib/format";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/toast";
import { Clamped } from "./Code";
import { MessageContext, SoughtContext, ThreadContext, type Message } from "./context";
import { Fold } from "./Fold";
import { Markdown } from "./Markdown";
import "./messages.css";
import { SentImages } from "./SentImages";
import { readable } from "./text";
import { ToolCall } from "./ToolCall";

const firstLine = (text: string) => readable(text.trimStart().slice(0, 200)).split("\n", 1)[0];

export function Thinking({ id, text }: { id: string; text: string }) {
  return (
    <Fold id={`${id} thinking`} icon={Brain} name="Thinking" summary={firstLine(text)} content={() => text}>
      <div className="aside-text">
        <Markdown text={text} />
      </div>
    </Fold>
  );
}

/** What a person typed is shown as typed. */
function Typed({ message: { messageId, text } }: { message: Message }) {
  return (
    <Clamped id={messageId} text={readable(text).trim()} lines={24}>
      {(shown) => (
        <p className="plain-text" dir="auto">
          {shown}
        </p>
      )}
    </Clamped>
  );
}

function Prompt({ message }: { message: Message }) {
  const { sessionId } = use(ThreadContext);
  const { event, images, uploads, ts } = message;
  return (
    <div className="prompt">
      <div className="row prompt-head">
        <strong>{event === "task" ? "Task for the subagent" : "You"}</strong>
        {ts && (
          <time className="faint" dateTime={ts}>
            {formatTime(ts)}
          </time>
        )}
        {!!images && !uploads && <Badge icon={Image}>{plural(images, "image")}</Badge>}
      </div>
      {sessionId && uploads && <SentImages sessionId={sessionId} paths={uploads} />}
      <Typed message={message} />
    </div>
  );
}

function Body({ message }: { message: Message }) {
  const { messageId: id, role, event, text } = message;
  if (role === "user" || event === "task" || event === "request") return <Prompt message={message} />;
  const fold = { id, summary: firstLine(text), content: () => text };
  switch (event) {
    case "command":
      return (
        <div className="event mono">
          <SquareSlash />
          <div className="grow">
            <Typed message={message} />
          </div>
        </div>
      );
    case "output":
      return (
        <Fold {...fold} icon={SquareTerminal} name="Output">
          <div className="tool">
            <div className="tool-part mono">
              <Typed message={message} />
            </div>
          </div>
        </Fold>
      );
    case "notice":
      return (
        <Fold {...fold} icon={Bell} name="Notice">
          <div className="aside-text">
            <Typed message={message} />
          </div>
        </Fold>
      );
    case "compaction":
      return (
        <Fold {...fold} icon={FoldVertical} name="Context compacted">
          <div className="aside-text">
            <Markdown text={text || "The agent recorded no summary."} />
          </div>
        </Fold>
      );
    case "interrupt":
      return (
        <div className="event">
          <CircleStop />
          Interrupted
        </div>
      );
    case "error":
      return (
        <div className="event event-error">
          <CircleAlert />
          <div className="grow">
            <Typed message={message} />
          </div>
        </div>
      );
    default:
      return text && <Markdown text={text} />;
  }
}

interface Props {
  message: Message;
  /** The message before it, which decides whether a side branch starts here. */
  previous?: Message;
  /** A link or a search led here. */
  current?: boolean;
  sought?: RegExp;
  running?: boolean;
}

export const MessageView = memo(function MessageView({ message, previous, current, sought, running }: Props) {
  const { linkTo } = use(ThreadContext);
  const { messageId: id, role, text, thinking, tools, abandoned, sidechain, truncated, ts } = message;
  const spoken = !!text && (role === "user" || role === "assistant");
  return (
    <SoughtContext value={sought}>
      <div
        className={cx("message", spoken && "message-spoken", (abandoned ?? sidechain) && "message-branch")}
        data-role={role}
        data-abandoned={abandoned}
        aria-current={current || undefined}
      >
        {abandoned && !previous?.abandoned && (
          <div className="branch-label">
            <Undo2 />
            Abandoned by a rewind
          </div>
        )}
        {sidechain && !previous?.sidechain && (
          <div className="branch-label">
            <Bot />
            Subagent
          </div>
        )}
        {thinking && <Thinking id={id} text={thinking} />}
        <Body message={message} />
        <MessageContext value={message}>
          {tools?.map((tool, i) => (
            <ToolCall key={i} tool={tool} running={running} />
          ))}
        </MessageContext>
        {truncated && <p className="faint">This message is too long to show whole. An export has all of it.</p>}
        {spoken && (
          <div className="message-actions">
            {role === "assistant" && ts && (
              <time className="faint" dateTime={ts}>
                {formatTime(ts)}
              </time>
            )}
            <IconButton icon={Copy} label="Copy message" onClick={() => copyText(text)} />
            {linkTo && (
              <IconButton
                icon={Link2}
                label="Copy link to message"
                onClick={() => copyText(addressOf(linkTo({ message: id })))}
              />
            )}
          </div>
        )}
      </div>
    </SoughtContext>
  );
});
