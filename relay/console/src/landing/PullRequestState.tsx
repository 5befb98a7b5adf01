import { CircleCheck, CircleDashed, CircleMinus, CircleX, GitPullRequest } from "lucide-react";
import type { Schemas } from "../api/types";
import { Badge } from "../ui/Badge";
import "./landing.css";

type PullRequest = Schemas["PullRequest"];

const states = {
  open: { text: "Open", tone: "success" },
  draft: { text: "Draft", tone: "neutral" },
  merged: { text: "Merged", tone: "accent" },
  closed: { text: "Closed", tone: "danger" },
} as const;

const reviews = {
  approved: { text: "Approved", tone: "success" },
  changes_requested: { text: "Changes requested", tone: "warning" },
  review_required: { text: "Needs a review", tone: "neutral" },
} as const;

export const checkLooks = {
  passed: { text: "Passed", tone: "success", icon: CircleCheck },
  failed: { text: "Failed", tone: "danger", icon: CircleX },
  pending: { text: "Running", tone: "warning", icon: CircleDashed },
  skipped: { text: "Skipped", tone: "neutral", icon: CircleMinus },
} as const;

/** A pull request's state in two words, such as "#12 open". */
export const labelOf = ({ number, state }: PullRequest) => `#${number} ${state}`;

/** A pull request with its state, and each of its checks. */
export function PullRequestState({ pull }: { pull: PullRequest }) {
  const state = states[pull.state];
  const review = pull.review && reviews[pull.review];
  return (
    <>
      <a className="landing-summary" href={pull.url} target="_blank" rel="noreferrer">
        #{pull.number} {pull.title}
      </a>
      <div className="row row-wrapping">
        <Badge tone={state.tone} icon={GitPullRequest}>
          {state.text}
        </Badge>
        {review && <Badge tone={review.tone}>{review.text}</Badge>}
        {pull.conflicting && <Badge tone="warning">Conflicts with {pull.base}</Badge>}
      </div>
      <ul className="card list" aria-label="Checks">
        {pull.checks.length === 0 && <li className="muted">No checks have been reported.</li>}
        {pull.checks.map(({ name, state, url }, i) => (
          <li key={i}>
            <span className="grow truncate">
              {url ? (
                <a className="quiet-link" href={url} target="_blank" rel="noreferrer">
                  {name}
                </a>
              ) : (
                name
              )}
            </span>
            <Badge tone={checkLooks[state].tone} icon={checkLooks[state].icon}>
              {checkLooks[state].text}
            </Badge>
          </li>
        ))}
      </ul>
    </>
  );
}
