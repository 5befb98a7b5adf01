import { useSummary } from "../api/summaries";
import type { Session } from "../api/types";
import { formatCost, formatCount, formatNumber } from "../lib/format";

/** The size of the context and the cost so far, once the session has a transcript. */
export function SessionUsage({ session, long }: { session: Session; long?: boolean }) {
  const usage = useSummary(session);
  if (!usage?.contextTokens) return null;
  const cost =
    usage.costUsd == null ? "no price is known for this model" : `${formatCost(usage.costUsd)} at API prices`;
  return (
    <span className="session-usage" title={`${formatNumber(usage.contextTokens)} tokens in context; ${cost}`}>
      {formatCount(usage.contextTokens)}
      {long && " context"}
      {usage.costUsd != null && ` · ${formatCost(usage.costUsd)}`}
    </span>
  );
}
