import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp } from "lucide-react";
import { use, useEffect, useRef, useState } from "react";
import { api, body } from "../api/client";
import { formatBytes, formatNumber } from "../lib/format";
import { IconButton } from "../ui/Button";
import { ErrorNotice } from "../ui/states";
import { MessageContext, SoughtContext, ThreadContext, type Tool } from "./context";
import "./long-output.css";
import { rangesOf } from "./scrolling";
import { readable } from "./text";

const PART_BYTES = 16_384;
/** A longer result is slow to draw whole. */
const LONGEST_DRAWN = 100_000;

/**
 * Reads a result a part at a time, if the message has only its start or it is very long. That begins when a search
 * leads to the message, at the match, or when the user asks.
 */
export function useLongOutput({ id: toolId, result }: Tool) {
  const { entry, query } = use(ThreadContext);
  const { messageId = "", truncated } = use(MessageContext) ?? {};
  const q = use(SoughtContext) ? query : undefined;
  const [moved, setMoved] = useState<{ q?: string; offset: number }>();
  const offset = moved?.q === q ? moved?.offset : undefined;
  const isLong = !!entry && !!result && (!!result.spilled || !!truncated || result.text.length > LONGEST_DRAWN);
  const wanted = isLong && (!!q || offset !== undefined);

  const place = {
    copy: entry?.copy,
    messageId,
    toolId,
    length: PART_BYTES,
    ...(offset === undefined ? { q } : { offset }),
  };
  const { data, error } = useQuery({
    queryKey: ["tool-output", entry?.id, place],
    queryFn: ({ signal }) =>
      body(
        api.GET("/api/claude-sessions/{sid}/tool-output", {
          params: { path: { sid: entry?.id ?? "" }, query: place },
          signal,
        }),
      ),
    enabled: wanted,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const part = wanted && (offset !== undefined || data?.matched) ? data : undefined;
  return { isLong, part, error, goTo: (to: number) => setMoved({ q, offset: Math.max(to, 0) }) };
}

export type LongOutputState = ReturnType<typeof useLongOutput>;

/** Scrolls a box, and then the page, to the first of the longest matches in it. */
function showMatch(box: HTMLElement, sought: RegExp) {
  const [match] = rangesOf(box, sought).toSorted((a, b) => b.toString().length - a.toString().length);
  if (!match) return;
  box.scrollTop += match.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  box.scrollIntoView({ block: "nearest" });
}

export function LongOutput({ output: { isLong, part, error, goTo } }: { output: LongOutputState }) {
  const sought = use(SoughtContext);
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => {
    if (!box.current) return;
    box.current.scrollTop = 0;
    if (part?.matched && sought) showMatch(box.current, sought);
  }, [part, sought]);

  if (!isLong) return null;
  if (!part)
    return (
      <>
        <ErrorNotice error={error} />
        <button type="button" className="show-all" onClick={() => goTo(0)}>
          Read the whole output
        </button>
      </>
    );
  const { text, offset, end, size, line } = part;
  return (
    <div className="long-output">
      <div className="row">
        <span className="faint grow" role="status">
          From line {formatNumber(line)} · {formatBytes(size)}
        </span>
        <IconButton icon={ChevronsUp} label="First part" disabled={offset === 0} onClick={() => goTo(0)} />
        <IconButton
          icon={ChevronUp}
          label="Earlier part"
          disabled={offset === 0}
          onClick={() => goTo(offset - PART_BYTES)}
        />
        <IconButton icon={ChevronDown} label="Later part" disabled={end === size} onClick={() => goTo(end)} />
        <IconButton
          icon={ChevronsDown}
          label="Last part"
          disabled={end === size}
          onClick={() => goTo(size - PART_BYTES)}
        />
      </div>
      <ErrorNotice error={error} />
      <pre ref={box} role="group" aria-label="Part of the output" tabIndex={0}>
        {readable(text)}
      </pre>
    </div>
  );
}
