import { useQuery } from "@tanstack/react-query";
import { Bot, Info, MessageSquareDashed, PanelRight } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { Link, useParams } from "wouter";
import { api, ApiError, body } from "../api/client";
import type { Schemas } from "../api/types";
import { EditedFiles } from "../blame/EditedFiles";
import { useQueryParams } from "../filters/params";
import { mediaStore } from "../lib/device";
import { useStore } from "../lib/store";
import type { Thread } from "../messages/context";
import { MessageList, Paging } from "../messages/MessageList";
import { patternOf } from "../messages/text";
import { IconButton } from "../ui/Button";
import { Select } from "../ui/Field";
import { Page } from "../ui/Page";
import { Empty, ErrorNotice, ErrorState, Loading, Notice } from "../ui/states";
import { Actions } from "./Actions";
import { Badges } from "./Badges";
import { bySid, lastList, readerPath, titleOf, type Conversation } from "./conversation";
import { Details, Prompts } from "./Details";
import { FindBar, HitList, useHits } from "./Find";
import "./history.css";
import "./reader.css";
import { useWindow, type Anchor } from "./window";

/** With less room, the panel covers the messages. reader.css has the same width. */
const roomForPanel = mediaStore("(min-width: 1100px)");

export default function ReaderPage() {
  const id = useParams<{ sid: string }>().sid.toLowerCase();
  const copy = useQueryParams().get("copy");
  const query = useQuery({
    queryKey: ["conversation", id, "entry", copy],
    queryFn: () => body(api.GET("/api/claude-sessions/{sid}", bySid({ id, copy }))),
  });
  // The query keeps what it last read, which must not outlive a purge.
  if (query.error instanceof ApiError && query.error.status === 404)
    return (
      <Page title="Conversation" back={lastList.get()}>
        <Empty
          icon={MessageSquareDashed}
          title="There is no such conversation"
          actions={
            <Link href={lastList.get()} className="button">
              Back to History
            </Link>
          }
        >
          It has been deleted for good, or Commander never had it.
        </Empty>
      </Page>
    );
  if (query.data) return <Reader key={`${id} ${query.data.copy}`} conversation={query.data} />;
  return (
    <Page title="Conversation" back={lastList.get()}>
      {query.error ? <ErrorState error={query.error} retry={query.refetch} /> : <Loading />}
    </Page>
  );
}

function Reader({ conversation }: { conversation: Conversation }) {
  const params = useQueryParams();
  const [q = "", message, subagent] = ["q", "message", "subagent"].map(params.get);
  const wide = useStore(roomForPanel);
  const [panelChoice, setPanel] = useState<boolean>();
  const panel = panelChoice ?? wide;
  const [subagents, setSubagents] = useState<Schemas["Subagent"][]>([]);
  const search = useHits(conversation, q);

  const [jump, setJump] = useState({ end: false });
  const anchor = useMemo((): Anchor => ({ id: message, end: jump.end }), [message, jump]);
  function go(place: { message?: string; subagent?: string }, end = false) {
    params.set({ message: undefined, subagent: undefined, ...place });
    setJump({ end });
    if (!wide) setPanel(false);
  }
  const finding = {
    search,
    current: message,
    onPick: (hit: Schemas["SearchHit"]) => go({ message: hit.messageId, subagent: hit.subagent }),
  };

  const actions = (
    <>
      <Actions conversation={conversation} prominent />
      <IconButton icon={PanelRight} label="Details and prompts" aria-pressed={panel} onClick={() => setPanel(!panel)} />
    </>
  );
  return (
    <Page title={titleOf(conversation)} back={lastList.get()} actions={actions} fill>
      <div className="row reader-bar">
        <FindBar q={q} onQuery={(text) => params.set({ q: text })} {...finding} />
        {subagents.length > 0 && (
          <Select
            aria-label="Main conversation or subagent"
            value={subagent ?? ""}
            onChange={(event) => go({ subagent: event.target.value })}
          >
            <option value="">Main conversation</option>
            <optgroup label="Subagents">
              {subagents.map(({ id, title }) => (
                <option key={id} value={id}>
                  {title || id}
                </option>
              ))}
            </optgroup>
          </Select>
        )}
        <div className="row reader-badges">
          <Badges conversation={conversation} />
        </div>
      </div>
      <div className="reader">
        <div className="reader-main" inert={panel && !wide}>
          {subagent && (
            <Notice
              tone="accent"
              icon={Bot}
              actions={<Link href={readerPath(conversation)}>Back to the conversation</Link>}
            >
              This is a subagent’s conversation.
            </Notice>
          )}
          <Transcript
            key={subagent}
            conversation={conversation}
            subagent={subagent}
            anchor={anchor}
            q={q}
            onSubagents={setSubagents}
            onJump={(to) => go({ subagent }, to === "end")}
          />
        </div>
        {panel && (
          <section className="stack reader-panel" aria-label="Details and prompts">
            {!q.trim() && <Details conversation={conversation} />}
            {!q.trim() && <EditedFiles conversation={conversation} />}
            <h2 className="period">{q.trim() ? "Matches" : "Prompts"}</h2>
            {q.trim() ? (
              <HitList {...finding} />
            ) : (
              <Prompts conversation={conversation} current={message} onPick={(id) => go({ message: id })} />
            )}
          </section>
        )}
      </div>
    </Page>
  );
}

interface TranscriptProps {
  conversation: Conversation;
  subagent?: string;
  anchor: Anchor;
  q: string;
  onSubagents: (subagents: Schemas["Subagent"][]) => void;
  onJump: (to: "start" | "end") => void;
}

function Transcript({ conversation, subagent, anchor, q, onSubagents, onJump }: TranscriptProps) {
  const { id, copy, cwd, sizeBytes } = conversation;
  const { window, failure, lost, earlier, later } = useWindow({ id, copy }, subagent, anchor, sizeBytes);
  const thread = useMemo(
    (): Thread => ({
      cwd,
      entry: { id, copy },
      query: q,
      linkTo: (place) => readerPath({ id, copy }, { subagent, ...place }),
    }),
    [id, copy, cwd, subagent, q],
  );
  const target = useMemo(() => (anchor.id ? { id: anchor.id } : undefined), [anchor]);
  const sought = useMemo(() => patternOf(q), [q]);
  const report = useEffectEvent(onSubagents);
  const subagents = window?.subagents;
  useEffect(() => subagents && report(subagents), [subagents]);

  if (!window) return failure ? <ErrorState error={failure.error} retry={failure.retry} /> : <Loading />;
  if (window.messages.length === 0)
    return (
      <Empty icon={MessageSquareDashed} title="No messages">
        Nothing was said in this conversation.
      </Empty>
    );
  const paging = <Paging error={failure?.error} retry={() => failure?.retry()} />;
  return (
    <>
      {lost && <Notice icon={Info}>The message that was linked to is not in this conversation.</Notice>}
      <ErrorNotice error={failure?.error} />
      <MessageList
        key={window.epoch}
        thread={thread}
        messages={window.messages}
        start={window.start}
        fromEnd={window.fromEnd}
        target={target}
        sought={sought}
        onEarlier={earlier}
        onLater={later}
        onJump={onJump}
        head={earlier && paging}
      >
        {later && paging}
      </MessageList>
    </>
  );
}
