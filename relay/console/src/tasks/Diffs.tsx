import { useQueries } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import { api, body } from "../api/client";
import { rowsOf } from "../changes/patch";
import { plural } from "../lib/format";
import { DiffLines, DiffStat } from "../messages/DiffLines";
import { exact } from "../messages/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/states";
import { compareFiles, type ComparedFile, type File } from "./comparison";
import type { Attempt } from "./queries";

const FILES_AT_A_TIME = 100;
/** Files start unfolded until this many lines are on show. */
const UNFOLDED_LINES = 600;
/** The most that is shown of one patch. Review has the rest. */
const LONGEST_PATCH = 500;
/** An edit may leave an attempt's totals as they were, so the patches are also read again now and then. */
const POLL_MS = 10_000;

/** A file's heading and unchanged lines take about as much room as this many lines. */
const LINES_AROUND = 10;

/** About how many lines a file takes when it is unfolded. */
function heightOf({ versions }: ComparedFile): number {
  const changed = versions.map((version) => (version ? version.additions + version.deletions : 0));
  return changed.reduce((sum, lines) => sum + lines, LINES_AROUND);
}

/** Each changed file, with what every attempt did to it under that attempt's card. */
export function Diffs({ attempts }: { attempts: Attempt[] }) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const queries = useQueries({
    queries: attempts.map(({ project_id: id, state }) => ({
      queryKey: ["tasks", "changes", id],
      queryFn: () =>
        body(api.GET("/api/projects/{id}/changes", { params: { path: { id }, query: { base: "branch" } } })),
      enabled: state === "ready",
      refetchInterval: POLL_MS,
    })),
  });
  const compared = compareFiles(queries.map(({ data, isEnabled }) => (isEnabled && data ? data.files : [])));
  const error = queries.find((query) => query.isEnabled && query.error)?.error;
  if (compared.length === 0 && !error) return null;

  let lines = 0;
  return (
    <section className="stack compared-files" aria-label="Changes side by side">
      <h2 className="section-title">{attempts.length > 1 ? "Changes side by side" : "Changes"}</h2>
      <ErrorNotice error={error} />
      {compared.slice(0, limit).map((file) => {
        lines += heightOf(file);
        return <Compared key={file.path} file={file} attempts={attempts} usuallyOpen={lines <= UNFOLDED_LINES} />;
      })}
      {compared.length > limit && (
        <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          Show more of the {plural(compared.length, "file")}
        </Button>
      )}
      {queries.some((query) => query.data?.truncated) && <p className="faint">More files changed than are listed.</p>}
    </section>
  );
}

function Compared({ file, attempts, usuallyOpen }: { file: ComparedFile; attempts: Attempt[]; usuallyOpen: boolean }) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? (usuallyOpen && !file.same);
  return (
    <div className="compared">
      <button type="button" className="row compared-head" aria-expanded={open} onClick={() => choose(!open)}>
        <ChevronRight />
        <span>{exact(file.path)}</span>
        {file.same && <Badge>The same in all</Badge>}
      </button>
      <div className="attempt-columns">
        {attempts.map(({ session_id, branch, state }, i) => {
          const version = file.versions[i];
          return (
            <div key={session_id} className="compared-version">
              <p className="row faint">
                <span className="truncate grow">{branch}</span>
                {version?.status ?? (state === "ready" ? "unchanged" : state)}
                {version && <DiffStat added={version.additions} removed={version.deletions} />}
              </p>
              {open && version && <Patch file={version} />}
            </div>
          );
        })}
      </div>
    </div>
  );
}

const Patch = memo(function Patch({ file }: { file: File }) {
  const rows = rowsOf(file.patch);
  const isCut = rows.length > LONGEST_PATCH || file.truncated || file.tooLarge || file.folder;
  return (
    <>
      {rows.length > 0 && <DiffLines path={file.path} lines={rows.slice(0, LONGEST_PATCH)} />}
      {file.binary && <p className="faint">A binary file.</p>}
      {isCut && <p className="faint">There is more than fits here. Review the attempt to see it.</p>}
    </>
  );
});
