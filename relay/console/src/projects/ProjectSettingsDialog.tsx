import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useAgentsOf } from "../api/agents";
import { useNodes } from "../api/queries";
import type { Project } from "../api/types";
import { closeDialog, dialog } from "../app/dialogs";
import { plural } from "../lib/format";
import { PersonaSelect } from "../personas/PersonaSelect";
import { usePersonas, type Persona } from "../personas/queries";
import { AgentChoice } from "../sessions/AgentChoice";
import { OptionFields } from "../sessions/OptionFields";
import { optionsOf, requestOf, type Options } from "../sessions/options";
import { Button } from "../ui/Button";
import { Checkbox, Field, Input, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { editProject, mutingRepository } from "./actions";

export function ProjectSettingsDialog({ project }: { project: Project }) {
  const nodes = useNodes().data ?? [];
  const usualAgent = useAgentsOf(project.node).default;
  const [name, setName] = useState(project.name);
  const [path, setPath] = useState(project.path);
  const [node, setNode] = useState(project.node);
  const [muted, setMuted] = useState(project.muted);
  const [autoCarryOn, setAutoCarryOn] = useState(project.autoCarryOn ?? 0);
  const repository = mutingRepository(project);
  const [blank, setBlank] = useState(project.defaults.birth === "blank");
  const [edited, setOptions] = useState<Options>();
  const personas = usePersonas();
  const [persona, setPersona] = useState(project.defaults.persona ?? "");
  const personaAgent = personas.find((each) => each.name === persona)?.agent;
  const options = edited ?? optionsOf(project, personas, project.defaults.agent ?? personaAgent ?? usualAgent);

  function choosePersona(chosen: string, { agent = options.agent, surface }: Partial<Persona> = {}) {
    const kept = agent === options.agent ? options : optionsOf(project, personas, agent);
    setPersona(chosen);
    setOptions({ ...kept, surface: surface ?? kept.surface });
  }

  function chooseAgent(next: Options) {
    if (personaAgent && personaAgent !== next.agent) setPersona("");
    setOptions(next);
  }

  const save = useMutation({
    mutationFn() {
      const moved = path !== project.path || node !== project.node; // only a move needs the node to be up
      return editProject(project.id, {
        name,
        muted,
        autoCarryOn,
        ...(moved && { path, node }),
        defaults: { ...requestOf(options), persona: persona || undefined, birth: blank ? "blank" : "auto" },
      });
    },
    onSuccess: closeDialog,
  });

  const remove = (
    <Button variant="ghost" className="dialog-aside" onClick={() => dialog.set({ kind: "removeProject", project })}>
      Remove…
    </Button>
  );
  return (
    <FormDialog
      title="Project settings"
      onClose={closeDialog}
      onSubmit={() => save.mutate()}
      verb="Save"
      aside={remove}
      action={save}
    >
      <div className="fields">
        <Field label="Name">
          <Input
            data-autofocus
            required
            maxLength={200}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        {nodes.length > 1 && (
          <Field label="Machine">
            <Select value={node} onChange={(event) => setNode(event.target.value)}>
              {nodes.map((n) => (
                <option key={n.name}>{n.name}</option>
              ))}
            </Select>
          </Field>
        )}
      </div>
      <Field label="Folder">
        <Input required className="mono" value={path} onChange={(event) => setPath(event.target.value)} />
      </Field>
      <Checkbox
        label={repository ? `Alerts are muted through ${repository.name}` : "Mute this project’s alerts"}
        checked={muted || !!repository}
        disabled={!!repository}
        onChange={(event) => setMuted(event.target.checked)}
      />
      <Field label="After a usage limit or an overload">
        <Select value={autoCarryOn} onChange={(event) => setAutoCarryOn(Number(event.target.value))}>
          <option value={0}>{project.parent ? "Do as the repository does" : "Wait for me"}</option>
          {[1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((tries) => (
            <option key={tries} value={tries}>
              Carry on unasked, up to {plural(tries, "time")} in a row
            </option>
          ))}
        </Select>
      </Field>
      <h3 className="dialog-section">Defaults for new sessions</h3>
      {personas.length > 0 && (
        <Field label="Persona" hint={persona && "It fills in what is left empty below."}>
          <PersonaSelect personas={personas} unset="None" value={persona} onChange={choosePersona} />
        </Field>
      )}
      <AgentChoice project={project} options={options} onChange={chooseAgent} />
      <OptionFields node={project.node} options={options} onChange={setOptions} />
      <Checkbox
        label="Start blank, and fork or resume only when asked"
        checked={blank}
        onChange={(event) => setBlank(event.target.checked)}
      />
    </FormDialog>
  );
}
