import { ChevronRight, Copy, MessageSquare, MessageSquarePlus, Undo2, UnfoldVertical } from "lucide-react";
import { memo } from "react";
import { BlameButton } from "../blame/BlameButton";
import { cx, plural } from "../lib/format";
import { DiffStat } from "../messages/DiffLines";
import { exact } from "../messages/text";
import { Badge, type Tone } from "../ui/Badge";
import { Menu } from "../ui/Menu";
import { attempt, copyText, toastError } from "../ui/toast";
import { markViewed, revertFile } from "./actions";
import { useDiff } from "./context";
import { openEditor } from "./editor";
import { isViewed } from "./items";
import type { File } from "./queries";

const badges: Partial<Record<File["status"], [string, Tone]>> = {
  added: ["Added", "success"],
  untracked: ["Untracked", "success"],
  deleted: ["Deleted", "danger"],
  renamed: ["Renamed", "accent"],
};

const folderBadge: [string, Tone] = ["Large untracked folder", "neutral"];

const revertLabels = {
  head: "Revert to the last commit",
  branch: "Revert to the base",
  review: "Revert to the review",
};

export const FileHead = memo(function FileHead({ file, open, index }: { file: File; open: boolean; index: number }) {
  const { sessionId, base, viewed, notes, choose, whole, showWhole } = useDiff();
  const { path } = file;
  const isMarked = isViewed(file, viewed);
  const comments = notes?.get(path)?.filter((note) => note.place.id).length ?? 0;
  const badge = file.folder ? folderBadge : badges[file.status];
  const hasLines = file.status !== "deleted" && !file.binary && !path.endsWith("/");
  const hasUnchangedLines =
    hasLines && (file.status === "modified" || file.status === "renamed") && file.additions + file.deletions > 0;
  // A folder's name keeps its slash.
  const cut = path.slice(0, -1).lastIndexOf("/") + 1;

  function mark(checked: boolean) {
    choose(file, undefined, index);
    markViewed(sessionId, file, checked).catch(toastError);
  }

  function commentOnFile() {
    choose(file, true, index);
    return openEditor(sessionId, { path });
  }

  function toggleWhole() {
    choose(file, true, index);
    showWhole(file, !whole.has(path));
  }

  const actions = () => [
    { label: "Comment on the file", icon: MessageSquarePlus, run: attempt(commentOnFile) },
    hasUnchangedLines && {
      label: whole.has(path) ? "Show only the changes" : "Show the whole file",
      icon: UnfoldVertical,
      run: toggleWhole,
    },
    { label: "Copy path", icon: Copy, run: () => copyText(path) },
    !path.endsWith("/") && {
      label: revertLabels[base],
      icon: Undo2,
      danger: true,
      divided: true,
      run: attempt(() => revertFile(sessionId, base, file)),
    },
  ];

  return (
    <div className={cx("change-top", open && "change-open")}>
      <div className="change-head" role="group" aria-label={exact(path)}>
        <button type="button" className="change-name" aria-expanded={open} onClick={() => choose(file, !open, index)}>
          <ChevronRight />
          <span className="change-path">
            <span className="muted">{exact((file.oldPath ? `${file.oldPath} → ` : "") + path.slice(0, cut))}</span>
            <b>{exact(path.slice(cut))}</b>
          </span>
          <span className="change-facts">
            {viewed.has(path) && !isMarked && <Badge tone="warning">Changed since viewed</Badge>}
            {comments > 0 && (
              <Badge tone="accent" icon={MessageSquare} title={plural(comments, "comment")}>
                {comments}
              </Badge>
            )}
            {badge && <Badge tone={badge[1]}>{badge[0]}</Badge>}
            {!file.folder && <DiffStat added={file.additions} removed={file.deletions} />}
          </span>
        </button>
        {hasLines && <BlameButton sessionId={sessionId} path={path} />}
        {notes && (
          <>
            <label className="checkbox change-viewed" title="Viewed">
              <input type="checkbox" checked={isMarked} onChange={(event) => mark(event.target.checked)} />
              <span>Viewed</span>
            </label>
            <Menu label="File actions" items={actions} />
          </>
        )}
      </div>
    </div>
  );
});
