import { CalendarClock, Pause, Play } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { sentence } from "../lib/format";
import { ActionButton } from "../ui/ActionButton";
import { Notice, Prose } from "../ui/states";
import { schedulePath, setPaused, type Schedule } from "./queries";

/** A schedule's problem, in Needs you. Pausing it is also how the user says that they have seen this. */
export function ProblemNotice({ schedule }: { schedule: Schedule }) {
  const { control } = useRights();
  const actions = (
    <>
      {schedule.paused && (
        <ActionButton icon={Play} action={() => setPaused(schedule, false)}>
          Resume
        </ActionButton>
      )}
      <ActionButton icon={Pause} action={() => setPaused(schedule, true)}>
        {schedule.paused ? "Keep paused" : "Pause"}
      </ActionButton>
    </>
  );
  return (
    <Notice tone="warning" icon={CalendarClock} actions={control && actions}>
      <Link href={schedulePath(schedule.id)}>{schedule.name}</Link>: <Prose text={sentence(schedule.problem ?? "")} />
    </Notice>
  );
}
