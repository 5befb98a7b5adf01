import { FileQuestion, LoaderCircle } from "lucide-react";
import { exact } from "../messages/text";
import { Badge } from "../ui/Badge";
import { More } from "../ui/More";
import { Empty, Loaded, Notice } from "../ui/states";
import { useEdits, type Origin } from "./queries";
import { Source } from "./Source";

/** A file's edits in every worktree, newest first. */
export function EditList({ origin, path }: { origin: Origin; path: string }) {
  const query = useEdits(origin, path);
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const edits = pages.flatMap((page) => page.edits);
        const inSeveralPlaces = new Set(edits.map((edit) => edit.path)).size > 1;
        return (
          <div className="stack file-edits">
            {pages.some((page) => !page.complete) && (
              <Notice icon={LoaderCircle}>Indexing is under way, so there may be more.</Notice>
            )}
            {edits.length === 0 ? (
              <Empty icon={FileQuestion} title="No agent is known to have edited this file">
                Changes that were made by hand, or by a shell command, are not listed.
              </Empty>
            ) : (
              <ol className="list" aria-label="Edits">
                {edits.map((edit, i) => (
                  <li key={i}>
                    <Source conversation={edit} {...edit}>
                      {edit.deleted && <Badge tone="danger">Deleted</Badge>}
                      {edit.movedFrom && <Badge title={`From ${exact(edit.movedFrom)}`}>Renamed</Badge>}
                    </Source>
                    {inSeveralPlaces && <p className="faint edit-place">{exact(edit.path)}</p>}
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
