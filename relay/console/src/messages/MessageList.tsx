import { ArrowDown, LoaderCircle } from "lucide-react";
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
  type Ref,
} from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { messageOf } from "../lib/format";
import { Button } from "../ui/Button";
import { FoldsContext, ThreadContext, type Message, type Thread } from "./context";
import { MessageView } from "./MessageView";
import { rangesOf, useFollow, useMarks } from "./scrolling";

/** The height of .messages-head. */
const HEAD = 44;
/** More is asked for this many messages before it is needed. */
const LOOKAHEAD = 90;
/** A row takes a few frames to be drawn and measured. */
const SETTLE_MS = 150;

/** Stands at an end of the list that has more to come. */
export function Paging({ error, retry }: { error: unknown; retry: () => unknown }) {
  return (
    <div className="row messages-paging faint">
      {error ? (
        <>
          <span className="truncate" role="alert">
            {messageOf(error)}
          </span>
          <Button onClick={() => retry()}>Try again</Button>
        </>
      ) : (
        <>
          <LoaderCircle className="spin" />
          Loading…
        </>
      )}
    </div>
  );
}

export interface MessageListHandle {
  toEnd: () => void;
}

interface Props {
  ref?: Ref<MessageListHandle>;
  thread: Thread;
  messages: Message[];
  /** The number of the first message. It falls as earlier ones are added. */
  start: number;
  /** The message to bring into view. Each new object does so again. */
  target?: { id: string };
  sought?: RegExp;
  /** It opens at the end. */
  fromEnd?: boolean;
  /** The calls since the last prompt may be running. */
  working?: boolean;
  /** Set while there are messages on that side, and called as the view nears them. */
  onEarlier?: () => void;
  onLater?: () => void;
  /** Called for Home and End while that end is not loaded. */
  onJump?: (to: "start" | "end") => void;
  head?: ReactNode;
  children?: ReactNode;
}

/** Any number of messages, of which only those near the view are drawn. */
export function MessageList({
  ref,
  thread,
  messages,
  start,
  target,
  sought,
  fromEnd = false,
  working,
  onEarlier,
  onLater,
  onJump,
  head,
  children,
}: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [folds] = useState(() => new Map<string, boolean>());
  const [following, follow] = useFollow(scroller, !onLater, fromEnd);
  const [farFromEnd, setFarFromEnd] = useState(false);
  useMarks(scroller, sought);

  // Earlier messages wait until the view is at rest: a scroll that is being animated would carry on to its old offset.
  const [scrolling, setScrolling] = useState(false);
  const [drawn, setDrawn] = useState({ start, source: messages, rows: messages, prepended: false });
  const first = scrolling ? Math.max(start, drawn.start) : start;
  if (drawn.source !== messages || drawn.start !== first)
    setDrawn({ start: first, source: messages, rows: messages.slice(first - start), prepended: first < drawn.start });
  const { rows } = drawn;

  function look() {
    if (!list.current?.viewportSize) return;
    const { scrollOffset, scrollSize, viewportSize } = list.current;
    setFarFromEnd(scrollSize - scrollOffset > viewportSize * 1.5);
    if (first === start && list.current.findItemIndex(scrollOffset) < LOOKAHEAD) onEarlier?.();
    if (list.current.findItemIndex(scrollOffset + viewportSize) > rows.length - LOOKAHEAD) onLater?.();
  }

  function onScroll() {
    setScrolling(true);
    look();
  }

  const lookAgain = useEffectEvent(look);
  useEffect(() => {
    const timer = setTimeout(lookAgain, SETTLE_MS * 2);
    return () => clearTimeout(timer);
  }, [rows]);

  const current = target ? rows.findIndex((message) => message.messageId === target.id) : -1;
  const showCurrent = useEffectEvent(() => {
    follow(false);
    list.current?.scrollToIndex(current, { offset: -HEAD * 2 });
  });
  // In a tall message, the match may be further down.
  const showMatch = useEffectEvent(() => {
    const row = scroller.current?.querySelector("[aria-current]");
    const view = scroller.current?.getBoundingClientRect();
    const match = row && sought && rangesOf(row, sought)[0]?.getBoundingClientRect();
    if (match && view && match.bottom > view.bottom - HEAD)
      list.current?.scrollBy(match.top - view.top - view.height / 2);
  });
  const found = current >= 0;
  useLayoutEffect(() => {
    if (!found) return;
    showCurrent();
    const timer = setTimeout(showMatch, SETTLE_MS * 2);
    return () => clearTimeout(timer);
  }, [target, found]);

  const toEnd = () => (onLater ? onJump?.("end") : follow(true));
  useImperativeHandle(ref, () => ({ toEnd }));

  function onKeyDown(event: KeyboardEvent) {
    if (["Home", "PageUp", "ArrowUp"].includes(event.key) && scroller.current?.scrollTop) follow(false);
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    if (event.key === "End") toEnd();
    else if (onEarlier && onJump) onJump("start");
    else list.current?.scrollTo(0);
  }

  const turn = working ? rows.findLastIndex((message) => message.role === "user") : rows.length;
  return (
    <ThreadContext value={thread}>
      <FoldsContext value={folds}>
        <div className="messages-frame">
          <div
            ref={scroller}
            className="messages"
            role="group"
            aria-label="Messages"
            tabIndex={0}
            onKeyDown={onKeyDown}
          >
            <div className="messages-head faint">{head}</div>
            <Virtualizer
              ref={list}
              data={rows}
              shift={drawn.prepended}
              startMargin={HEAD}
              bufferSize={600}
              onScroll={onScroll}
              onScrollEnd={() => setScrolling(false)}
            >
              {(message, i) => (
                <MessageView
                  key={first + i}
                  message={message}
                  previous={rows[i - 1]}
                  current={i === current}
                  sought={i === current ? sought : undefined}
                  running={i > turn}
                />
              )}
            </Virtualizer>
            <div className="messages-foot">{children}</div>
          </div>
          {(onLater ?? (farFromEnd && !following)) && (
            <Button className="messages-latest" icon={ArrowDown} onClick={toEnd}>
              Latest
            </Button>
          )}
        </div>
      </FoldsContext>
    </ThreadContext>
  );
}
