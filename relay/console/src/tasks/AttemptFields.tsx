import { Plus, X } from "lucide-react";
import { useId } from "react";
import { useNodes } from "../api/queries";
import type { Project } from "../api/types";
import { peersOf } from "../machines/peers";
import { PersonaSelect } from "../personas/PersonaSelect";
import { usePersonas, type Persona } from "../personas/queries";
import { optionsOf, usualPersona } from "../sessions/options";
import { agentNamed, useAgent } from "../ui/agents";
import { Button, IconButton } from "../ui/Button";
import { Input, Select } from "../ui/Field";

const MOST_ATTEMPTS = 10;

/** What is left empty is taken from the project. */
export interface Choice {
  agent: string;
  model: string;
  permissionMode: string;
  persona?: string;
  /** Another machine than the project's. */
  node?: string;
}

export const choiceOf = (agent: string): Choice => ({ agent, model: "", permissionMode: "" });

interface Props {
  project: Project;
  /** The names of the agents that can attempt a task there. */
  offered: string[];
  attempts: Choice[];
  onChange: (attempts: Choice[]) => void;
}

export function AttemptFields({ project, offered, attempts, onChange }: Props) {
  const unused = offered.find((agent) => !attempts.some((attempt) => attempt.agent === agent));
  const peers = peersOf(project.node, useNodes().data);
  return (
    <fieldset className="attempt-fields">
      <legend>Attempts</legend>
      {attempts.map((attempt, i) => (
        <div key={i} role="group" aria-label={`Attempt ${i + 1}`}>
          {peers.length > 0 && (
            <Select
              aria-label="Machine"
              className="attempt-machine"
              value={attempt.node ?? ""}
              onChange={(event) => onChange(attempts.with(i, { ...attempt, node: event.target.value || undefined }))}
            >
              <option value="">On {project.node}</option>
              {peers.map(({ name, up }) => (
                <option key={name} value={name} disabled={!up}>
                  On {name}
                </option>
              ))}
            </Select>
          )}
          <ChoiceFields
            project={project}
            offered={offered}
            choice={attempt}
            onChange={(choice) => onChange(attempts.with(i, { ...choice, node: attempt.node }))}
          />
          <IconButton
            icon={X}
            label="Remove this attempt"
            disabled={attempts.length === 1}
            onClick={() => onChange(attempts.toSpliced(i, 1))}
          />
        </div>
      ))}
      <Button
        variant="ghost"
        icon={Plus}
        disabled={attempts.length === MOST_ATTEMPTS}
        onClick={() => onChange([...attempts, choiceOf(unused ?? attempts.at(-1)?.agent ?? "")])}
      >
        Add an attempt
      </Button>
    </fieldset>
  );
}

interface ChoiceProps extends Pick<Props, "project" | "offered"> {
  choice: Choice;
  onChange: (choice: Choice) => void;
}

export function ChoiceFields({ project, offered, choice, onChange }: ChoiceProps) {
  const id = useId();
  const { models, modes } = useAgent(choice.agent);
  const personas = usePersonas();
  const able = personas.filter(({ agent }) => !agent || offered.includes(agent));
  const persona = personas.find(({ name }) => name === choice.persona);
  const usual = { ...optionsOf(project, personas, choice.agent), ...persona };
  const choosePersona = (name: string, { agent = choice.agent }: Partial<Persona> = {}) =>
    onChange({ ...choiceOf(agent), persona: name || undefined });
  const bind = (key: "model" | "permissionMode") => ({
    list: id + key,
    disabled: modes.length === 0, // such an agent takes no model either
    value: choice[key],
    onChange: (event: { target: { value: string } }) => onChange({ ...choice, [key]: event.target.value }),
  });
  return (
    <>
      {able.length > 0 && (
        <PersonaSelect
          aria-label="Persona"
          className="attempt-persona"
          personas={able}
          unset={`Default persona (${usualPersona(project, personas, choice.agent) ?? "none"})`}
          mayInherit
          value={choice.persona ?? ""}
          onChange={choosePersona}
        />
      )}
      <Select aria-label="Agent" value={choice.agent} onChange={(event) => onChange(choiceOf(event.target.value))}>
        {[...new Set([...offered, choice.agent])].map((name) => (
          <option key={name} value={name}>
            {agentNamed(name).title}
          </option>
        ))}
      </Select>
      <Input aria-label="Model" placeholder={usual.model || "Model"} maxLength={200} {...bind("model")} />
      <Input
        aria-label="Permission mode"
        placeholder={usual.permissionMode || "Permission mode"}
        maxLength={100}
        {...bind("permissionMode")}
      />
      {Object.entries({ model: models, permissionMode: modes }).map(([key, values]) => (
        <datalist key={key} id={id + key}>
          {values.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      ))}
    </>
  );
}
