import { ChevronRight, MessageSquare, SquareTerminal } from "lucide-react";
import { useAgentsOf, usePromptableAgents, type AgentList } from "../api/agents";
import type { Project } from "../api/types";
import { sentence } from "../lib/format";
import { usePersonas } from "../personas/queries";
import { agentNamed } from "../ui/agents";
import { Segmented } from "../ui/Field";
import { ErrorNotice, Notice, Prose } from "../ui/states";
import type { OptionProps } from "./OptionFields";
import { optionsOf } from "./options";
import "./sessions.css";

const surfaces = [
  { value: "terminal", label: "Terminal", icon: SquareTerminal },
  { value: "chat", label: "Chat", icon: MessageSquare },
] as const;

/** The agents that are installed on the project's node, and how to get the rest. */
export function AgentChoice({ project, options, onChange }: OptionProps & { project: Project }) {
  const personas = usePersonas();
  const list = useAgentsOf(project.node);
  const installed = list.agents.filter((agent) => agent.installed).map((agent) => agent.name);
  // A project's default stays in view although it has been uninstalled.
  const offered = [...new Set([...installed, options.agent])]
    .filter(Boolean)
    .map((name) => agentNamed(name, list.agents))
    .map(({ name, title, icon }) => ({ value: name, label: title, icon }));
  const hasChat = (name: string) => agentNamed(name, list.agents).surfaces.includes("chat");

  function choose(name: string) {
    const usual = optionsOf(project, personas, name);
    const staysInChat = options.surface === "chat" && hasChat(name);
    onChange(staysInChat ? { ...usual, surface: "chat" } : usual);
  }

  return (
    <div className="agent-choice">
      <Segmented label="Agent" options={offered} value={options.agent} onChange={choose} />
      {hasChat(options.agent) && (
        <Segmented
          label="Open as"
          options={surfaces}
          value={options.surface}
          onChange={(surface) => onChange({ ...options, surface })}
        />
      )}
      <NotInstalled list={list} node={project.node} />
      {list.problems.map((problem) => (
        <ErrorNotice key={problem} error={`an agent is left out: ${problem}`} />
      ))}
    </div>
  );
}

function NotInstalled({ list, node }: { list: AgentList; node: string }) {
  const missing = list.agents.filter((agent) => !agent.installed);
  if (missing.length === 0) return null;
  return (
    <details className="more-options">
      <summary className="row">
        <ChevronRight />
        Not installed on {node}: {missing.map((agent) => agent.title).join(", ")}
      </summary>
      <ul className="faint wrap">
        {missing.map(({ name, title, install }) => (
          <li key={name}>
            <strong>{title}:</strong> <Prose text={sentence(install)} />
          </li>
        ))}
      </ul>
    </details>
  );
}

/** For a form that needs an agent: says that the machine has none, and how to get one. */
export function NoAgentNotice({ node }: { node: string }) {
  const list = useAgentsOf(node);
  const promptable = usePromptableAgents(node);
  const hasAnswered = list.agents.length > 0;
  if (!hasAnswered || promptable.length > 0) return null;
  return (
    <div className="agent-choice">
      <Notice tone="warning">No agent is installed on {node}. Install one there, and open this form again.</Notice>
      <NotInstalled list={list} node={node} />
    </div>
  );
}
