import {
  Bell,
  BellOff,
  FilePlus2,
  FolderDown,
  History,
  ListTodo,
  Plus,
  ScrollText,
  Settings2,
  SquareTerminal,
  Trash2,
} from "lucide-react";
import type { Rights } from "../api/auth";
import { api, byId } from "../api/client";
import { cachedProjects, projectsQuery, refetch } from "../api/queries";
import type { Project, Schemas } from "../api/types";
import { dialog } from "../app/dialogs";
import { landingActions } from "../landing/open";
import { navigate } from "../lib/address";
import { startSession } from "../sessions/start";
import type { MenuItems } from "../ui/Menu";
import { attempt } from "../ui/toast";

export async function editProject(id: string, edit: Schemas["ProjectEdit"]) {
  await api.PATCH("/api/projects/{id}", { ...byId(id), body: edit });
  await refetch(projectsQuery);
}

/** The repository of a worktree, if that is muted, which mutes the worktree too. */
export const mutingRepository = (project: Project) =>
  cachedProjects().find((other) => other.id === project.parent && other.muted);

function muteAction(project: Project) {
  const repository = mutingRepository(project);
  if (repository)
    return {
      label: `Unmute ${repository.name} and its worktrees`,
      icon: Bell,
      run: attempt(async () => {
        await editProject(repository.id, { muted: false });
        await editProject(project.id, { muted: false });
      }),
    };
  return {
    label: project.muted ? "Unmute alerts" : "Mute alerts",
    icon: project.muted ? Bell : BellOff,
    run: attempt(() => editProject(project.id, { muted: !project.muted })),
  };
}

export function projectActions(project: Project, { control, admin, transcripts, watch }: Rights): MenuItems {
  const { id } = project;
  return [
    control && { label: "New task…", icon: ListTodo, run: () => dialog.set({ kind: "newTask", projectId: id }) },
    control && { label: "New session…", icon: Plus, run: () => dialog.set({ kind: "newSession", projectId: id }) },
    control && {
      label: "New blank session",
      icon: FilePlus2,
      run: attempt(() => startSession({ project_id: id, birth: "blank" })),
    },
    control && {
      label: "New shell",
      icon: SquareTerminal,
      run: attempt(() => startSession({ project_id: id, agent: "shell" })),
    },
    ...landingActions(project, { control, admin }),
    { label: "Project history", icon: History, divided: true, run: () => navigate(`/history?project=${id}`) },
    transcripts && {
      label: "Export its history as a zip",
      icon: FolderDown,
      run: attempt(async () => (await import("../history/exports")).exportZip({ population: id, worktrees: true })),
    },
    watch && { label: "Scripts…", icon: ScrollText, run: () => dialog.set({ kind: "scripts", project }) },
    admin && muteAction(project),
    admin && {
      label: "Project settings…",
      icon: Settings2,
      run: () => dialog.set({ kind: "projectSettings", project }),
    },
    admin && {
      label: project.parent ? "Remove worktree…" : "Remove project…",
      icon: Trash2,
      danger: true,
      divided: true,
      run: () => dialog.set({ kind: "removeProject", project }),
    },
  ];
}
