import { Copy, ExternalLink, ListChecks, Play, Square, Wrench } from "lucide-react";
import { useRights } from "../api/auth";
import type { Schemas } from "../api/types";
import { StatusIcon } from "../sessions/status";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { copyText } from "../ui/toast";
import { showOutput, startScript, stopScript } from "./actions";
import type { ScriptRun } from "./queries";
import { runStatus } from "./status";

interface Props {
  projectId: string;
  scripts: Schemas["Scripts"];
  runs: ScriptRun[];
}

const lines = [
  { script: "setup", name: "Setup", start: "Set up", icon: Wrench },
  { script: "check", name: "Check", start: "Check", icon: ListChecks },
  { script: "run", name: "Dev server", start: "Run", icon: Play },
] as const;

/** A line for each script of one folder: how its last run went, and the button that starts or stops it. */
export function ScriptButtons({ projectId, scripts, runs }: Props) {
  const { control } = useRights();
  const shown = lines.filter(({ script }) => scripts[script] ?? runs.some((run) => run.script === script));
  if (shown.length === 0) return null;
  return (
    <ul className="script-lines">
      {shown.map(({ script, name, start, icon }) => {
        const run = runs.find((other) => other.script === script);
        const isRunning = run?.state === "running";
        return (
          <li key={script} className="row" aria-label={name}>
            <span className="muted">{name}</span>
            {run && (
              <Button variant="ghost" title="Show its output" onClick={() => showOutput(projectId, script)}>
                <StatusIcon status={runStatus(run)} />
                {runStatus(run).label}
              </Button>
            )}
            {run?.url && (
              <a className="row" href={run.url} target="_blank" rel="noreferrer" title={run.url}>
                :{run.port}
                <ExternalLink />
              </a>
            )}
            {script === "run" && isRunning && !run.url && (
              <Button
                variant="ghost"
                icon={Copy}
                title="It is on another machine. Copy the command that reaches it from yours"
                onClick={() => copyText(`commander forward ${run.session_id} ${run.port}`)}
              >
                :{run.port}
              </Button>
            )}
            <span className="grow" />
            {control && (isRunning || scripts[script]) && (
              <ActionButton
                icon={isRunning ? Square : icon}
                action={() => (isRunning ? stopScript : startScript)(projectId, script)}
              >
                {isRunning ? "Stop" : start}
              </ActionButton>
            )}
          </li>
        );
      })}
    </ul>
  );
}
