import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { join } from "shlex";
import { useAgentsOf } from "../api/agents";
import { api } from "../api/client";
import { refetch } from "../api/queries";
import { OptionFields } from "../sessions/OptionFields";
import { requestOf, type Options } from "../sessions/options";
import { ToolFields } from "../sessions/ToolFields";
import { useAgent } from "../ui/agents";
import { Checkbox, Field, Input, Select, Textarea } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { personasQuery, type Persona } from "./queries";
import { SecretField, type Secrets } from "./SecretField";
import { parseServers, parseVariables, removals } from "./secrets";

const noSecrets: Secrets = { text: "", removed: [] };

function optionsOf(persona: Partial<Persona> = {}): Options {
  const { agent = "", surface = "terminal", account = "", model = "", permissionMode = "", args = [] } = persona;
  const { commanderTools = "", historyScope = "" } = persona;
  return { agent, surface, account, model, permissionMode, args: join(args), commanderTools, historyScope };
}

/** A persona as it is typed into the form. */
interface Typed {
  name: string;
  options: Options;
  instructions: string;
  variables: Secrets;
  servers: Secrets;
}

/** Changes the saved persona, or without one makes a new one. */
async function savePersona({ name, options, instructions, variables, servers }: Typed, saved?: Persona) {
  const {
    agent,
    account = "",
    model = "",
    permissionMode = "",
    args,
    commanderTools,
    historyScope,
  } = requestOf(options);
  const fields = { agent, account, model, permissionMode, args, instructions, commanderTools, historyScope };
  const env = parseVariables(variables.text);
  const mcpServers = parseServers(servers.text);
  // Only a chat is a choice. Otherwise the surface is left to the project.
  const surface = options.surface === "chat" ? "chat" : undefined;
  if (!saved) return api.POST("/api/personas", { body: { name, ...fields, surface, env, mcpServers } });

  const isSurfaceChanged = options.surface !== optionsOf(saved).surface;
  return api.PATCH("/api/personas/{name}", {
    params: { path: { name } },
    body: {
      ...fields,
      commanderTools: options.commanderTools,
      historyScope: options.historyScope,
      surface: isSurfaceChanged ? (surface ?? "") : undefined,
      env: { ...removals(variables.removed), ...env },
      mcpServers: { ...removals(servers.removed), ...mcpServers },
    },
  });
}

/** Edits a persona, or without one makes a new one. */
export function PersonaDialog({ persona, onClose }: { persona?: Persona; onClose: () => void }) {
  const { agents } = useAgentsOf();
  const [name, setName] = useState(persona?.name ?? "");
  const [options, setOptions] = useState(optionsOf(persona));
  const [instructions, setInstructions] = useState(persona?.instructions ?? "");
  const [variables, setVariables] = useState(noSecrets);
  const [servers, setServers] = useState(noSecrets);
  const hasChat = useAgent(options.agent).surfaces.includes("chat");

  const save = useMutation({
    mutationFn: () => savePersona({ name, options, instructions, variables, servers }, persona),
    async onSuccess() {
      await refetch(personasQuery);
      onClose();
    },
  });

  return (
    <FormDialog
      title={persona ? `Persona ${persona.name}` : "New persona"}
      onClose={onClose}
      onSubmit={() => save.mutate()}
      verb="Save"
      action={save}
    >
      <div className="fields">
        {!persona && (
          <Field label="Name">
            <Input
              data-autofocus
              required
              maxLength={40}
              placeholder="reviewer"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
        )}
        <Field label="Agent">
          <Select value={options.agent} onChange={(event) => setOptions(optionsOf({ agent: event.target.value }))}>
            <option value="">Whichever the session has</option>
            {agents.map((agent) => (
              <option key={agent.name} value={agent.name}>
                {agent.title}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      {hasChat && (
        <Checkbox
          label="Open as a chat"
          checked={options.surface === "chat"}
          onChange={(event) => setOptions({ ...options, surface: event.target.checked ? "chat" : "terminal" })}
        />
      )}
      {options.agent ? (
        <OptionFields options={options} onChange={setOptions} />
      ) : (
        <ToolFields options={options} onChange={setOptions} unset="Default" />
      )}
      <Field label="Instructions" hint="They are added to the agent’s own.">
        <Textarea rows={4} value={instructions} onChange={(event) => setInstructions(event.target.value)} />
      </Field>
      <SecretField
        label="Variables"
        hint="One to a line. A value is never shown again, but can be replaced."
        placeholder="NAME=value"
        saved={persona?.env ?? []}
        value={variables}
        onChange={setVariables}
      />
      <SecretField
        label="MCP servers"
        hint="Each has command, args and env, or url and headers. Only its name is shown again."
        placeholder='{"docs": {"command": "docs-server"}}'
        saved={persona?.mcpServers ?? []}
        value={servers}
        onChange={setServers}
      />
    </FormDialog>
  );
}
