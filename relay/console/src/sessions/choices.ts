import { useState } from "react";
import { join } from "shlex";
import { useAgentsOf, type AgentList } from "../api/agents";
import type { Project, Session } from "../api/types";
import { usePersonas, type Persona } from "../personas/queries";
import { optionsOf, requestOf, type Options } from "./options";
import { noTools } from "./ToolFields";

const typedFields = ["account", "model", "permissionMode", "args", "commanderTools", "historyScope"] as const;
type Typed = Partial<Pick<Options, (typeof typedFields)[number]>>;
type Kind = Pick<Options, "agent" | "surface">;

const nothing = { account: "", model: "", permissionMode: "", args: "", ...noTools };

/** A new session is of the same kind as the agent that the user is looking at, else of the project's. */
function usualKind(project: Project, { agents }: AgentList, personas: Persona[], watched?: Session): Kind {
  const installed = agents.filter((agent) => agent.installed).map((agent) => agent.name);
  const isFollowed = watched?.project_id === project.id && watched.agent !== "shell";
  const usual = optionsOf(project, personas);
  const wishes = isFollowed ? [watched, usual] : [usual];
  const { agent, surface } =
    wishes.find((wish) => installed.includes(wish.agent)) ?? optionsOf(project, personas, installed[0]);
  return { agent, surface };
}

/** The fields that a persona fills in. */
function filledBy(persona: Partial<Persona> = {}): Typed {
  const { account, model, permissionMode, args, commanderTools, historyScope } = persona;
  const fields = Object.entries({
    account,
    model,
    permissionMode,
    args: args && join(args),
    commanderTools,
    historyScope,
  });
  return Object.fromEntries(fields.filter(([, value]) => value));
}

/**
 * The options of a new session. Only what the user has typed is sent, since a fork or resume takes the rest from its
 * source, and a blank session from the project.
 */
export function useChoices(project: Project, watched?: Session) {
  const agents = useAgentsOf(project.node);
  const personas = usePersonas();
  const [persona, setPersona] = useState("");
  const chosenPersona = personas.find(({ name }) => name === persona);
  const [chosen, setKind] = useState<Kind>();
  const kind = chosen ?? usualKind(project, agents, personas, watched);
  const [typed, setTyped] = useState<Typed>({});
  const shown = (hasSource: boolean): Options => ({
    ...(hasSource ? nothing : optionsOf(project, personas, kind.agent)),
    ...filledBy(chosenPersona),
    ...kind,
    ...typed,
  });

  return {
    agent: kind.agent,
    account: typed.account,
    personas,
    persona,
    shown,
    choosePersona(name: string, { agent = kind.agent, surface }: Partial<Persona> = {}) {
      const usual = agent === kind.agent ? kind : optionsOf(project, personas, agent);
      setPersona(name);
      setKind({ agent, surface: surface ?? usual.surface });
      setTyped({});
    },
    change(next: Options, hasSource: boolean) {
      const before = shown(hasSource);
      const edits = typedFields.filter((field) => next[field] !== before[field]).map((field) => [field, next[field]]);
      setTyped(next.agent === kind.agent ? { ...typed, ...(Object.fromEntries(edits) as Typed) } : {});
      setKind({ agent: next.agent, surface: next.surface });
      if (chosenPersona?.agent && chosenPersona.agent !== next.agent) setPersona("");
    },
    reset() {
      setKind(undefined);
      setPersona("");
      setTyped({});
    },
    request() {
      const { args, ...rest } = requestOf({ ...nothing, ...kind, ...typed });
      return { ...rest, args: typed.args === undefined ? undefined : args, persona: persona || undefined };
    },
  };
}
