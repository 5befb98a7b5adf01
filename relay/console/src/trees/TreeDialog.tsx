import { useMutation, useQuery } from "@tanstack/react-query";
import { CornerDownRight, Square } from "lucide-react";
import { useRights } from "../api/auth";
import { useProjects, useSessions } from "../api/queries";
import type { Schemas } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { formatCost, joinFacts } from "../lib/format";
import { placeOf } from "../projects/tree";
import { AgentIcon, sessionLink } from "../sessions/SessionRow";
import { statusOf } from "../sessions/status";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Loaded } from "../ui/states";
import { stopTree, treeQuery } from "./actions";
import { treeOf } from "./family";
import "./trees.css";

/** Who started whom in a session's tree, and what that has cost. */
export function TreeDialog({ sessionId }: { sessionId: string }) {
  const { control } = useRights();
  const all = useSessions().data ?? [];
  const own = all.find((s) => s.id === sessionId);
  const members = own ? treeOf(own, all) : [];
  const [first] = members;
  const query = useQuery(treeQuery(sessionId, members.length));
  const stop = useMutation({ mutationFn: stopTree });
  const footer = control && first && (
    <Button
      variant="danger"
      icon={Square}
      busy={stop.isPending}
      disabled={!members.some((s) => s.process === "live" || s.carryOnAt)}
      onClick={() => stop.mutate(first)}
    >
      Stop the whole tree
    </Button>
  );
  return (
    <Dialog title={first ? `The tree of “${first.name}”` : "Tree"} onClose={closeDialog} footer={footer}>
      <Loaded query={query}>
        {({ sessions, costUsd, unpricedModels }) => (
          <>
            <ul className="card list">
              {sessions.map((member) => (
                <Member
                  key={member.session.id}
                  {...member}
                  // Events keep the list of sessions newer than the tree.
                  session={members.find((s) => s.id === member.session.id) ?? member.session}
                />
              ))}
            </ul>
            <p>
              The whole tree: <strong>{formatCost(costUsd)}</strong> at API prices.
              {unpricedModels.length > 0 && (
                <span className="faint"> No price is known for {unpricedModels.join(", ")}.</span>
              )}
            </p>
          </>
        )}
      </Loaded>
      <ErrorNotice error={stop.error} />
    </Dialog>
  );
}

function Member({ session, depth, costUsd }: Schemas["TreeSession"]) {
  const projects = useProjects().data;
  const status = statusOf(session);
  const link = sessionLink(session.id);
  return (
    <li>
      {depth > 0 && <CornerDownRight className="faint" style={{ marginLeft: `${(depth - 1) * 1.5}em` }} />}
      <AgentIcon session={session} />
      <div className="grow">
        <a
          className="truncate tree-name"
          href={link.href}
          onClick={(event) => {
            link.onClick(event);
            closeDialog();
          }}
        >
          {session.name}
        </a>
        <div className="faint truncate">
          {joinFacts([placeOf(session.project_id, projects), session.permissionMode])}
        </div>
      </div>
      {session.state === "trashed" ? <Badge>In the trash</Badge> : <Badge tone={status.tone}>{status.label}</Badge>}
      <span className="tree-cost">{formatCost(costUsd)}</span>
    </li>
  );
}
