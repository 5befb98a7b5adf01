import { useQuery } from "@tanstack/react-query";
import { ArchiveRestore, FileDiff, History, SquareTerminal, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import type { Project, Session } from "../api/types";
import { LandButtons } from "../landing/LandButtons";
import { openDiscard } from "../landing/open";
import { discardsQuery, undoDiscard } from "../landing/queries";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { layoutPath } from "../workspace/panes";
import type { Attempt } from "./queries";

interface Props {
  attempt: Attempt;
  session?: Session;
  /** Its worktree, until that is removed. */
  project?: Project;
}

/** The ways to look closer at an attempt, and to bring it to an end. */
export function AttemptButtons({ attempt, session, project }: Props) {
  const { admin, transcripts } = useRights();
  const conversation = attempt.conversations.at(-1);
  const isReady = attempt.state === "ready";
  return (
    <div className="row attempt-buttons">
      {session && (
        <>
          <Link className="button" href={layoutPath({ panes: [session.id], changes: false })}>
            <SquareTerminal />
            Open
          </Link>
          <Link className="button" href={layoutPath({ panes: [session.id], changes: true })}>
            <FileDiff />
            Review
          </Link>
        </>
      )}
      {!session && conversation && transcripts && (
        <Link className="button" href={`/history/${conversation}`}>
          <History />
          Read the conversation
        </Link>
      )}
      {project && isReady && <LandButtons project={project} />}
      {project && !isReady && admin && (
        <Button icon={Trash2} onClick={() => openDiscard(project)}>
          Discard…
        </Button>
      )}
      {!project && admin && <Restore attempt={attempt} />}
    </div>
  );
}

function Restore({ attempt }: { attempt: Attempt }) {
  const discards = useQuery({ ...discardsQuery, refetchOnMount: "always" }).data;
  const discard = discards?.find((one) => one.project_id === attempt.project_id);
  if (!discard) return null;
  return (
    <ActionButton icon={ArchiveRestore} action={() => undoDiscard(discard)}>
      Restore
    </ActionButton>
  );
}
