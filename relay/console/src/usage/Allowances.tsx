import { useRights } from "../api/auth";
import { formatAgo } from "../lib/format";
import { formatClock, isComing, percentLeft, periodOf, useAccounts } from "../sessions/failure";
import { agentNamed } from "../ui/agents";
import { Figures } from "../ui/Figures";
import { Section } from "../ui/Page";

/** What is left of the limits of each account whose agent has told. */
export function Allowances() {
  const accounts = useAccounts(useRights().watch).filter(({ allowances }) => allowances.length > 0);
  if (accounts.length === 0) return null;
  const hasSeveralNodes = new Set(accounts.map(({ node }) => node)).size > 1;
  const figures = accounts.flatMap(({ node, agent, name, allowances }) =>
    allowances.map((allowance): [string, string, string] => {
      const { resetsAt, seenAt } = allowance;
      return [
        `${agentNamed(agent).title} account “${name}”${hasSeveralNodes ? ` on ${node}` : ""}: ${periodOf(allowance)}`,
        `${percentLeft(allowance)}% left`,
        `${isComing(resetsAt) ? `resets ${formatClock(resetsAt)}` : "has reset"}, seen ${formatAgo(seenAt)}`,
      ];
    }),
  );
  return (
    <Section title="Allowance">
      <Figures figures={figures} />
    </Section>
  );
}
