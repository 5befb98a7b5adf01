import { useQuery } from "@tanstack/react-query";
import { CheckCheck, CircleCheck, FolderX, GitBranch, RefreshCw, Send, Undo2, X } from "lucide-react";
import { useDeferredValue, useEffect, useMemo, useState } from "react";
import { useRights } from "../api/auth";
import { codeOf } from "../api/client";
import { useProject } from "../api/queries";
import type { Session } from "../api/types";
import { BlameButton } from "../blame/BlameButton";
import { LandButtons } from "../landing/LandButtons";
import { messageOf, plural } from "../lib/format";
import { DiffStat } from "../messages/DiffLines";
import { TaskLink } from "../tasks/TaskLink";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Input, Segmented } from "../ui/Field";
import { Menu } from "../ui/Menu";
import { Empty, ErrorNotice, Loaded, Notice } from "../ui/states";
import { attempt } from "../ui/toast";
import { showChanges } from "../workspace/layout";
import { markReviewed } from "./actions";
import { DiffView } from "./DiffView";
import { saveComment } from "./editor";
import { isViewed, marksByPath } from "./items";
import { reviewQuery, useChanges, type Base, type Changes, type File, type Review } from "./queries";
import { RevertsDialog } from "./RevertsDialog";
import { SendDialog } from "./SendDialog";

/** With more files than this, there is a field to find one. */
const FEW_FILES = 8;

function describeTotal(total: number, files: File[]) {
  const folders = files.filter((file) => file.folder).length;
  if (folders === 0) return plural(total, "file");
  return `${plural(total - folders, "file")} and ${plural(folders, "large folder")}`;
}

export default function ChangesPanel({ session: { id, project_id, activity } }: { session: Session }) {
  const { control } = useRights();
  const project = useProject(project_id);
  const [chosen, choose] = useState<Base>();
  const [dialog, setDialog] = useState<"send" | "reverts">();
  const base = chosen ?? (project?.base ? "branch" : "head");
  const query = useChanges(id, base);
  const review = useQuery(reviewQuery(id));
  const { data, error, refetch } = query;
  useEffect(() => void refetch({ cancelRefetch: false }), [activity, refetch]);
  const code = codeOf(error);
  // What it was compared with has been deleted.
  if ((code === "no_base" && base === "branch") || (code === "no_review" && base === "review")) choose("head");

  const drafts = review.data?.drafts ?? [];
  const send = attempt(async () => {
    await saveComment(id);
    setDialog("send");
  });
  const more = [
    { label: "Mark all as reviewed", icon: CheckCheck, run: attempt(() => markReviewed(id)) },
    { label: "Reverted files…", icon: Undo2, run: () => setDialog("reverts") },
  ];

  return (
    <>
      <div className="pane-head changes-head">
        <h2>Changes</h2>
        {data?.branch && (
          <>
            <GitBranch />
            <span className="truncate">{data.branch}</span>
          </>
        )}
        <span className="grow" />
        {data && <BlameButton sessionId={id} />}
        <TaskLink projectId={project_id} />
        <IconButton icon={RefreshCw} label="Refresh changes" onClick={() => void refetch()} />
        {control && data && <Menu label="Review actions" items={more} />}
        <IconButton icon={X} label="Close changes" onClick={() => showChanges(false)} />
      </div>
      {code === "not_repository" ? (
        <Empty icon={FolderX} title="Not a git repository">
          {messageOf(error)}
        </Empty>
      ) : (
        <Loaded query={query}>
          {(changes) => (
            <>
              <Files
                id={id}
                base={base}
                onBase={choose}
                changes={changes}
                review={review.data}
                error={error ?? review.error}
              />
              {control && (
                <div className="row changes-foot">
                  <Button icon={Send} variant={drafts.length > 0 ? "primary" : "default"} onClick={send}>
                    {drafts.length > 0 ? `Send ${plural(drafts.length, "comment")}…` : "Send review…"}
                  </Button>
                  <span className="grow" />
                  {project && <LandButtons project={project} />}
                </div>
              )}
            </>
          )}
        </Loaded>
      )}
      {dialog === "send" && <SendDialog id={id} drafts={drafts} onClose={() => setDialog(undefined)} />}
      {dialog === "reverts" && <RevertsDialog id={id} onClose={() => setDialog(undefined)} />}
    </>
  );
}

interface FilesProps {
  id: string;
  base: Base;
  onBase: (base: Base) => void;
  changes: Changes;
  review?: Review;
  error: unknown;
}

function Files({ id, base, onBase, changes, review, error }: FilesProps) {
  const { control } = useRights();
  const { files, total, truncated, commit, baseBranch } = changes;
  const [typed, setTyped] = useState("");
  const sought = useDeferredValue(typed.trim().toLowerCase());
  const found = useMemo(() => files.filter((file) => file.path.toLowerCase().includes(sought)), [files, sought]);

  const sum = (key: "additions" | "deletions") => files.reduce((count, file) => count + file[key], 0);
  const marks = marksByPath(review?.viewed);
  const viewed = files.filter((file) => isViewed(file, marks)).length;
  const bases: { value: Base; label: string }[] = [{ value: "head", label: "Uncommitted" }];
  if (baseBranch) bases.push({ value: "branch", label: `Since ${baseBranch}` });
  if (review?.reviewedAt) bases.push({ value: "review", label: "Since review" });
  const compared = { head: "the last commit", branch: baseBranch, review: "the last review" }[base];

  return (
    <>
      <div className="row changes-summary">
        <span className="muted">{describeTotal(total, files)}</span>
        <DiffStat added={sum("additions")} removed={sum("deletions")} />
        {viewed > 0 && <Badge tone={viewed === total ? "success" : "neutral"}>{viewed} viewed</Badge>}
        <span className="grow" />
        {bases.length > 1 && <Segmented label="Compare with" value={base} onChange={onBase} options={bases} />}
        {(files.length > FEW_FILES || typed) && (
          <Input
            type="search"
            aria-label="Filter files"
            placeholder="Filter files"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        <ErrorNotice error={error} />
        {!commit && files.length > 0 && <Notice>This repository has no commits yet, so every file is new.</Notice>}
        {truncated && <Notice>{plural(total - files.length, "more file")} changed than can be listed.</Notice>}
      </div>
      {files.length === 0 ? (
        <Empty icon={CircleCheck} title="No changes">
          Nothing differs from {compared}. Files that change in this project appear here, for you to review.
        </Empty>
      ) : (
        <>
          {found.length === 0 && <p className="change-note faint">No changed file has that in its path.</p>}
          <DiffView
            key={`${base} ${sought}`}
            sessionId={id}
            base={base}
            files={found}
            review={control ? review : undefined}
          />
        </>
      )}
    </>
  );
}
