import { useInfiniteQuery } from "@tanstack/react-query";
import { LoaderCircle, ShieldCheck, TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { api, body, cursors } from "../api/client";
import type { Schemas } from "../api/types";
import { PlaceFilters, usePlace } from "../filters/Filters";
import { lastList, readerPath, titleOf, usePlaceName } from "../history/conversation";
import "../history/history.css";
import { IndexingNotice } from "../history/Progress";
import { currentPath } from "../lib/address";
import { formatAgo, formatTime, plural } from "../lib/format";
import { readable } from "../messages/text";
import { Badge } from "../ui/Badge";
import { More } from "../ui/More";
import { Page } from "../ui/Page";
import { Empty, Loaded, Notice } from "../ui/states";
import "./sharing.css";

type Finding = Schemas["Finding"];

/** Each request checks for a few seconds, so the next may follow at once. */
const CHECK_PAUSE_MS = 100;
const INDEXING_PAUSE_MS = 3000;

/** How soon to ask again, if waiting will bring more. */
function pauseAfter(list?: Schemas["SecretList"]) {
  if (!list || list.complete) return false;
  if (list.remaining > 0) return CHECK_PAUSE_MS;
  return list.unreadable.length === 0 && INDEXING_PAUSE_MS;
}

const kinds: Record<Finding["kind"], string> = {
  prompt: "In a prompt",
  reply: "In a reply",
  thinking: "In thinking",
  tool_input: "In a tool’s input",
  tool_output: "In a tool’s output",
  other: "In the transcript’s other records",
};

function Group({ findings }: { findings: Finding[] }) {
  const placeName = usePlaceName();
  const [newest] = findings;
  if (!newest) return null;
  const entry = { id: newest.sid, copy: newest.copy };
  return (
    <li className="card hits">
      <div className="row hits-head">
        <h2 className="truncate">
          <Link href={readerPath(entry)}>{titleOf(newest)}</Link>
        </h2>
        <span className="faint truncate" title={newest.cwd}>
          {placeName(newest)}
        </span>
      </div>
      {findings.map(({ messageId, subagent, rule, kind, preview, ts }, i) => (
        <Link key={i} className="hit finding" href={readerPath(entry, { message: messageId, subagent })}>
          <span className="row">
            <Badge tone="warning">{rule}</Badge>
            <span className="faint grow truncate">{kinds[kind]}</span>
            <time className="faint" dateTime={ts} title={formatTime(ts)}>
              {formatAgo(ts)}
            </time>
          </span>
          <span className="snippet mono">{readable(preview)}</span>
        </Link>
      ))}
    </li>
  );
}

function Findings({ pages }: { pages: Schemas["SecretList"][] }) {
  const { complete, remaining = 0, unreadable = [] } = pages[0] ?? {};
  const findings = pages.flatMap((page) => page.findings);
  const groups = Map.groupBy(findings, (finding) => finding.copy);
  return (
    <>
      {remaining > 0 && <Notice icon={LoaderCircle}>Still looking: {plural(remaining, "conversation")} to go.</Notice>}
      {unreadable.length > 0 && (
        <Notice tone="warning" icon={TriangleAlert}>
          {plural(unreadable.length, "conversation")} could not be read, and may hold more.
        </Notice>
      )}
      {findings.length === 0 && remaining === 0 && (
        <Empty icon={ShieldCheck} title={complete ? "No secret was found" : "No secret was found so far"}>
          Keys and tokens that turn up in your history are listed here. The rules know the usual ones, but not a
          password in a sentence.
        </Empty>
      )}
      {findings.length > 0 && (
        <>
          <p className="muted">
            These are masked in shares and masked exports. Your own copy stays whole, and the model has seen them, so
            change any that still work.
          </p>
          <ul className="stack results" aria-label="Secrets">
            {[...groups].map(([copy, found]) => (
              <Group key={copy} findings={found} />
            ))}
          </ul>
        </>
      )}
    </>
  );
}

export default function SecretsPage() {
  const place = usePlace();
  const query = useInfiniteQuery({
    // Not under "conversations", or every turn of a live session would start a check.
    queryKey: ["secrets", place],
    queryFn: ({ pageParam: cursor, signal }) =>
      body(api.GET("/api/transcripts/secrets", { params: { query: { ...place, cursor } }, signal })),
    refetchInterval: ({ state }) => !state.error && pauseAfter(state.data?.pages[0]),
    gcTime: 0,
    ...cursors,
  });
  return (
    <Page title="Secrets" back="/history">
      <div className="stack history" onClick={() => lastList.set(currentPath() + location.search)}>
        <div className="filters" role="search">
          <PlaceFilters />
        </div>
        <IndexingNotice />
        <Loaded query={query}>{({ pages }) => <Findings pages={pages} />}</Loaded>
        <More query={query} />
      </div>
    </Page>
  );
}
