import { useEffect, useEffectEvent, useRef, useState } from "react";
import { codeOf } from "../api/client";
import { readMessages, type Entry } from "./conversation";
import { merge, type Page, type Window } from "./stretch";

type Query = Parameters<typeof readMessages>[1];

/** Where to read: at a message, or else at an end. Each new object goes there again. */
export interface Anchor {
  id?: string;
  end?: boolean;
}

const PAGE = 300;
/** When the transcript grows, this many are read again, since a call gets its result later. */
const OVERLAP = 30;

/** How many of a first page's messages come before the place that it is read at. */
function messagesBefore({ id, end }: Anchor): number | undefined {
  if (id) return PAGE / 3;
  return end ? PAGE : undefined;
}

/** Reads as much of a transcript as has been scrolled through. `size` changes when the transcript grows. */
export function useWindow(entry: Entry, subagent: string | undefined, anchor: Anchor, size: number) {
  const [window, setWindow] = useState<Window>();
  const [failure, setFailure] = useState<{ error: unknown; retry: () => void }>();
  const [lost, setLost] = useState(false);
  const reading = useRef<Query>(undefined);
  const [readSize, setReadSize] = useState(size);

  /** A read overtakes any that is under way. */
  function read(query: Query, apply: (window: Window | undefined, page: Page) => Window) {
    reading.current = query;
    setFailure(undefined);
    const ifLatest =
      <T>(then: (result: T) => void) =>
      (result: T) => {
        if (reading.current !== query) return;
        reading.current = undefined;
        then(result);
      };
    readMessages(entry, { limit: PAGE, ...query }).then(
      ifLatest((page) => setWindow((current) => apply(current, page))),
      ifLatest((error: unknown) => {
        if (window || codeOf(error) !== "message_not_found") {
          setFailure({ error, retry: () => read(query, apply) });
        } else {
          setLost(true);
          read({ subagent }, apply);
        }
      }),
    );
  }

  const go = useEffectEvent(() => {
    const { id, end = false } = anchor;
    setLost(false);
    setFailure(undefined);
    if (id && window?.messages.some((message) => message.messageId === id)) {
      reading.current = undefined;
      return;
    }
    read({ subagent, messageId: id, before: messagesBefore(anchor) }, (current, page) => ({
      ...page,
      epoch: (current?.epoch ?? 0) + 1,
      fromEnd: end,
    }));
  });
  useEffect(() => go(), [anchor]);

  function extend(query: Query) {
    if (!reading.current && !failure)
      read({ subagent: window?.subagent, ...query }, (current, page) =>
        merge(current ?? { ...page, epoch: 0, fromEnd: false }, page),
      );
  }

  const catchUp = useEffectEvent(() => {
    if (!window || window.nextCursor || readSize === size || reading.current) return;
    setReadSize(size);
    extend({ messageId: (window.messages.at(-OVERLAP) ?? window.messages[0])?.messageId });
  });
  useEffect(() => catchUp(), [size, window]);

  const cursor = window?.nextCursor;
  return {
    window,
    failure,
    /** The message that was asked for is not in the transcript, which opened at its start. */
    lost,
    earlier: window?.start ? () => extend({ messageId: window.messages[0]?.messageId, before: PAGE }) : undefined,
    later: cursor ? () => extend({ cursor }) : undefined,
  };
}
