import { useQuery } from "@tanstack/react-query";
import { useRights } from "../api/auth";
import { useProjects } from "../api/queries";
import { formatAgo } from "../lib/format";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { TrashRow } from "../ui/TrashRow";
import { discardsQuery, undoDiscard, type Discard } from "./queries";

export function DiscardedWorktrees() {
  const { admin } = useRights();
  const projects = useProjects().data;
  const discards = useQuery({ ...discardsQuery, refetchOnMount: "always" });
  const repositoryOf = ({ parent, node }: Discard) => projects?.find(({ id }) => id === parent)?.name ?? node;
  return (
    <Section title="Discarded worktrees" hint="The work of each is kept in its repository, under refs/commander.">
      <Loaded query={discards}>
        {(list) => (
          <ul className="card list">
            {list.length === 0 && <li className="muted">No worktree has been discarded.</li>}
            {list.map((discard) => (
              <TrashRow
                key={discard.project_id}
                name={discard.name}
                facts={`${repositoryOf(discard)} · discarded ${formatAgo(discard.discardedAt)}`}
                restore={admin ? () => undoDiscard(discard) : undefined}
              />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
