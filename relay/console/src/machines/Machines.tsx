import { useQuery } from "@tanstack/react-query";
import { Monitor, Plus, Server } from "lucide-react";
import { useState } from "react";
import { useRights } from "../api/auth";
import { api } from "../api/client";
import { nodesQuery, refetch, useSessions } from "../api/queries";
import type { RelayNode } from "../api/types";
import { joinFacts, plural, sentence } from "../lib/format";
import { agentNamed } from "../ui/agents";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { Loaded, Prose } from "../ui/states";
import { AddMachineDialog } from "./AddMachineDialog";

/** No event tells of a round trip or a load. */
const POLL_MS = 2000;

export function RemoveMachine({ node: { name, up } }: { node: RelayNode }) {
  async function remove() {
    await api.DELETE("/api/nodes/{name}", { params: { path: { name } } });
    await refetch();
  }
  return (
    <ConfirmButton verb="Remove" name={name} run={remove}>
      It loses its access at once, and its sessions are parked. Its projects and its history stay.
      {!up && " It cannot be told now, so its agents may go on running there."}
    </ConfirmButton>
  );
}

/** A server that is away is down. Of a machine, the server knows only that it cannot be reached. */
export function UpBadge({ node: { up, machine } }: { node: RelayNode }) {
  if (up) return <Badge tone="success">Up</Badge>;
  return <Badge tone="danger">{machine ? "Unreachable" : "Down"}</Badge>;
}

function describeLink({ machine }: RelayNode): string {
  if (!machine) return "Server";
  return machine.ssh ? `ssh ${machine.ssh}` : "Joined";
}

function Row({ node }: { node: RelayNode }) {
  const { name, up, version, machine } = node;
  const { admin } = useRights();
  const running = useSessions().data?.filter((s) => s.node === name && s.process === "live").length ?? 0;
  const Icon = machine ? Monitor : Server;

  return (
    <li aria-label={name}>
      <Icon className="muted" />
      <div className="grow">
        <h3 className="truncate">{name}</h3>
        <div className="faint wrap">
          {joinFacts([describeLink(node), machine?.platform, version && `version ${version}`])}
        </div>
        <div className="faint wrap">
          {joinFacts([
            `${plural(running, "session")} running`,
            up && machine && `round trip ${Math.round(machine.roundTripMs)} ms`,
            up && machine && `load ${machine.load.toFixed(1)} on ${plural(machine.cpus, "core")}`,
            machine?.agents.map((agent) => agentNamed(agent).title).join(", "),
          ])}
        </div>
        {!up && machine?.problem && (
          <div className="wrap">
            <Prose text={sentence(machine.problem)} />
          </div>
        )}
      </div>
      <UpBadge node={node} />
      {admin && machine && <RemoveMachine node={node} />}
    </li>
  );
}

export function Machines() {
  const { admin } = useRights();
  const nodes = useQuery({ ...nodesQuery, refetchInterval: POLL_MS });
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Machines"
      hint="Where sessions run. A machine needs no database and no open port, and its agents outlast a lost link."
      actions={
        admin && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add a machine
          </Button>
        )
      }
    >
      <Loaded query={nodes}>
        {(all) => (
          <ul className="card list">
            {all.map((node) => (
              <Row key={node.name} node={node} />
            ))}
          </ul>
        )}
      </Loaded>
      {adding && <AddMachineDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
