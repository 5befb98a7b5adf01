import { FileClock, KeyRound, Search, Trash2, TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { useProject } from "../api/queries";
import { filePath } from "../blame/queries";
import { DateFilters, PlaceFilters } from "../filters/Filters";
import { useQueryParams, useTyped } from "../filters/params";
import { currentPath } from "../lib/address";
import { usePhone } from "../lib/device";
import { plural } from "../lib/format";
import { unreadRoots, useFloods, useWatchedNodes } from "../settings/queries";
import { Input, Select } from "../ui/Field";
import { Page } from "../ui/Page";
import { Notice } from "../ui/states";
import { lastList } from "./conversation";
import { ConversationList } from "./ConversationList";
import "./history.css";
import { IndexingNotice } from "./Progress";
import { useResultKeys } from "./resultKeys";
import { SEARCHED_ROLES, SearchResults } from "./SearchResults";

const SEARCH_PAUSE_MS = 150;

const roleFilters = {
  user: "My prompts",
  assistant: "Replies and tool calls",
  tool: "Tool output",
  system: "Commands and notices",
  title: "Titles",
};

/** Why the list may be short of something, or full of noise. */
function Warnings() {
  const nodes = useWatchedNodes().data ?? [];
  const floods = useFloods().data?.alerts.filter((flood) => !flood.limited) ?? [];
  const unread = nodes.flatMap(unreadRoots);
  const review = (
    <Link href="/settings" className="button">
      Review
    </Link>
  );
  return (
    <>
      {unread.length > 0 && (
        <Notice tone="warning" icon={TriangleAlert} actions={review}>
          The transcripts of {plural(unread.length, "account")} cannot be read, so conversations may be missing.
        </Notice>
      )}
      {floods.length > 0 && (
        <Notice tone="warning" icon={TriangleAlert} actions={review}>
          Conversations are flooding in from {plural(floods.length, "folder")}.
        </Notice>
      )}
    </>
  );
}

export default function HistoryPage() {
  const { transcripts } = useRights();
  const phone = usePhone();
  const params = useQueryParams();
  const typed = useTyped(params.get("q") ?? "", (q) => params.set({ q }), SEARCH_PAUSE_MS);
  const move = useResultKeys(typed.value, params.get("q") ?? "");
  const project = useProject(params.get("project"));
  const q = transcripts ? params.get("q")?.trim() : undefined;
  return (
    <Page
      title="History"
      actions={
        <>
          {transcripts && (
            <Link href={filePath({ project: project?.id })} className="button button-ghost">
              <FileClock />
              Files
            </Link>
          )}
          {transcripts && (
            <Link href="/history/secrets" className="button button-ghost">
              <KeyRound />
              Secrets
            </Link>
          )}
          <Link href="/settings/trash" className="button button-ghost">
            <Trash2 />
            Trash
          </Link>
        </>
      }
    >
      <div className="stack history" onKeyDown={move} onClick={() => lastList.set(currentPath() + location.search)}>
        <div className="filters" role="search">
          {transcripts && (
            <div className="search-field history-search">
              <Search />
              <Input
                type="search"
                autoFocus={!phone}
                aria-label="Search all conversations"
                placeholder="Search every conversation"
                {...typed}
              />
            </div>
          )}
          <PlaceFilters />
          {q && (
            <>
              <Select
                aria-label="Search in"
                value={params.oneOf("role", SEARCHED_ROLES) ?? ""}
                onChange={(event) => params.set({ role: event.target.value })}
              >
                <option value="">Everything</option>
                {SEARCHED_ROLES.map((role) => (
                  <option key={role} value={role}>
                    {roleFilters[role]}
                  </option>
                ))}
              </Select>
              <DateFilters />
            </>
          )}
        </div>
        {!q && <IndexingNotice />}
        <Warnings />
        {q ? <SearchResults q={q} /> : <ConversationList />}
      </div>
    </Page>
  );
}
