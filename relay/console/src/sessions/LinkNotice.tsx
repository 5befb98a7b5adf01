import { CircleAlert, CirclePause, CircleStop, Eye, Play, Unplug } from "lucide-react";
import { useRights } from "../api/auth";
import type { DeadFrame, Link } from "../api/link";
import type { Session } from "../api/types";
import { sentence } from "../lib/format";
import { UnreachableNotice } from "../machines/UnreachableNotice";
import { useAgent } from "../ui/agents";
import { Button } from "../ui/Button";
import { Notice, Prose } from "../ui/states";
import { focus } from "../workspace/layout";
import { InterruptedNotice } from "./InterruptedNotice";
import { useRefusal } from "./refusal";

function ending(session: Session, title: string, { reason, exitCode }: DeadFrame): string {
  const who = session.agent === "shell" ? "The shell" : title;
  if (reason === "exited") return exitCode ? `${who} exited with code ${exitCode}.` : `${who} has exited.`;
  return {
    stopped: `${who} was stopped.`,
    parked: "This session is parked.",
    // The process's ending outlasts a restore.
    trashed: session.state === "trashed" ? "This session was moved to the trash." : `${who} was stopped.`,
  }[reason];
}

/** Says why a session cannot be typed into, with the way back; nothing while it can. */
export function LinkNotice({ session, link }: { session: Session; link: Link }) {
  const { control } = useRights();
  const { title } = useAgent(session.agent);
  const { connection, dead } = link;
  const refusal = useRefusal(session, link.error);
  if (connection.state === "unreachable") return <UnreachableNotice session={session} />;
  if (connection.state === "reconnecting" || connection.state === "refused") {
    return (
      <Notice tone="warning" icon={Unplug} actions={<Button onClick={link.reconnect}>Retry now</Button>}>
        <strong>{connection.state === "refused" ? "Not connected." : "Reconnecting…"}</strong>{" "}
        <Prose text={connection.reason ?? ""} />
      </Notice>
    );
  }
  if (session.unread === "interrupted" && !(dead && refusal)) return <InterruptedNotice session={session} />;
  if (dead) {
    const detail = refusal ? sentence(refusal.message) : dead.message;
    const failed = !!detail || (dead.reason === "exited" && !!dead.exitCode);
    const restingIcon = dead.reason === "parked" ? CirclePause : CircleStop;
    const revive = (
      <Button
        variant="primary"
        icon={Play}
        busy={link.reviving}
        onClick={({ currentTarget }) => {
          link.revive();
          currentTarget.blur();
          focus.set({ id: session.id });
        }}
      >
        {session.claude_session_id ? "Resume" : "Start again"}
      </Button>
    );
    return (
      <Notice
        tone={failed ? "danger" : "neutral"}
        icon={failed ? CircleAlert : restingIcon}
        actions={control && revive}
      >
        <strong>{ending(session, title, dead)}</strong> <Prose text={detail} />
      </Notice>
    );
  }
  return control ? null : (
    <Notice icon={Eye}>Read-only: your token may watch this session, but not type into it.</Notice>
  );
}
