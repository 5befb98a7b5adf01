import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Link } from "wouter";
import { api, body, cursors } from "../api/client";
import type { Schemas } from "../api/types";
import { ClearFilters, usePlace } from "../filters/Filters";
import { usePeriod, useQueryParams } from "../filters/params";
import { formatAgo, formatTime, plural } from "../lib/format";
import { useAgent } from "../ui/agents";
import { Button } from "../ui/Button";
import { More } from "../ui/More";
import { Empty, ErrorNotice, Loaded } from "../ui/states";
import { readerPath, titleOf, usePlaceName } from "./conversation";
import { GapsNotice } from "./Progress";
import { roles, Snippet, whereIs, type Hit } from "./Snippet";

export const SEARCHED_ROLES = ["user", "assistant", "tool", "system", "title"] as const;

const SHOWN_HITS = 4;
/** How often a search is made again until indexing is over. */
const INDEXING_REPEAT_MS = 3000;

function Group({ hits, q }: { hits: Hit[]; q: string }) {
  const placeName = usePlaceName();
  const [newest] = hits;
  const { icon: Icon, title: name } = useAgent(newest?.agent ?? "");
  if (!newest) return null;
  const path = (hit?: Hit) =>
    readerPath({ id: newest.sid, copy: newest.copy }, { q, message: hit?.messageId, subagent: hit?.subagent });
  return (
    <li className="card hits">
      <div className="row hits-head">
        <Icon role="img" aria-label={name} />
        <h2 className="truncate">
          <Link href={path()}>{titleOf(newest)}</Link>
        </h2>
        <span className="faint truncate" title={newest.cwd}>
          {placeName(newest)}
        </span>
      </div>
      {hits.slice(0, SHOWN_HITS).map((hit, i) => (
        <Link key={i} className="hit" href={path(hit)} data-result>
          <span className="faint">{roles[hit.role]}</span>
          <span className="hit-text">
            {whereIs(hit) && <span className="faint truncate">{whereIs(hit)}</span>}
            <Snippet hit={hit} />
          </span>
          <time className="faint" dateTime={hit.ts} title={formatTime(hit.ts)}>
            {formatAgo(hit.ts)}
          </time>
        </Link>
      ))}
      {hits.length > SHOWN_HITS && (
        <Link className="hit hit-more" href={path(hits[SHOWN_HITS])} data-result>
          More matches in this conversation
        </Link>
      )}
    </li>
  );
}

/** The gaps of the last page hold for all. Of an earlier one, only the damage that it met does. */
function gapsOf(pages: Schemas["SearchResults"][]) {
  const damaged = pages.flatMap((page) => page.leftOut).filter(({ reason }) => reason === "damaged");
  const latest = pages.at(-1)?.leftOut.filter(({ reason }) => reason !== "damaged") ?? [];
  return [...latest, ...damaged.slice(0, 1)];
}

export function SearchResults({ q }: { q: string }) {
  const params = useQueryParams();
  const period = usePeriod(params.get("from"), params.get("to"));
  const filter = {
    q,
    ...usePlace(),
    ...period.query,
    role: params.oneOf("role", SEARCHED_ROLES),
    tools: true,
    includeExcluded: !!params.get("excluded"),
  };
  const query = useInfiniteQuery({
    queryKey: ["conversations", "search", filter],
    queryFn: ({ pageParam: cursor, signal }) =>
      body(api.GET("/api/transcripts/search", { params: { query: { ...filter, cursor } }, signal })),
    placeholderData: keepPreviousData,
    enabled: period.ready,
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.leftOut.some(({ reason }) => reason === "indexing") === true && INDEXING_REPEAT_MS,
    ...cursors,
  });
  if (period.error) return <ErrorNotice error={period.error} />;
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const hits = pages.flatMap((page) => page.hits);
        const groups = Map.groupBy(hits, (hit) => hit.copy);
        const gaps = gapsOf(pages);
        return (
          <>
            <GapsNotice gaps={gaps} />
            <p className={hits.length > 0 ? "faint" : "sr-only"} role="status">
              {query.hasNextPage ? "The first " : ""}
              {plural(hits.length, "result")}, in {plural(groups.size, "conversation")}
            </p>
            {hits.length === 0 ? (
              <Empty
                icon={SearchX}
                title={gaps.length > 0 ? "Nothing matches so far" : "Nothing matches"}
                actions={
                  <ClearFilters>
                    <Button onClick={() => params.set({ q: undefined })}>Clear the search</Button>
                  </ClearFilters>
                }
              >
                Every word must be in one title, message or output of a tool.
              </Empty>
            ) : (
              <ul className="stack results" aria-label="Results" aria-busy={query.isPlaceholderData}>
                {[...groups].map(([copy, found]) => (
                  <Group key={copy} hits={found} q={q} />
                ))}
              </ul>
            )}
            <More query={query} />
          </>
        );
      }}
    </Loaded>
  );
}
