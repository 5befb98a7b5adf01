import { join, split } from "shlex";
import { knownAgents } from "../api/agents";
import type { Agent, Project } from "../api/types";
import type { Persona } from "../personas/queries";
import type { Tools } from "./ToolFields";

/** What a session runs, as it is typed into a form. */
export interface Options extends Tools {
  agent: Agent;
  surface: "terminal" | "chat";
  account: string;
  model: string;
  permissionMode: string;
  args: string;
}

/** A project's defaults belong to its own agent; another agent starts with none. */
export function optionsOf({ defaults }: Project, personas: Persona[], wanted?: Agent): Options {
  const persona = personas.find(({ name }) => name === defaults.persona);
  const usual = defaults.agent ?? persona?.agent ?? knownAgents.get().default;
  const agent = wanted ?? usual;
  const {
    surface = "terminal",
    account = "",
    model = "",
    permissionMode = "",
    args = [],
    commanderTools = "",
    historyScope = "",
  } = agent === usual ? { surface: persona?.surface, ...defaults } : {};
  return { agent, surface, account, model, permissionMode, args: join(args), commanderTools, historyScope };
}

/** The options as the API takes them. */
export function requestOf(options: Options) {
  const { agent, surface, account, model, permissionMode, args, commanderTools, historyScope } = options;
  let words: string[];
  try {
    words = split(args);
  } catch {
    throw new Error("the extra arguments have a quote that is not closed, or end in a backslash");
  }
  return {
    agent,
    surface,
    account: account || undefined,
    model: model.trim() || undefined,
    permissionMode: permissionMode.trim() || undefined,
    args: words,
    commanderTools: commanderTools || undefined,
    historyScope: historyScope || undefined,
  };
}

/** The name of the persona that a project gives a new session of an agent, if any. */
export const usualPersona = (project: Project, personas: Persona[], agent: Agent) =>
  agent === optionsOf(project, personas).agent ? project.defaults.persona : undefined;
