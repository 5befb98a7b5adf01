import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { usePromptableAgents } from "../api/agents";
import { api, body, byId } from "../api/client";
import { useProjects } from "../api/queries";
import { navigate } from "../lib/address";
import { NO_PERSONA, usePersonas } from "../personas/queries";
import { ProjectOptions } from "../projects/ProjectOptions";
import { NoAgentNotice } from "../sessions/AgentChoice";
import { optionsOf } from "../sessions/options";
import { ChoiceFields, type Choice } from "../tasks/AttemptFields";
import "../tasks/tasks.css";
import { Button } from "../ui/Button";
import { Checkbox, Field, Input, Select, Textarea } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/states";
import { NextTimes } from "./NextTimes";
import { schedulePath, schedulesChanged, type Schedule } from "./queries";
import { cronOf, timingOf, usualTiming } from "./timing";
import { TimingFields } from "./TimingFields";

/** Makes a schedule, or changes the one that it is given. */
export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose: () => void }) {
  const zoneList = useId();
  const projects = useProjects().data ?? [];
  const personas = usePersonas();
  const [prompt, setPrompt] = useState(schedule?.prompt ?? "");
  const [name, setName] = useState(schedule?.name ?? "");
  const [chosenProject, setProject] = useState(schedule?.project_id);
  const [timing, setTiming] = useState(schedule ? timingOf(schedule.cron) : usualTiming);
  const [tz, setZone] = useState(schedule?.tz ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [worktree, setWorktree] = useState(schedule?.worktree ?? false);
  // Until the user chooses, the options stay as they are: for a new schedule, the project's.
  const [chosen, choose] = useState<Choice>();

  const project = projects.find((p) => (chosenProject ? p.id === chosenProject : !p.parent));
  const offered = usePromptableAgents(project?.node).map((agent) => agent.name);
  const personaAgent = personas.find((persona) => persona.name === schedule?.persona)?.agent;
  const saved: Choice = {
    agent: schedule?.agent ?? personaAgent ?? (project ? optionsOf(project, personas).agent : ""),
    model: schedule?.model ?? "",
    permissionMode: schedule?.permissionMode ?? "",
    persona: schedule?.persona,
  };
  const choice = chosen ?? saved;
  const lacksPersona = !!choice.persona && ![NO_PERSONA, ...personas.map((p) => p.name)].includes(choice.persona);
  const cron = cronOf(timing);

  const save = useMutation({
    mutationFn(project_id: string) {
      const options = chosen && { ...chosen, persona: chosen.persona ?? "" };
      const fields = { project_id, prompt, cron, tz, worktree, name: name.trim() || undefined, ...options };
      if (!schedule) return body(api.POST("/api/schedules", { body: fields }));
      const ofOtherAgent = chosen && chosen.agent !== saved.agent && { surface: "" as const, account: "", args: [] };
      return body(api.PATCH("/api/schedules/{id}", { ...byId(schedule.id), body: { ...fields, ...ofOtherAgent } }));
    },
    async onSuccess({ id }) {
      await schedulesChanged();
      onClose();
      if (!schedule) navigate(schedulePath(id));
    },
  });

  return (
    <FormDialog
      title={schedule ? `Edit “${schedule.name}”` : "New schedule"}
      onClose={onClose}
      onSubmit={() => project && save.mutate(project.id)}
      verb="Save"
      action={save}
    >
      <Field label="Prompt">
        <Textarea
          data-autofocus
          required
          rows={3}
          placeholder="What should each run do?"
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
        />
      </Field>
      <div className="fields">
        <Field label="Name">
          <Input
            maxLength={100}
            placeholder="Optional"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        <Field label="Project">
          <Select required value={project?.id ?? ""} onChange={(event) => setProject(event.target.value)}>
            {!project && <option value="">Choose one</option>}
            <ProjectOptions />
          </Select>
        </Field>
      </div>
      <div className="fields">
        <TimingFields timing={timing} onChange={setTiming} />
        <Field label="Time zone">
          <Input required list={zoneList} maxLength={64} value={tz} onChange={(event) => setZone(event.target.value)} />
        </Field>
        <datalist id={zoneList}>
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
        <NextTimes cron={cron} tz={tz} />
      </div>
      {project && <NoAgentNotice node={project.node} />}
      {project && (
        <fieldset className="attempt-fields">
          <legend>Run with</legend>
          <div role="group" aria-label="Options">
            <ChoiceFields project={project} offered={offered} choice={choice} onChange={choose} />
          </div>
        </fieldset>
      )}
      {lacksPersona && (
        <Notice
          tone="warning"
          actions={<Button onClick={() => choose({ ...choice, persona: NO_PERSONA })}>Run without it</Button>}
        >
          There is no persona {choice.persona}.
        </Notice>
      )}
      <Checkbox
        label="Give each run a new worktree"
        checked={worktree}
        onChange={(event) => setWorktree(event.target.checked)}
      />
      <p className="faint">The schedule runs for as long as this browser stays signed in, even while it is closed.</p>
    </FormDialog>
  );
}
