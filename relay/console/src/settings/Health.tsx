import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, TriangleAlert, Unlink } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { useSessions } from "../api/queries";
import { useHistoryFolders } from "../history/folders";
import { formatAgo, formatNumber, plural } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Figures } from "../ui/Figures";
import { Section } from "../ui/Page";
import { ErrorNotice, Loaded, Notice } from "../ui/states";
import { Nodes } from "./Nodes";
import { describePolicy, PolicyButton } from "./PolicyDialog";
import { useFloods } from "./queries";

function Floods() {
  const { admin } = useRights();
  const folders = useHistoryFolders().data;
  return (
    <Section
      title="Flood alerts"
      hint="A script that starts an agent in a loop can bury your own conversations. A scan policy hides the flood."
    >
      <Loaded query={useFloods()}>
        {({ alerts, threshold, windowHours }) => (
          <ul className="card list">
            {alerts.length === 0 && (
              <li className="muted">
                <CircleCheck color="var(--success)" />
                No folder is over {plural(threshold, "conversation")} in {plural(windowHours, "hour")}.
              </li>
            )}
            {alerts.map(({ dir, cwd, recent, total, at, limited }) => {
              const policy = describePolicy(folders?.find((p) => p.dir === dir) ?? {});
              return (
                <li key={dir}>
                  {limited ? <CircleCheck color="var(--success)" /> : <TriangleAlert color="var(--warning)" />}
                  <div className="grow">
                    <Link className="quiet-link wrap" href={`/history?project=${encodeURIComponent(dir)}`}>
                      {cwd || dir}
                    </Link>
                    <div className="faint">
                      {plural(recent, "conversation")} in {plural(windowHours, "hour")} · {formatNumber(total)} in all ·
                      the latest {formatAgo(at)}
                    </div>
                  </div>
                  {policy && <Badge>{policy}</Badge>}
                  {admin && <PolicyButton dir={dir} />}
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Kinds() {
  const stats = useQuery({
    queryKey: ["conversations", "stats"],
    queryFn: () => body(api.GET("/api/transcripts/stats")),
  });
  return (
    <Section
      title="Transcript kinds"
      hint="Every transcript of every account. One that is not recognised is still kept."
    >
      <Loaded query={stats}>
        {({ kinds, orphans, parents, fanOut, unknownPct, unknownThreshold, alert }) => (
          <>
            {alert && (
              <Notice tone="warning" icon={TriangleAlert}>
                Over {unknownThreshold}% of the files are not recognised. An agent may have changed its format: look for
                a newer Commander.
              </Notice>
            )}
            <Figures
              figures={[
                ["Conversations", kinds.primary, `${formatNumber(parents)} with subagents`],
                ["Subagents", kinds.subagent, `${formatNumber(orphans)} without a parent`],
                ["Subagents per parent", fanOut.median, `median; 90% have up to ${fanOut.p90}, most ${fanOut.max}`],
                ["Not recognised", kinds.unknown, `${Number(unknownPct.toFixed(1))}% of all files`],
              ]}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Reconcile() {
  const sessions = useSessions().data;
  const reconcile = useMutation({
    mutationFn: (dryRun: boolean) =>
      body(api.POST("/api/admin/reconcile-transcript-links", { params: { query: { dryRun } } })),
  });
  const { data, isPending, error, mutate } = reconcile;
  const count = data?.cleared.length ?? 0;
  const clear = (
    <Button variant="danger" icon={Unlink} onClick={() => mutate(false)}>
      Reset {plural(count, "session")}
    </Button>
  );
  return (
    <Section
      title="Lost conversations"
      hint="Finds sessions whose conversation is neither on a disk nor in History. Looking changes nothing."
      actions={
        <Button busy={isPending} onClick={() => mutate(true)}>
          Look for them
        </Button>
      }
    >
      <ErrorNotice error={error} />
      {data &&
        (data.dryRun && count > 0 ? (
          <Notice tone="warning" icon={TriangleAlert} actions={clear}>
            These sessions’ conversations are lost. A session that is reset starts blank.
          </Notice>
        ) : (
          <Notice tone="success" icon={CircleCheck}>
            {data.dryRun ? "No session has lost its conversation." : `Reset ${plural(count, "session")}.`}
          </Notice>
        ))}
      {count > 0 && (
        <ul className="card list">
          {data?.cleared.map((id) => {
            const session = sessions?.find((s) => s.id === id);
            return (
              <li key={id}>
                <span className="grow truncate">{session?.name ?? id}</span>
                <span className="faint mono truncate">{session?.claude_session_id}</span>
              </li>
            );
          })}
        </ul>
      )}
    </Section>
  );
}

export function Health() {
  const { admin } = useRights();
  return (
    <>
      <Nodes />
      <Floods />
      <Kinds />
      {admin && <Reconcile />}
    </>
  );
}
