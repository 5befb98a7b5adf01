import { useMutation } from "@tanstack/react-query";
import { Check, FileDiff, GitMerge, SendHorizontal } from "lucide-react";
import { useRights } from "../api/auth";
import { api, byId } from "../api/client";
import type { Project, Session } from "../api/types";
import { openMerge } from "../landing/open";
import { plural } from "../lib/format";
import { useDraft } from "../lib/store";
import { DiffStat } from "../messages/DiffLines";
import { QueueNotice } from "../queue/QueueControls";
import { FailureNotice } from "../sessions/FailureNotice";
import { StatusIcon } from "../sessions/status";
import { sendCheck, showOutput } from "../tasks/actions";
import type { ScriptRun } from "../tasks/queries";
import { runStatus } from "../tasks/status";
import { ActionButton } from "../ui/ActionButton";
import { Button, IconButton } from "../ui/Button";
import { PromptField } from "../ui/PromptField";
import { attempt, toastError } from "../ui/toast";
import { showReview } from "../workspace/layout";
import type { Details } from "./details";
import { ReplyText } from "./ReplyText";

interface Props extends Details {
  session: Session;
  project?: Project;
  check?: ScriptRun;
}

export function RowActions({ session, project, reply, diff, check }: Props) {
  const { control } = useRights();
  const { id, unread, activity } = session;
  const isBetweenTurns = !activity || activity === "idle";
  // A shell whose agent has gone would run the reply as a command.
  const takesReply = control && isBetweenTurns && (session.agent !== "shell" || !!activity);
  const changed = !!diff && diff.files > 0;
  return (
    <div className="inbox-body">
      {reply && !session.lastError && (
        <div className="inbox-reply" role="group" aria-label="Last reply" tabIndex={0}>
          <ReplyText text={reply} />
        </div>
      )}
      {check && <CheckResult projectId={session.project_id} check={check} />}
      <FailureNotice session={session} />
      <QueueNotice session={session} />
      {takesReply && <Reply session={session} />}
      <div className="row inbox-actions">
        <Button icon={FileDiff} aria-keyshortcuts="v" onClick={() => showReview(id)}>
          Review
        </Button>
        {control && isBetweenTurns && changed && project?.parent && (
          <Button icon={GitMerge} aria-keyshortcuts="m" onClick={() => openMerge(project)}>
            Merge…
          </Button>
        )}
        <span className="row grow inbox-diff">
          <span className="faint truncate">{diff && (changed ? plural(diff.files, "file") : "No changes")}</span>
          {changed && <DiffStat added={diff.additions} removed={diff.deletions} />}
        </span>
        {control && isBetweenTurns && (unread === "done" || unread === "failed") && (
          <IconButton
            icon={Check}
            label="Mark read"
            aria-keyshortcuts="e"
            onClick={attempt(() => api.POST("/api/sessions/{id}/viewed", byId(id)))}
          />
        )}
      </div>
    </div>
  );
}

/** Whether the work passes is the first thing to know before a merge. */
function CheckResult({ projectId, check }: { projectId: string; check: ScriptRun }) {
  const { control } = useRights();
  const status = runStatus(check);
  return (
    <div className="row inbox-actions">
      <Button variant="ghost" title="Show its output" onClick={() => showOutput(projectId, "check")}>
        <StatusIcon status={status} />
        Check {status.label.toLowerCase()}
      </Button>
      {control && check.state === "failed" && !check.stale && (
        <ActionButton action={() => sendCheck(projectId)}>Send the failure to the agent</ActionButton>
      )}
    </div>
  );
}

function Reply({ session: { id, name, process } }: { session: Session }) {
  const [text, setText] = useDraft(`reply.${id}`);
  const send = useMutation({
    async mutationFn(typed: string) {
      if (process !== "live") await api.POST("/api/sessions/{id}/revive", byId(id));
      await api.POST("/api/sessions/{id}/input", { ...byId(id), body: { text: typed, submit: true } });
      setText("");
    },
    onError: toastError, // by then the row may have left the list
  });
  const submit = () => text.trim() && !send.isPending && send.mutate(text);
  return (
    <div className="row inbox-field">
      <PromptField
        aria-label={`Reply to ${name}`}
        aria-keyshortcuts="r"
        placeholder="Reply"
        readOnly={send.isPending}
        value={text}
        onText={setText}
        onSend={submit}
      />
      <IconButton
        icon={SendHorizontal}
        variant="primary"
        label="Send reply"
        disabled={!text.trim()}
        busy={send.isPending}
        onMouseDown={(event) => event.preventDefault()}
        onClick={submit}
      />
    </div>
  );
}
