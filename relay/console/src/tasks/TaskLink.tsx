import { useQuery } from "@tanstack/react-query";
import { ListTodo } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { useProject } from "../api/queries";
import { taskPath, tasksQuery } from "./queries";

/** Leads from a worktree that is an attempt to its task. */
export function TaskLink({ projectId }: { projectId: string }) {
  const { watch } = useRights();
  const isWorktree = !!useProject(projectId)?.parent;
  const tasks = useQuery({ ...tasksQuery(true), enabled: watch && isWorktree }).data;
  const task = tasks?.find(({ attempts }) => attempts.some((attempt) => attempt.project_id === projectId));
  if (!task) return null;
  return (
    <Link href={taskPath(task.id)} className="button button-ghost button-icon" aria-label="Its task" title={task.name}>
      <ListTodo />
    </Link>
  );
}
