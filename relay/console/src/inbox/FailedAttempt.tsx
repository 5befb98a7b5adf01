import { RotateCw, SkipForward } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { sentence } from "../lib/format";
import { StatusIcon } from "../sessions/status";
import { retry, showOutput, skipSetup } from "../tasks/actions";
import { taskPath, type Attempt } from "../tasks/queries";
import { attemptStatus } from "../tasks/status";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { Prose } from "../ui/states";

/** The row of an attempt that could not be prepared. It leads to the task. */
export function FailedAttempt({ attempt, place }: { attempt: Attempt; place?: string }) {
  const { control } = useRights();
  const status = attemptStatus(attempt);
  const atSetup = attempt.step === "setup";
  return (
    <li className="session-row">
      <Link href={taskPath(attempt.task_id)}>
        <StatusIcon status={status} />
        <span className="session-name session-name-unread truncate">{attempt.branch}</span>
        <span className="session-detail faint">
          <span className="grow truncate">
            <span className={`session-status tone-${status.tone}`}>{status.label}</span>
            {place && ` · ${place}`}
          </span>
        </span>
      </Link>
      <div className="inbox-body">
        <p className="inbox-error reply-plain muted">
          <Prose text={sentence(attempt.error ?? "")} />
        </p>
        <div className="row inbox-actions">
          {control && (
            <ActionButton icon={RotateCw} action={() => retry(attempt)}>
              Retry
            </ActionButton>
          )}
          {control && atSetup && (
            <ActionButton icon={SkipForward} action={() => skipSetup(attempt)}>
              Skip setup
            </ActionButton>
          )}
          {atSetup && attempt.setup && (
            <Button aria-keyshortcuts="v" onClick={() => showOutput(attempt.project_id, "setup")}>
              Output
            </Button>
          )}
        </div>
      </div>
    </li>
  );
}
