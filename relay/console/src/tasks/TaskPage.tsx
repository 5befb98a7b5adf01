import { useQuery } from "@tanstack/react-query";
import { Copy, Pencil, ScrollText, Trash2 } from "lucide-react";
import { useState, type CSSProperties } from "react";
import { useParams } from "wouter";
import { useRights } from "../api/auth";
import { api, byId } from "../api/client";
import { useProjects } from "../api/queries";
import { dialog } from "../app/dialogs";
import { DiscardDialog } from "../landing/DiscardDialog";
import { navigate } from "../lib/address";
import { formatAgo } from "../lib/format";
import { placeOf } from "../projects/tree";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Page } from "../ui/Page";
import { RenameDialog } from "../ui/RenameDialog";
import { Loaded } from "../ui/states";
import { attempt, copyText } from "../ui/toast";
import { AttemptCard } from "./AttemptCard";
import { Diffs } from "./Diffs";
import { Proposal } from "./Proposal";
import { scriptsQuery, taskQuery, type Task } from "./queries";
import "./tasks.css";

/** Files and costs change without a word from the server, so an open page asks again. */
const POLL_MS = 5000;

export default function TaskPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({ ...taskQuery(id), staleTime: 0, refetchInterval: POLL_MS });
  return (
    <Page title={query.data?.name ?? "Task"} back="/tasks" fill actions={query.data && <Actions task={query.data} />}>
      <Loaded query={query}>{(task) => <Comparison key={task.id} task={task} />}</Loaded>
    </Page>
  );
}

function Comparison({ task }: { task: Task }) {
  const projects = useProjects().data;
  const described = useQuery(scriptsQuery(task.project_id)).data;
  return (
    <div className="page-scroll" tabIndex={0}>
      <div className="task stack" style={{ "--attempts": task.attempts.length } as CSSProperties}>
        <div className="task-intro stack">
          <p className="faint">
            {placeOf(task.project_id, projects)} · from <span className="mono">{task.base}</span> ·{" "}
            {formatAgo(task.createdAt)}
          </p>
          {task.prompt.trim() !== task.name && (
            <p className="task-prompt" role="group" aria-label="Prompt" tabIndex={0}>
              {task.prompt || "The prompt was deleted with one of its conversations."}
            </p>
          )}
          <Proposal described={described} withButtons />
        </div>
        <div className="attempt-columns">
          {task.attempts.map((one) => (
            <AttemptCard key={one.session_id} attempt={one} scripts={described?.scripts ?? {}} />
          ))}
        </div>
        <Diffs attempts={task.attempts} />
      </div>
    </div>
  );
}

function Actions({ task }: { task: Task }) {
  const { control, admin } = useRights();
  const projects = useProjects().data ?? [];
  const project = projects.find((p) => p.id === task.project_id);
  const worktrees = projects.filter((p) => task.attempts.some((one) => one.project_id === p.id));
  const isOver = worktrees.length === 0;
  const [shown, show] = useState<"rename" | "discard">();
  const close = () => show(undefined);
  const forget = async () => {
    await api.DELETE("/api/tasks/{id}", byId(task.id));
    navigate("/tasks");
  };
  return (
    <>
      {project && (
        <Button variant="ghost" icon={ScrollText} onClick={() => dialog.set({ kind: "scripts", project })}>
          Scripts
        </Button>
      )}
      <Menu
        label="Task actions"
        items={[
          { label: "Copy the prompt", icon: Copy, run: () => copyText(task.prompt) },
          control && { label: "Rename…", icon: Pencil, run: () => show("rename") },
          admin &&
            !isOver && { label: "Discard all attempts…", icon: Trash2, danger: true, run: () => show("discard") },
          control && isOver && { label: "Forget this task", icon: Trash2, danger: true, run: attempt(forget) },
        ]}
      />
      {shown === "rename" && <RenameTask task={task} onClose={close} />}
      {shown === "discard" && <DiscardDialog projects={worktrees} onClose={close} />}
    </>
  );
}

function RenameTask({ task, onClose }: { task: Task; onClose: () => void }) {
  return (
    <RenameDialog
      title="Rename task"
      name={task.name}
      hint="Its branches keep their names."
      save={(name) => api.PATCH("/api/tasks/{id}", { ...byId(task.id), body: { name } })}
      onClose={onClose}
    />
  );
}
