import { FileSearch, LoaderCircle } from "lucide-react";
import { formatAgo, formatTime } from "../lib/format";
import { exact, readable } from "../messages/text";
import { StartButton } from "../sessions/StartButton";
import { Badge } from "../ui/Badge";
import { More } from "../ui/More";
import { Empty, Loaded, Notice } from "../ui/states";
import { useRecentFiles, type Origin } from "./queries";

interface Props {
  origin: Origin;
  match: string;
  onChoose: (path: string) => void;
}

/** The files that agents edited last, to choose one from. */
export function RecentFiles({ origin, match, onChoose }: Props) {
  const query = useRecentFiles(origin, match);
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const files = pages.flatMap((page) => page.files);
        return (
          <div className="stack file-edits">
            {pages.some((page) => !page.complete) && (
              <Notice icon={LoaderCircle}>Indexing is under way, so there may be more.</Notice>
            )}
            {files.length === 0 ? (
              <Empty
                icon={FileSearch}
                title={match ? "No edited file has that name" : "No agent has edited a file yet"}
                actions={!match && <StartButton />}
              >
                Type any file’s path and choose Show, to see which conversation wrote each of its lines.
              </Empty>
            ) : (
              <ol className="list" aria-label="Files edited last">
                {files.map(({ name, last }, i) => (
                  <li key={i} className="recent-file">
                    <button type="button" onClick={() => onChoose(name)}>
                      <span className="row">
                        <span className="mono grow">{exact(name)}</span>
                        {last.deleted && <Badge tone="danger">Deleted</Badge>}
                        <time className="faint" dateTime={last.ts} title={formatTime(last.ts)}>
                          {formatAgo(last.ts)}
                        </time>
                      </span>
                      <span className="faint truncate">{readable(last.prompt || last.title)}</span>
                    </button>
                  </li>
                ))}
              </ol>
            )}
            <More query={query} />
          </div>
        );
      }}
    </Loaded>
  );
}
