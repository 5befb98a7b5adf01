import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { usePromptableAgents } from "../api/agents";
import { useRights } from "../api/auth";
import { api, body, byId } from "../api/client";
import { useProjects, useSession } from "../api/queries";
import type { Project, Schemas } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { navigate } from "../lib/address";
import { savedStore, useDraft } from "../lib/store";
import { usePersonas, type Persona } from "../personas/queries";
import { AddProjectDialog } from "../projects/AddProjectDialog";
import { ProjectOptions } from "../projects/ProjectOptions";
import { projectTree } from "../projects/tree";
import { NoAgentNotice } from "../sessions/AgentChoice";
import { once } from "../sessions/once";
import { optionsOf } from "../sessions/options";
import { mayHaveArrived } from "../sessions/start";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Input, Select, Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/states";
import { currentLayout } from "../workspace/layout";
import { AttemptFields, choiceOf, type Choice } from "./AttemptFields";
import { answerProposal, pendingOf, Proposal } from "./Proposal";
import { scriptsQuery, taskPath } from "./queries";

/** A double click, or a retry after a lost answer, starts only one. */
const startTask = once(
  (request: Schemas["NewTask"], key) =>
    body(api.POST("/api/tasks", { params: { header: { "Idempotency-Key": key } }, body: request })),
  mayHaveArrived,
);

const lastProject = savedStore("lastTaskProject", "");
/** By project. The mode and the persona are left out, so that a wide mode is never reused unnoticed. */
const lastAttempts = savedStore<Partial<Record<string, Choice[]>>>("lastAttempts", {});

/** Those of the project's last task, or else one by its own agent, as far as they are still on offer. */
function usualAttempts(project: Project, personas: Persona[], offered: string[]): Choice[] {
  const last = lastAttempts.get()[project.id]?.filter(({ agent }) => offered.includes(agent));
  if (last?.length) return last;
  const { agent } = optionsOf(project, personas);
  return [choiceOf(offered.includes(agent) ? agent : (offered[0] ?? agent))];
}

export function NewTaskDialog({ projectId }: { projectId?: string }) {
  const projects = useProjects().data;
  const watched = useSession(currentLayout().focused);
  const [chosen, choose] = useState(projectId ?? watched?.project_id ?? lastProject.get());
  if (!projects) return null;
  const tree = projectTree(projects);
  // A task belongs to a repository, so a worktree stands for the one that it is of.
  const ofChosen = tree.find(({ project, worktrees }) => [project, ...worktrees].some(({ id }) => id === chosen));
  const repositories = tree.map(({ project }) => project);
  const project = ofChosen?.project ?? repositories[0];
  if (!project) return <AddProjectDialog onClose={closeDialog} />;
  return <Form project={project} repositories={repositories} onProject={choose} />;
}

interface FormProps {
  project: Project;
  repositories: Project[];
  onProject: (id: string) => void;
}

function Form({ project, repositories, onProject }: FormProps) {
  const id = useId();
  const { admin } = useRights();
  const [prompt, setPrompt] = useDraft("task-prompt");
  const [chosen, setAttempts] = useState<Choice[]>();
  const [base, setBase] = useState("");
  const [name, setName] = useState("");
  const offered = usePromptableAgents(project.node).map((agent) => agent.name);
  const personas = usePersonas();
  const attempts = chosen ?? usualAttempts(project, personas, offered);
  const scripts = useQuery(scriptsQuery(project.id));
  const branches = useQuery({
    queryKey: ["branches", project.id],
    queryFn: async () => (await body(api.GET("/api/projects/{id}/branches", byId(project.id)))).branches,
    staleTime: 0,
  });
  const hasProposal = admin && !!pendingOf(scripts.data);

  const start = useMutation({
    async mutationFn(accept: boolean) {
      if (accept && scripts.data) await answerProposal(scripts.data, true);
      return startTask({ project_id: project.id, prompt, name, base, attempts: attempts.map(requestOf) });
    },
    onSuccess(task) {
      setPrompt("");
      lastProject.set(project.id);
      const remembered = attempts.map(({ agent, model }) => ({ ...choiceOf(agent), model }));
      lastAttempts.set({ ...lastAttempts.get(), [project.id]: remembered });
      closeDialog();
      navigate(taskPath(task.id));
    },
  });

  function chooseProject(projectId: string) {
    onProject(projectId);
    setBase("");
    // The other project may be on a server that does not have these machines.
    setAttempts(chosen?.map((attempt) => ({ ...attempt, node: undefined })));
  }

  const answerButton = (accept: boolean) => (
    <Button
      variant={accept ? "primary" : "default"}
      busy={start.isPending && start.variables === accept}
      disabled={start.isPending && start.variables !== accept}
      onClick={(event) => event.currentTarget.form?.reportValidity() && start.mutate(accept)}
    >
      {accept ? "Accept and start" : "Start without them"}
    </Button>
  );
  const startButton = (
    <Button type="submit" variant="primary" title="Ctrl+Enter" busy={start.isPending} disabled={scripts.isPending}>
      {attempts.length === 1 ? "Start" : `Start ${attempts.length} attempts`}
    </Button>
  );

  return (
    <Dialog
      title="New task"
      onClose={closeDialog}
      // Enter never accepts scripts: they may have come into view only a moment ago.
      onSubmit={() => !hasProposal && start.mutate(false)}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          {hasProposal && answerButton(false)}
          {hasProposal && answerButton(true)}
          {!hasProposal && startButton}
        </>
      }
    >
      <Field label="Prompt">
        <Textarea
          data-autofocus
          required
          rows={4}
          placeholder="What should be done?"
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
        />
      </Field>
      <div className="fields">
        <Field label="Project">
          <Select value={project.id} onChange={(event) => chooseProject(event.target.value)}>
            <ProjectOptions projects={repositories} />
          </Select>
        </Field>
        <Field label="Start from">
          <Input
            className="mono"
            list={id}
            maxLength={250}
            placeholder={branches.data?.find((branch) => branch.current)?.name ?? "What is checked out"}
            value={base}
            onChange={(event) => setBase(event.target.value)}
          />
        </Field>
        <datalist id={id}>
          {branches.data?.map((branch) => (
            <option key={branch.name} value={branch.name} />
          ))}
        </datalist>
      </div>
      <NoAgentNotice node={project.node} />
      <AttemptFields project={project} offered={offered} attempts={attempts} onChange={setAttempts} />
      <Field label="Name" hint="Each attempt gets a worktree, on a branch that is named from this.">
        <Input
          placeholder="The start of the prompt"
          maxLength={200}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Proposal described={scripts.data} />
      <ErrorNotice error={start.error ?? branches.error} />
    </Dialog>
  );
}

const requestOf = ({ agent, model, permissionMode, persona, node }: Choice) => ({
  agent,
  node,
  persona,
  model: model.trim() || undefined,
  permissionMode: permissionMode.trim() || undefined,
});
