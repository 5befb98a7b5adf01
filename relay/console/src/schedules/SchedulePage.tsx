import { useQuery } from "@tanstack/react-query";
import { CircleAlert, Pause, Pencil, Play, Zap } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { useRights } from "../api/auth";
import { api, body, byId } from "../api/client";
import { useProjects, useSession } from "../api/queries";
import { navigate } from "../lib/address";
import { formatTime, joinFacts, sentence } from "../lib/format";
import { placeOf } from "../projects/tree";
import { StatusIcon, statusOf } from "../sessions/status";
import { taskPath } from "../tasks/queries";
import { ActionButton } from "../ui/ActionButton";
import { agentNamed } from "../ui/agents";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Page, Section } from "../ui/Page";
import { Loaded, Notice, Prose } from "../ui/states";
import { sessionPath } from "../workspace/panes";
import { NextTimes } from "./NextTimes";
import { runNow, scheduleQuery, setPaused, type Run, type Schedule } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import "./schedules.css";
import { runStatuses } from "./status";
import { describeCron, formatClock } from "./timing";

export default function SchedulePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(scheduleQuery(id));
  return (
    <Page title={query.data?.name ?? "Schedule"} back="/schedules">
      <Loaded query={query}>{(schedule) => <Details schedule={schedule} />}</Loaded>
    </Page>
  );
}

function Details({ schedule }: { schedule: Schedule }) {
  const { control } = useRights();
  const projects = useProjects().data;
  const facts = [
    `${describeCron(schedule.cron)} (${schedule.tz})`,
    placeOf(schedule.project_id, projects),
    schedule.worktree && "in a new worktree",
    schedule.agent && agentNamed(schedule.agent).title,
    schedule.persona,
    schedule.model,
    schedule.permissionMode,
  ];
  return (
    <>
      <div className="stack">
        {schedule.problem && (
          <Notice tone="warning" icon={CircleAlert}>
            <Prose text={sentence(schedule.problem)} />
          </Notice>
        )}
        <p className="muted">
          {schedule.paused && <Badge tone="warning">Paused</Badge>} {joinFacts(facts)}
        </p>
        <p className="task-prompt" tabIndex={0}>
          {schedule.prompt}
        </p>
        {!schedule.paused && <NextTimes cron={schedule.cron} tz={schedule.tz} />}
        {control && <Actions schedule={schedule} />}
      </div>
      <Section title="Runs" hint={schedule.runs.length === 0 && "It has not run yet."}>
        {schedule.runs.length > 0 && (
          <ul className="card schedule-runs">
            {schedule.runs.map((run) => (
              <RunRow key={run.id} run={run} tz={schedule.tz} />
            ))}
          </ul>
        )}
      </Section>
    </>
  );
}

function Actions({ schedule }: { schedule: Schedule }) {
  const [editing, setEditing] = useState(false);
  const { paused } = schedule;
  async function remove() {
    await body(api.DELETE("/api/schedules/{id}", byId(schedule.id)));
    navigate("/schedules");
  }
  return (
    <div className="row row-wrapping">
      <ActionButton icon={Zap} action={() => runNow(schedule)}>
        Run now
      </ActionButton>
      <ActionButton icon={paused ? Play : Pause} action={() => setPaused(schedule, !paused)}>
        {paused ? "Resume" : "Pause"}
      </ActionButton>
      <Button icon={Pencil} onClick={() => setEditing(true)}>
        Edit
      </Button>
      <ConfirmButton verb="Delete" name={schedule.name} run={remove}>
        It will start no more runs. The sessions and worktrees of its runs stay.
      </ConfirmButton>
      {editing && <ScheduleDialog schedule={schedule} onClose={() => setEditing(false)} />}
    </div>
  );
}

function RunRow({ run, tz }: { run: Run; tz: string }) {
  const session = useSession(run.session_id);
  const status =
    run.state === "running" && session?.activity === "waiting" ? statusOf(session) : runStatuses[run.state];
  const remarks = [
    run.reason && sentence(run.reason),
    run.late && run.state !== "skipped" && `It started ${formatTime(run.startedAt)}.`,
    run.missed && `It stands for ${run.missed + 1} missed runs.`,
  ].filter(Boolean);
  return (
    <li>
      <div className="row row-wrapping">
        <StatusIcon status={status} />
        <strong>{status.label}</strong>
        <span className="muted">{formatClock(run.dueAt, tz)}</span>
        {run.late && <Badge tone="warning">Late</Badge>}
        {run.manual && <Badge>By hand</Badge>}
        <span className="grow" />
        {run.task_id && <Link href={taskPath(run.task_id)}>Task</Link>}
        {session && <Link href={sessionPath(session.id)}>Session</Link>}
      </div>
      {remarks.length > 0 && (
        <p className="muted">
          <Prose text={remarks.join(" ")} />
        </p>
      )}
    </li>
  );
}
