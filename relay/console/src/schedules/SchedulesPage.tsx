import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { useProjects } from "../api/queries";
import { sentence } from "../lib/format";
import { AddProjectDialog } from "../projects/AddProjectDialog";
import { placeOf } from "../projects/tree";
import { StatusIcon } from "../sessions/status";
import "../tasks/tasks.css";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { moveFocus } from "../ui/focus";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { schedulePath, schedulesQuery, type Schedule } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import "./schedules.css";
import { runStatuses } from "./status";
import { describeCron, formatClock } from "./timing";

export default function SchedulesPage() {
  const { control } = useRights();
  const [adding, setAdding] = useState(false);
  const query = useQuery({ ...schedulesQuery(false), staleTime: 0 });
  const hasProject = useProjects().data?.length !== 0;
  const close = () => setAdding(false);
  const add = (label: string) => (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {label}
    </Button>
  );
  return (
    <Page title="Schedules" actions={control && add("New schedule")}>
      <Loaded query={query}>
        {(schedules) =>
          schedules.length === 0 ? (
            <Empty icon={CalendarClock} title="No schedules yet" actions={control && add("Make a schedule")}>
              A schedule gives an agent a prompt at set times. Each result waits in Needs you.
            </Empty>
          ) : (
            <ul className="task-list card" onKeyDown={(event) => moveFocus(event, "a")}>
              {schedules.map((schedule) => (
                <Row key={schedule.id} schedule={schedule} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && (hasProject ? <ScheduleDialog onClose={close} /> : <AddProjectDialog onClose={close} />)}
    </Page>
  );
}

function Row({ schedule }: { schedule: Schedule }) {
  const projects = useProjects().data;
  const { nextAt, problem, runs } = schedule;
  return (
    <li>
      <Link href={schedulePath(schedule.id)}>
        <span className="row">
          <strong className="grow truncate">{schedule.name}</strong>
          {schedule.paused && <Badge tone="warning">Paused</Badge>}
          <span className="faint truncate">{placeOf(schedule.project_id, projects)}</span>
        </span>
        <span className="muted truncate">{schedule.prompt}</span>
        <span className="row muted row-wrapping">
          <span className="grow">
            {describeCron(schedule.cron)}
            {nextAt && ` · next ${formatClock(nextAt, schedule.tz)}`}
          </span>
          <span className="row schedule-marks">
            {runs.toReversed().map(({ id, state }) => (
              <span key={id} className="row" role="img" title={runStatuses[state].label}>
                <StatusIcon status={runStatuses[state]} />
              </span>
            ))}
          </span>
        </span>
        {problem && <span className="schedule-problem tone-warning">{sentence(problem)}</span>}
      </Link>
    </li>
  );
}
