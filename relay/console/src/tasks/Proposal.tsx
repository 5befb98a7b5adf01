import { useMutation } from "@tanstack/react-query";
import { ShieldQuestion, TriangleAlert } from "lucide-react";
import { Fragment } from "react";
import { useRights } from "../api/auth";
import { refetch } from "../api/queries";
import type { Schemas } from "../api/types";
import { exact } from "../messages/text";
import { editProject } from "../projects/actions";
import { Button } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/states";
import "./tasks.css";

type Described = Schemas["ProjectScripts"];

export const scriptNames = ["setup", "run", "check", "teardown"] as const;

export const pendingOf = (described?: Described) => (described?.proposal?.pending ? described.proposal : undefined);

/** Accepting sets the very scripts that were shown, whatever the file holds by now. */
export async function answerProposal({ owner, scripts, proposal }: Described, accept: boolean) {
  const accepted = accept ? { ...scripts, ...proposal?.scripts } : undefined;
  await editProject(owner, { scripts: accepted, seenProposal: proposal?.digest });
  await refetch({ queryKey: ["tasks", "scripts"] });
}

/** The mistakes in a repository's files, and the scripts that it proposes if they await an answer. */
export function Proposal({ described, withButtons }: { described?: Described; withButtons?: boolean }) {
  const { admin } = useRights();
  const answer = useMutation({ mutationFn: async (accept: boolean) => described && answerProposal(described, accept) });
  if (!described) return null;
  const proposal = pendingOf(described);
  return (
    <>
      {described.problems.map((problem) => (
        <Notice key={problem} tone="warning" icon={TriangleAlert}>
          {problem}
        </Notice>
      ))}
      {proposal && (
        <section className="proposal card stack" aria-label="Proposed scripts">
          <p className="row">
            <ShieldQuestion />
            <span>
              <code>.commander.toml</code> proposes scripts. They would run as you, so read them first.
              {!admin && " Your token may not accept them."}
            </span>
          </p>
          <dl>
            {scriptNames.map((name) => {
              const [command, before] = [proposal.scripts[name], described.scripts[name]];
              return (
                command && (
                  <Fragment key={name}>
                    <dt>
                      {name}
                      {before && before !== command && <span className="faint"> changed</span>}
                    </dt>
                    <dd>
                      <pre>{exact(command)}</pre>
                    </dd>
                  </Fragment>
                )
              );
            })}
          </dl>
          {withButtons && admin && (
            <div className="row">
              <Button variant="primary" disabled={answer.isPending} onClick={() => answer.mutate(true)}>
                Accept
              </Button>
              <Button disabled={answer.isPending} onClick={() => answer.mutate(false)}>
                Decline
              </Button>
            </div>
          )}
          <ErrorNotice error={answer.error} />
        </section>
      )}
    </>
  );
}
