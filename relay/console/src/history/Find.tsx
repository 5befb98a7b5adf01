import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, Search } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, body } from "../api/client";
import { useTyped } from "../filters/params";
import { formatAgo, joinFacts } from "../lib/format";
import { isEnter } from "../lib/ime";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/Field";
import { Loaded } from "../ui/states";
import type { Entry } from "./conversation";
import { stepFrom } from "./matches";
import { roles, Snippet, whereIs, type Hit } from "./Snippet";

const MAX_HITS = 500;
const PAUSE_MS = 250;
/** A search reads the whole conversation, so past this size it is not repeated for every new message. */
const MAX_FOLLOWED_BYTES = 16 << 20;

/** The newest matches in one conversation, oldest first. */
export function useHits({ id, copy, sizeBytes }: Entry & { sizeBytes: number }, q: string) {
  return useQuery({
    // Only a key that starts with "conversation" is read again at each change.
    queryKey: [sizeBytes > MAX_FOLLOWED_BYTES ? "large-conversation" : "conversation", id, "search", copy, q],
    async queryFn({ signal }) {
      if (!q.trim()) return { hits: [], more: false };
      const { hits, nextCursor } = await body(
        api.GET("/api/transcripts/search", { params: { query: { q, sid: id, copy, limit: MAX_HITS } }, signal }),
      );
      return { hits: hits.filter((hit) => hit.messageId).reverse(), more: !!nextCursor };
    },
    placeholderData: keepPreviousData,
  });
}

interface Props {
  search: ReturnType<typeof useHits>;
  /** The id of the message in view. */
  current?: string;
  onPick: (hit: Hit) => void;
}

export function FindBar({ q, onQuery, search, current, onPick }: Props & { q: string; onQuery: (q: string) => void }) {
  const field = useRef<HTMLInputElement>(null);
  const typed = useTyped(q, onQuery, PAUSE_MS);
  const { hits = [], more } = search.data ?? {};
  const index = hits.findLastIndex((hit) => hit.messageId === current);

  // The hits are those of an earlier text until typing has paused and the server has answered.
  const upToDate = typed.value === q && search.isSuccess && !search.isPlaceholderData;
  const [waitingStep, setWaitingStep] = useState<{ text: string; back: boolean }>();
  if (waitingStep && waitingStep.text !== typed.value) setWaitingStep(undefined);

  function step(back: boolean) {
    if (!upToDate) {
      onQuery(typed.value);
      setWaitingStep({ text: typed.value, back });
      return;
    }
    setWaitingStep(undefined);
    const hit = stepFrom(hits, current, back);
    if (hit) onPick(hit);
  }

  const takeStep = useEffectEvent(step);
  useEffect(() => {
    if (waitingStep && upToDate) takeStep(waitingStep.back);
  }, [waitingStep, upToDate]);

  // The browser's own search would see only the messages that are drawn.
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const isFindKey = event.key.toLowerCase() === "f" && (event.ctrlKey || event.metaKey);
      if (!isFindKey || document.activeElement === field.current) return;
      event.preventDefault();
      field.current?.focus();
      field.current?.select();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  const count = `${hits.length}${more ? "+" : ""}`;
  return (
    <div className="row reader-find" role="search">
      <div className="search-field grow">
        <Search />
        <Input
          ref={field}
          type="search"
          aria-label="Search this conversation"
          placeholder="Search this conversation"
          {...typed}
          onKeyDown={(event) => isEnter(event) && step(event.shiftKey)}
        />
      </div>
      <span className="faint" role="status">
        {q.trim() && upToDate && (index >= 0 ? `${index + 1} of ${count}` : `${count} found`)}
      </span>
      {q.trim() && (
        <IconButton icon={ChevronUp} label="Previous match" disabled={hits.length === 0} onClick={() => step(true)} />
      )}
      {q.trim() && (
        <IconButton icon={ChevronDown} label="Next match" disabled={hits.length === 0} onClick={() => step(false)} />
      )}
    </div>
  );
}

export function HitList({ search, current, onPick }: Props) {
  return (
    <Loaded query={search}>
      {({ hits, more }) => (
        <>
          {hits.length === 0 && <p className="muted">Nothing matches.</p>}
          {more && <p className="faint">Only the newest {MAX_HITS} are listed.</p>}
          <ol className="outline">
            {hits.map((hit, i) => (
              <li key={i}>
                <button type="button" aria-current={hit.messageId === current || undefined} onClick={() => onPick(hit)}>
                  <span className="faint">{joinFacts([roles[hit.role], whereIs(hit), formatAgo(hit.ts)])}</span>
                  <Snippet hit={hit} />
                </button>
              </li>
            ))}
          </ol>
        </>
      )}
    </Loaded>
  );
}
