import { CircleAlert, RotateCw, Send, SkipForward, TriangleAlert } from "lucide-react";
import { useRights } from "../api/auth";
import { useProjects, useSession } from "../api/queries";
import type { Schemas, Session } from "../api/types";
import { useDetails } from "../inbox/details";
import { ReplyText } from "../inbox/ReplyText";
import { formatCost, plural, sentence } from "../lib/format";
import { DiffStat } from "../messages/DiffLines";
import { onSeveralNodes } from "../projects/tree";
import { useOpenRequests } from "../requests/open";
import { RequestCard } from "../requests/RequestCard";
import { StatusIcon } from "../sessions/status";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Notice, Prose } from "../ui/states";
import { retry, sendCheck, skipSetup } from "./actions";
import { AttemptButtons } from "./AttemptButtons";
import { Output } from "./Output";
import type { Attempt } from "./queries";
import { ScriptButtons } from "./ScriptButtons";
import { agentOf, attemptStatus, attemptTitle, formatSeconds, runStatus } from "./status";

const TAIL_LINES = 12;

export function AttemptCard({ attempt, scripts }: { attempt: Attempt; scripts: Schemas["Scripts"] }) {
  const session = useSession(attempt.session_id);
  const projects = useProjects().data ?? [];
  const project = projects.find((p) => p.id === attempt.project_id);
  const isSpread = onSeveralNodes(projects);
  const status = attemptStatus(attempt, session);
  const Icon = agentOf(attempt).icon;
  const isPrepared = attempt.state === "ready" || attempt.state === "merged";
  return (
    <article className="attempt card stack" aria-label={attempt.branch} data-state={attempt.state}>
      <div>
        <div className="row">
          <Icon />
          <h2 className="grow truncate">{attemptTitle(attempt)}</h2>
          <Badge tone={status.tone}>
            <StatusIcon status={status} />
            {status.label}
          </Badge>
        </div>
        <p className="faint mono truncate" title={project?.path}>
          {attempt.branch}
          {isSpread && attempt.node && ` on ${attempt.node}`}
        </p>
      </div>
      <Measures attempt={attempt} />
      {project &&
        attempt.warnings.map((warning) => (
          <Notice key={warning} tone="warning" icon={TriangleAlert}>
            {warning}
          </Notice>
        ))}
      {project && !isPrepared && <Preparation attempt={attempt} />}
      {session && !session.requestId && <LastReply session={session} />}
      {session?.requestId && <Request session={session} branch={attempt.branch} />}
      {project && isPrepared && <Work attempt={attempt} scripts={{ ...scripts, ...project.scripts }} />}
      <AttemptButtons attempt={attempt} session={session} project={project} />
    </article>
  );
}

function Request({ session, branch }: { session: Session; branch: string }) {
  const request = useOpenRequests([session]).requestOf(session);
  const stale = request?.id !== session.requestId;
  return <RequestCard sessionId={session.id} sessionName={branch} request={request} stale={stale} />;
}

function Measures({ attempt }: { attempt: Attempt }) {
  const { files, additions, deletions, check, workedSeconds, costUsd } = attempt;
  return (
    <dl className="attempt-measures">
      <div>
        <dt>{files > 0 ? plural(files, "file") : "Diff"}</dt>
        <dd>{additions + deletions > 0 ? <DiffStat added={additions} removed={deletions} /> : "–"}</dd>
      </div>
      <div>
        <dt>Check</dt>
        <dd className={check ? `attempt-check tone-${runStatus(check).tone}` : undefined}>
          {check ? runStatus(check).label : "–"}
        </dd>
      </div>
      <div>
        <dt>Time</dt>
        <dd>{workedSeconds > 0 ? formatSeconds(workedSeconds) : "–"}</dd>
      </div>
      <div>
        <dt>Cost</dt>
        <dd>{attempt.conversations.length > 0 ? formatCost(costUsd) : "–"}</dd>
      </div>
    </dl>
  );
}

/** Setup's output as it comes, and the ways on after a failure. */
function Preparation({ attempt }: { attempt: Attempt }) {
  const { control } = useRights();
  const { project_id, state, step, error, setup } = attempt;
  const atSetup = step === "setup" && setup;
  return (
    <>
      {error && (
        <Notice tone="danger" icon={CircleAlert}>
          <Prose text={sentence(error)} />
        </Notice>
      )}
      {atSetup && <ScriptButtons projectId={project_id} scripts={{}} runs={[setup]} />}
      {atSetup && <Output projectId={project_id} run={setup} lines={TAIL_LINES} />}
      {control && (state === "failed" || atSetup) && (
        <div className="row">
          {state === "failed" && (
            <ActionButton variant="primary" icon={RotateCw} action={() => retry(attempt)}>
              Retry
            </ActionButton>
          )}
          {step === "setup" && (
            <ActionButton icon={SkipForward} action={() => skipSetup(attempt)}>
              Skip setup
            </ActionButton>
          )}
        </div>
      )}
    </>
  );
}

function Work({ attempt, scripts }: { attempt: Attempt; scripts: Schemas["Scripts"] }) {
  const { control } = useRights();
  const { project_id, setup, run, check } = attempt;
  // A setup that went well has nothing more to say here.
  const needsSetup = setup?.state !== "passed";
  const runs = [needsSetup && setup, check, run].filter((one) => !!one);
  return (
    <>
      <ScriptButtons
        projectId={project_id}
        scripts={{ ...scripts, setup: needsSetup ? scripts.setup : undefined }}
        runs={runs}
      />
      {check?.state === "failed" && !check.stale && (
        <>
          <Output projectId={project_id} run={check} lines={TAIL_LINES} />
          {control && (
            <ActionButton icon={Send} action={() => sendCheck(project_id)}>
              Send the failure to the agent
            </ActionButton>
          )}
        </>
      )}
    </>
  );
}

/** The end of what the agent last said, which is often all that tells two attempts apart. */
function LastReply({ session }: { session: Session }) {
  const reply = useDetails([session])[0]?.reply;
  if (!reply) return null;
  return (
    <div className="attempt-reply muted" role="group" aria-label="Last reply" tabIndex={0}>
      <ReplyText text={reply} />
    </div>
  );
}
