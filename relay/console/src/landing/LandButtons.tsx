import { useQuery } from "@tanstack/react-query";
import { GitCommitHorizontal, GitMerge, GitPullRequest, Trash2 } from "lucide-react";
import { useRights } from "../api/auth";
import type { Project } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import "./landing.css";
import { openCommit, openDiscard, openMerge, openPullRequest } from "./open";
import { checkLooks, labelOf } from "./PullRequestState";
import { pullRequestQuery } from "./queries";

/** What can be done with a project's work. A repository's own folder can only be committed in. */
export function LandButtons({ project }: { project: Project }) {
  const { control, admin } = useRights();
  if (!control) return null;
  return (
    <div className="landing-buttons" role="group" aria-label={`Commit or merge ${project.name}`}>
      {project.parent && (
        <Button variant="primary" icon={GitMerge} onClick={() => openMerge(project)}>
          Merge…
        </Button>
      )}
      <Button icon={GitCommitHorizontal} onClick={() => openCommit(project)}>
        Commit…
      </Button>
      {project.parent && <PullRequestButton project={project} />}
      {project.parent && admin && <IconButton icon={Trash2} label="Discard…" onClick={() => openDiscard(project)} />}
    </div>
  );
}

/** Without gh or a remote it looks as it does without a pull request, and its dialog says what is missing. */
function PullRequestButton({ project }: { project: Project }) {
  const pull = useQuery(pullRequestQuery(project)).data;
  const checks = pull && pull.checksState !== "none" ? checkLooks[pull.checksState] : undefined;
  return (
    <Button icon={GitPullRequest} onClick={() => openPullRequest(project)}>
      {pull ? labelOf(pull) : "Pull request…"}
      {checks && <checks.icon className={`landing-${checks.tone}`} role="img" aria-label={`Checks: ${checks.text}`} />}
    </Button>
  );
}
