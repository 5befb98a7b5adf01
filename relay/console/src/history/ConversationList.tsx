import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { api, body, cursors } from "../api/client";
import { addDays, isoDay } from "../filters/dates";
import { ClearFilters, usePlace } from "../filters/Filters";
import { useQueryParams } from "../filters/params";
import { formatAgo, formatNumber, formatTime, plural } from "../lib/format";
import { readable } from "../messages/text";
import { StartButton } from "../sessions/StartButton";
import { useAgent } from "../ui/agents";
import { Checkbox } from "../ui/Field";
import { More } from "../ui/More";
import { Empty, ErrorNotice, Loaded } from "../ui/states";
import { Actions } from "./Actions";
import { Badges } from "./Badges";
import { readerPath, titleOf, usePlaceName, type Conversation } from "./conversation";

const monthAndYear = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric" });

function periodOf({ listedAt }: Conversation): string {
  const time = new Date(listedAt);
  const daysAgo = (days: number) => isoDay(addDays(new Date(), -days));
  const day = isoDay(time);
  if (day >= daysAgo(0)) return "Today";
  if (day === daysAgo(1)) return "Yesterday";
  if (day >= daysAgo(7)) return "Past week";
  return monthAndYear.format(time);
}

const Row = memo(function Row({ conversation }: { conversation: Conversation }) {
  const placeName = usePlaceName();
  const { agent, plainSummary, cwd, gitBranch, userPrompts, listedAt } = conversation;
  const { icon: Icon, title: name } = useAgent(agent);
  return (
    <li className="conversation">
      <Icon role="img" aria-label={name} />
      <div className="grow">
        <div className="row conversation-title">
          <Link className="truncate" href={readerPath(conversation)} data-result>
            {titleOf(conversation)}
          </Link>
          <Badges conversation={conversation} />
        </div>
        <p className="faint truncate">
          <span className="muted" title={cwd}>
            {placeName(conversation)}
          </span>
          {gitBranch && ` · ${gitBranch}`} · {plural(userPrompts, "prompt")}
          {plainSummary && ` · ${readable(plainSummary)}`}
        </p>
      </div>
      <time className="faint" dateTime={listedAt} title={formatTime(listedAt)}>
        {formatAgo(listedAt)}
      </time>
      <div className="row conversation-actions">
        <Actions conversation={conversation} />
      </div>
    </li>
  );
});

export function ConversationList() {
  const params = useQueryParams();
  const place = usePlace();
  const isFiltered = !!(place.project ?? place.agent);
  const filter = { ...place, includeArchive: !!params.get("archive"), includeExcluded: !!params.get("excluded") };
  const query = useInfiniteQuery({
    queryKey: ["conversations", "index", filter],
    queryFn: ({ pageParam: cursor, signal }) =>
      body(api.GET("/api/claude-sessions", { params: { query: { ...filter, cursor, limit: 50 } }, signal })),
    placeholderData: keepPreviousData,
    ...cursors,
  });
  const shelf = (name: string, label: string, count = 0) =>
    (count > 0 || params.get(name)) && (
      <Checkbox
        label={`${label} (${formatNumber(count)})`}
        checked={!!params.get(name)}
        onChange={(event) => params.set({ [name]: event.target.checked ? "1" : "" })}
      />
    );
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const groups = Map.groupBy(
          pages.flatMap((page) => page.sessions),
          periodOf,
        );
        return (
          <>
            <div className="row shelves muted">
              {shelf("archive", "Show the archive", pages[0]?.archive.count)}
              {shelf("excluded", "Show excluded folders", pages[0]?.excluded.count)}
            </div>
            {pages[0]?.failures?.map(({ node, detail }) => (
              <ErrorNotice key={node} error={detail} />
            ))}
            {groups.size === 0 && (
              <Empty
                icon={History}
                title={isFiltered ? "No conversation matches these filters" : "No conversations yet"}
                actions={isFiltered ? <ClearFilters /> : <StartButton />}
              >
                Every conversation of the agents on your machines appears here, also those that you had outside
                Commander.
              </Empty>
            )}
            {[...groups].map(([period, conversations]) => (
              <div key={period}>
                <h2 className="period">{period}</h2>
                <ul className="card list" aria-label={period}>
                  {conversations.map((c) => (
                    <Row key={`${c.id} ${c.copy}`} conversation={c} />
                  ))}
                </ul>
              </div>
            ))}
            <More query={query} />
          </>
        );
      }}
    </Loaded>
  );
}
