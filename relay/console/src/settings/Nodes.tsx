import { useMutation } from "@tanstack/react-query";
import { RefreshCw, Server } from "lucide-react";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { refetch } from "../api/queries";
import type { RelayNode, Schemas } from "../api/types";
import { formatAgo, formatNumber, joinFacts, plural, sentence } from "../lib/format";
import { RemoveMachine, UpBadge } from "../machines/Machines";
import { useAgent } from "../ui/agents";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { ErrorNotice, Loaded } from "../ui/states";
import { toast } from "../ui/toast";
import { Checkup } from "./Checkup";
import { isIndexing, useWatchedNodes } from "./queries";

const statuses: Record<Schemas["Root"]["status"], [Tone, string]> = {
  ok: ["success", "Watched"],
  unscanned: ["neutral", "Not scanned yet"],
  absent: ["neutral", "Not in use"],
  missing: ["warning", "Missing"],
  unreadable: ["danger", "Unreadable"],
};

function Root({ root: { agent, name, path, status, error, scannedAt }, up }: { root: Schemas["Root"]; up: boolean }) {
  const { icon: Icon, title } = useAgent(agent);
  const [tone, label] = statuses[status];
  return (
    <li>
      <Icon className="muted" />
      <div className="grow">
        <div>
          {title} <span className="faint">account “{name}”</span>
        </div>
        <div className="faint wrap">
          <span className="mono">{path}</span>
          {scannedAt && ` · scanned ${formatAgo(scannedAt)}`}
        </div>
        {error && <div className="faint wrap">{sentence(error)}</div>}
      </div>
      {up && <Badge tone={tone}>{label}</Badge>}
    </li>
  );
}

function Node({ node }: { node: RelayNode }) {
  const { admin, control } = useRights();
  const { name, url, up, version, heartbeatAt, machine, roots } = node;
  const { done, total } = node.indexing;
  async function forget() {
    await api.DELETE("/api/nodes/{name}", { params: { path: { name } } });
    await refetch();
  }
  async function shutDown() {
    const { parked } = await body(api.POST("/api/nodes/{name}/shutdown", { params: { path: { name } } }));
    toast(`Parked ${plural(parked, "session")}. ${name} is shutting down.`);
  }
  return (
    <ul className="card list" aria-label={`Machine ${name}`}>
      <li>
        <Server className="muted" />
        <div className="grow">
          <h3 className="truncate">{name}</h3>
          <div className="faint wrap">
            {joinFacts([
              machine ? "Machine" : url,
              version && `version ${version}`,
              !up && heartbeatAt && `last seen ${formatAgo(heartbeatAt)}`,
            ])}
          </div>
        </div>
        <UpBadge node={node} />
        {admin && machine && <RemoveMachine node={node} />}
        {up && admin && !machine && (
          <ConfirmButton verb="Shut down" name={name} run={shutDown}>
            Every session there is parked, even in the middle of a turn, and Commander stops on that machine. It can
            only be started again from there.
          </ConfirmButton>
        )}
        {!up && admin && !machine && (
          <ConfirmButton verb="Forget" name={name} run={forget}>
            Forget a machine that will not come back. Its conversations stay in History.
          </ConfirmButton>
        )}
      </li>
      {roots.map((root) => (
        <Root key={`${root.agent} ${root.name}`} root={root} up={up} />
      ))}
      {up && control && <Checkup node={name} />}
      {up && (
        <li className="faint">
          {isIndexing(node) ? (
            <>
              <progress className="grow" aria-label="Indexing" value={done} max={total} />
              Indexed {formatNumber(done)} of {plural(total, "file")}
            </>
          ) : (
            "The index is up to date."
          )}
        </li>
      )}
    </ul>
  );
}

export function Nodes() {
  const { admin } = useRights();
  const rescan = useMutation({
    mutationFn: () => body(api.POST("/api/admin/rescan")),
    onSuccess({ done }) {
      toast(done ? "Scanned" : "Still scanning. It carries on in the background.");
      return refetch();
    },
  });
  return (
    <Section
      title="Machines and accounts"
      hint="Where sessions run, and whose conversations go into History."
      actions={
        admin && (
          <Button icon={RefreshCw} busy={rescan.isPending} onClick={() => rescan.mutate()}>
            Rescan
          </Button>
        )
      }
    >
      <ErrorNotice error={rescan.error} />
      {rescan.data?.failures.map(({ node, detail }) => (
        <ErrorNotice key={node} error={detail} />
      ))}
      <Loaded query={useWatchedNodes()}>{(nodes) => nodes.map((node) => <Node key={node.name} node={node} />)}</Loaded>
    </Section>
  );
}
