import { useQuery } from "@tanstack/react-query";
import { RotateCw, Send, Square, X } from "lucide-react";
import { useRights } from "../api/auth";
import { api, body, byId } from "../api/client";
import { useProject } from "../api/queries";
import { closeDialog } from "../app/dialogs";
import { SessionSurface } from "../sessions/SessionSurface";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/Dialog";
import { Boundary, Loaded, Loading } from "../ui/states";
import { sendCheck, startScript, stopScript } from "./actions";
import { Output } from "./Output";
import { scriptsQuery, type Script, type ScriptRun } from "./queries";
import { runStatus } from "./status";

/** A script's last run: its terminal while it runs, so that a question can be answered, and then all its output. */
export function OutputDialog({ projectId, script }: { projectId: string; script: Script }) {
  const { control } = useRights();
  const project = useProject(projectId);
  const query = useQuery(scriptsQuery(projectId));
  const run = query.data?.runs.find((other) => other.script === script);
  const isRunning = run?.state === "running";
  const title = `${script} in ${project?.name ?? "a removed worktree"}`;
  return (
    <Modal title={title} className="output-dialog" onClose={closeDialog}>
      <div className="dialog-head row">
        <h2 className="truncate">{title}</h2>
        {run && (
          <Badge tone={runStatus(run).tone}>
            {runStatus(run).label}
            {run.state === "failed" && run.exitCode !== null && ` (${run.exitCode})`}
          </Badge>
        )}
        <span className="grow" />
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </div>
      <div className="pane-body">
        <Loaded query={query}>{() => <RunView projectId={projectId} run={run} />}</Loaded>
      </div>
      {control && run && (
        <div className="dialog-foot">
          <ActionButton
            icon={isRunning ? Square : RotateCw}
            action={() => (isRunning ? stopScript : startScript)(projectId, script)}
          >
            {isRunning ? "Stop" : "Run again"}
          </ActionButton>
          {script === "check" && run.state === "failed" && (
            <ActionButton variant="primary" icon={Send} action={() => sendCheck(projectId).then(closeDialog)}>
              Send the failure to the agent
            </ActionButton>
          )}
        </div>
      )}
    </Modal>
  );
}

function RunView({ projectId, run }: { projectId: string; run?: ScriptRun }) {
  if (!run) return <Loading />;
  if (run.state === "running") return <LiveTerminal key={run.session_id} id={run.session_id} />;
  return <Output projectId={projectId} run={run} />;
}

function LiveTerminal({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["script-session", id],
    queryFn: () => body(api.GET("/api/sessions/{id}", byId(id))),
  });
  return (
    <Boundary>
      <Loaded query={query}>{(session) => <SessionSurface session={session} shown focused />}</Loaded>
    </Boundary>
  );
}
