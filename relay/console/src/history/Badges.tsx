import {
  Archive,
  Cog,
  EyeOff,
  FileClock,
  GitFork,
  Radio,
  ShieldCheck,
  SquareTerminal,
  Trash2,
  TriangleAlert,
} from "lucide-react";
import { readable } from "../messages/text";
import { Badge } from "../ui/Badge";
import type { Conversation } from "./conversation";

export function Badges({ conversation }: { conversation: Conversation }) {
  const { lastApiError: error, onDisk, forkedFrom, shelf, trashedAt, skippedLines } = conversation;
  return (
    <>
      <RunningBadge conversation={conversation} />
      {error && (
        <Badge tone="danger" icon={TriangleAlert} title={readable(error.message)}>
          API error{error.status > 0 && ` ${error.status}`}
        </Badge>
      )}
      {!onDisk && (
        <Badge tone="warning" icon={ShieldCheck} title="The agent’s own file is gone. Resuming puts it back.">
          Kept only by Commander
        </Badge>
      )}
      {forkedFrom && <Badge icon={GitFork}>Fork</Badge>}
      {shelf === "archive" && <Badge icon={Archive}>Archive</Badge>}
      {shelf === "excluded" && (
        <Badge icon={EyeOff} title="Its folder is left out of scans">
          Excluded
        </Badge>
      )}
      {skippedLines > 0 && (
        <Badge icon={FileClock} title="Some lines are too long to show or search. An export has them.">
          Partly indexed
        </Badge>
      )}
      {trashedAt && (
        <Badge tone="danger" icon={Trash2}>
          In the trash
        </Badge>
      )}
    </>
  );
}

/** Says what has the conversation open, if anything. */
function RunningBadge({ conversation: { daemon, holder, active } }: { conversation: Conversation }) {
  if (daemon) {
    return (
      <Badge tone="accent" icon={Cog} title={`The agent’s worker ${daemon.short} is running it`}>
        Background worker
      </Badge>
    );
  }
  if (holder?.kind === "terminal") {
    const title = `It is running outside Commander, on ${holder.node}. It can be forked, but not opened twice.`;
    return (
      <Badge tone="success" icon={SquareTerminal} title={title}>
        In a terminal
      </Badge>
    );
  }
  return (
    active && (
      <Badge tone="success" icon={Radio}>
        Live
      </Badge>
    )
  );
}
