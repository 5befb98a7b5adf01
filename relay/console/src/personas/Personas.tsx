import { useQuery } from "@tanstack/react-query";
import { Plus, UserRound } from "lucide-react";
import { useState } from "react";
import { useRights } from "../api/auth";
import { api } from "../api/client";
import { refetch } from "../api/queries";
import { joinFacts } from "../lib/format";
import { hasTools } from "../sessions/ToolFields";
import { agentNamed } from "../ui/agents";
import { Button } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { PersonaDialog } from "./PersonaDialog";
import { personasQuery, type Persona } from "./queries";

async function remove(name: string) {
  await api.DELETE("/api/personas/{name}", { params: { path: { name } } });
  await refetch(personasQuery);
}

const describe = ({ agent, model, permissionMode, instructions, env, mcpServers, commanderTools }: Persona) =>
  joinFacts([
    agent ? agentNamed(agent).title : "Any agent",
    model,
    permissionMode,
    instructions && "instructions",
    hasTools({ commanderTools }) && `tools for ${String(commanderTools)}`,
    env.join(", "),
    mcpServers.length > 0 && `MCP: ${mcpServers.join(", ")}`,
  ]);

export function Personas() {
  const { admin } = useRights();
  const query = useQuery(personasQuery);
  const [editing, setEditing] = useState<{ persona?: Persona }>();
  return (
    <Section
      title="Personas"
      hint="Named ways to run an agent. Choose one for a session, an attempt or a project."
      actions={
        admin && (
          <Button icon={Plus} onClick={() => setEditing({})}>
            New persona
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(personas) => (
          <ul className="card list">
            {personas.length === 0 && <li className="muted">There is no persona yet.</li>}
            {personas.map((persona) => (
              <li key={persona.name}>
                <UserRound className="muted" />
                <div className="grow">
                  <div className="truncate">{persona.name}</div>
                  <div className="faint wrap">{describe(persona)}</div>
                </div>
                {admin && (
                  <>
                    <Button aria-label={`Edit ${persona.name}`} onClick={() => setEditing({ persona })}>
                      Edit
                    </Button>
                    <ConfirmButton verb="Delete" name={persona.name} run={() => remove(persona.name)}>
                      Its secrets go with it. Its sessions keep running, but cannot start again without it.
                    </ConfirmButton>
                  </>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {editing && <PersonaDialog persona={editing.persona} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}
