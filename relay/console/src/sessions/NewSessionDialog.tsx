import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { agentsQuery } from "../api/agents";
import { useProjects, useSession } from "../api/queries";
import type { Project, Session } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { usePhone } from "../lib/device";
import { savedStore, useDraft } from "../lib/store";
import { PersonaSelect } from "../personas/PersonaSelect";
import { personasQuery } from "../personas/queries";
import { AddProjectDialog } from "../projects/AddProjectDialog";
import { ProjectOptions } from "../projects/ProjectOptions";
import { projectTree } from "../projects/tree";
import { useAgent } from "../ui/agents";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field, Input, Select, Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/states";
import { currentLayout } from "../workspace/layout";
import { AgentChoice } from "./AgentChoice";
import { mainBirth, type Birth } from "./birth";
import { BirthButtons, BirthPreview, SourceField } from "./BirthControls";
import { BusyNotice } from "./BusyNotice";
import { useChoices } from "./choices";
import { OptionFields } from "./OptionFields";
import { usualPersona, type Options } from "./options";
import { useSource } from "./source";
import { startSession } from "./start";

const lastProject = savedStore("lastProject", "");

export function NewSessionDialog({ projectId }: { projectId?: string }) {
  const projects = useProjects().data;
  const watched = useSession(currentLayout().focused);
  const [chosen, choose] = useState(projectId ?? watched?.project_id ?? lastProject.get());
  const agents = useQuery(agentsQuery());
  const personas = useQuery(personasQuery);
  if (!projects || !agents.isFetched || !personas.isFetched) return null;
  const project = projects.find((p) => p.id === chosen) ?? projects[0];
  if (!project) return <AddProjectDialog onClose={closeDialog} />;
  return <Form project={project} projects={projects} watched={watched} onProject={choose} />;
}

interface FormProps {
  project: Project;
  projects: Project[];
  /** The session that the user is looking at. */
  watched?: Session;
  onProject: (id: string) => void;
}

function Form({ project, projects, watched, onProject }: FormProps) {
  const phone = usePhone();
  const choices = useChoices(project, watched);
  const [prompt, setPrompt] = useDraft("first-prompt");
  const [name, setName] = useState("");
  const [branch, setBranch] = useState<string>();
  const { agent, account, persona, personas } = choices;
  const { can } = useAgent(agent);
  const usual = usualPersona(project, personas, agent);

  const source = useSource(project.id, { agent, account, persona });
  const circumstances = {
    can,
    suggested: source.suggested,
    hasConversation: !!source.id,
    isPicked: !!source.picked,
    isHeld: source.isHeld,
    isBusy: !!source.busySession,
    inNewWorktree: branch !== undefined,
    hasPrompt: !!prompt.trim(),
  };
  const birth = mainBirth(circumstances);
  const hasSource = !!birth && birth !== "blank";
  const options = choices.shown(hasSource);
  const setOptions = (next: Options) => choices.change(next, hasSource);

  const start = useMutation({
    // It sends what the button says, and not "auto", which may have changed its mind by then.
    mutationFn: (chosen: Birth) =>
      startSession({
        project_id: project.id,
        ...choices.request(),
        name,
        prompt: can.prompt && prompt.trim() ? prompt : undefined,
        worktree: branch?.trim(),
        birth: chosen === "attach" ? "resume" : chosen,
        ...(chosen !== "blank" && { from: source.id, copy: source.picked?.copy }),
      }),
    onSuccess() {
      if (can.prompt) setPrompt("");
      lastProject.set(project.id);
      closeDialog();
    },
  });
  const starting = start.isPending ? start.variables : undefined;

  return (
    <Dialog
      title="New session"
      onClose={closeDialog}
      onSubmit={() => birth && start.mutate(birth)}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <BirthButtons circumstances={circumstances} starting={starting} onStart={start.mutate} />
        </>
      }
    >
      <Field label="Project">
        <Select
          value={project.id}
          onChange={(event) => {
            onProject(event.target.value);
            choices.reset();
          }}
        >
          <ProjectOptions projects={projectTree(projects).flatMap((each) => [each.project, ...each.worktrees])} />
        </Select>
      </Field>
      {personas.length > 0 && (
        <Field label="Persona">
          <PersonaSelect
            personas={personas}
            unset={hasSource ? "As its source" : `Default (${usual ?? "none"})`}
            mayInherit
            value={persona}
            onChange={(name, picked) => choices.choosePersona(name, picked)}
          />
        </Field>
      )}
      <AgentChoice project={project} options={options} onChange={setOptions} />
      {can.prompt && (
        <Field label="First prompt">
          <Textarea
            data-autofocus={phone ? undefined : true}
            rows={3}
            placeholder="Optional. What should it work on?"
            value={prompt}
            onChange={(event) => setPrompt(event.target.value)}
          />
        </Field>
      )}
      <WorktreeFields branch={branch} onChange={setBranch} />
      <details className="more-options">
        <summary className="row">
          <ChevronRight />
          More options
        </summary>
        <div className="stack">
          <div className="fields">
            <Field label="Name">
              <Input
                placeholder="Automatic"
                maxLength={200}
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            </Field>
            <SourceField source={source} />
          </div>
          <OptionFields node={project.node} options={options} onChange={setOptions} hasSource={hasSource} />
        </div>
      </details>
      {can.history && <BirthPreview birth={birth} source={source} />}
      {source.busySession && <BusyNotice session={source.busySession} />}
      <ErrorNotice error={start.error ?? source.error} />
    </Dialog>
  );
}

/** `branch` is unset while no worktree is wanted. */
function WorktreeFields({ branch, onChange }: { branch?: string; onChange: (branch?: string) => void }) {
  return (
    <>
      <Checkbox
        label="On a new branch, in its own git worktree"
        checked={branch !== undefined}
        onChange={(event) => onChange(event.target.checked ? "" : undefined)}
      />
      {branch !== undefined && (
        <Field label="Branch">
          <Input
            className="mono"
            required
            autoFocus
            placeholder="fix/login"
            value={branch}
            onChange={(event) => onChange(event.target.value)}
          />
        </Field>
      )}
    </>
  );
}
