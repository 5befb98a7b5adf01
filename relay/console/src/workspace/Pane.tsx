import { ArchiveRestore, EyeOff, FileDiff, Trash2 } from "lucide-react";
import { memo, useEffect, type SyntheticEvent } from "react";
import { useRights } from "../api/auth";
import { api, byId } from "../api/client";
import { useProject, useProjects } from "../api/queries";
import type { Session } from "../api/types";
import { pageVisible, usePhone } from "../lib/device";
import { useStore } from "../lib/store";
import { placeOf } from "../projects/tree";
import { QueueButton, QueueNotice } from "../queue/QueueControls";
import { restoreSession, sessionActions } from "../sessions/actions";
import { FailureNotice } from "../sessions/FailureNotice";
import { PurgedSession } from "../sessions/PurgedSession";
import { SessionName } from "../sessions/SessionName";
import { AgentIcon } from "../sessions/SessionRow";
import { SessionSurface } from "../sessions/SessionSurface";
import { SessionUsage } from "../sessions/SessionUsage";
import { statusOf } from "../sessions/status";
import type { SurfaceProps } from "../sessions/surface";
import { TaskLink } from "../tasks/TaskLink";
import { TreeButton } from "../trees/TreeControls";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { BackLink } from "../ui/Page";
import { Boundary, Empty } from "../ui/states";
import { attempt } from "../ui/toast";
import { focus, showChanges } from "./layout";

/** Tells the server that the session is read; the focused one is also what a new session forks from. */
function useViewed({ session: { id, unread, state }, shown, focused }: SurfaceProps) {
  const { control } = useRights();
  const seen = useStore(pageVisible) && shown && control && state !== "trashed";
  const due = seen && (focused || !!unread);
  useEffect(() => {
    // The connection's state is on screen already, and the next look sends this again.
    if (due) api.POST("/api/sessions/{id}/viewed", byId(id)).catch(() => undefined);
  }, [due, id, unread]);
}

const stopPropagation = (event: SyntheticEvent) => event.stopPropagation();

/** `side` is 0 or 1, or -1 out of sight. `changes` is whether the Changes panel is open. */
export const Pane = memo(function Pane({ side, changes, ...props }: SurfaceProps & { side: number; changes: boolean }) {
  const { session, shown, focused } = props;
  const rights = useRights();
  const phone = usePhone();
  const trashed = session.state === "trashed";
  useViewed(props);
  const claim = () => !focused && focus.set({ id: session.id });
  // The panel follows the focus, so the other pane's button must not claim it before it is read.
  const changesButton = {
    "aria-pressed": changes && focused,
    onPointerDown: stopPropagation,
    onFocus: stopPropagation,
    onClick() {
      showChanges(!(changes && focused));
      claim();
    },
  };
  return (
    <section
      className="pane"
      aria-label={session.name}
      inert={!shown}
      data-side={side}
      data-focused={focused}
      onPointerDown={claim}
      onFocus={claim}
    >
      <div className="pane-head">
        {phone ? <PhoneTitle session={session} /> : <DeskTitle session={session} />}
        {rights.watch && !trashed && <QueueButton session={session} />}
        <TreeButton session={session} />
        <TaskLink projectId={session.project_id} />
        {rights.watch && !trashed && <IconButton icon={FileDiff} label="Changes" {...changesButton} />}
        {!trashed && <Menu label="Session actions" items={() => sessionActions(session, rights)} />}
      </div>
      <div className="pane-body" hidden={phone && changes}>
        {!trashed && <FailureNotice session={session} />}
        {rights.watch && !trashed && <QueueNotice session={session} />}
        <Content {...props} />
      </div>
    </section>
  );
});

function PhoneTitle({ session }: { session: Session }) {
  const place = placeOf(session.project_id, useProjects().data);
  const status = statusOf(session);
  return (
    <>
      <BackLink to="/" />
      <div className="grow pane-title">
        <h2 className="truncate">
          <SessionName session={session} />
        </h2>
        <p className="faint truncate">
          <span className={`session-status tone-${status.tone}`}>{status.label}</span> · {place}
        </p>
      </div>
    </>
  );
}

function DeskTitle({ session }: { session: Session }) {
  const place = placeOf(session.project_id, useProjects().data);
  const folder = useProject(session.project_id)?.path;
  const status = statusOf(session);
  return (
    <>
      <AgentIcon session={session} />
      <span className="truncate pane-place" title={folder}>
        {place}
      </span>
      <span aria-hidden>/</span>
      <h2 className="truncate">
        <SessionName session={session} />
      </h2>
      {session.persona && <Badge>{session.persona}</Badge>}
      {session.commanderTools && <Badge title="It has Commander’s tools">tools: {session.commanderTools}</Badge>}
      {session.state !== "trashed" && <Badge tone={status.tone}>{status.label}</Badge>}
      <span className="grow" />
      <span className="faint pane-usage">
        <SessionUsage session={session} long />
      </span>
    </>
  );
}

/** The terminal or chat, or why there is none to show. */
function Content(props: SurfaceProps) {
  const { session } = props;
  const { control, watch } = useRights();
  if (session.state === "trashed") {
    const restore = (
      <Button icon={ArchiveRestore} onClick={attempt(() => restoreSession(session.id))}>
        Restore
      </Button>
    );
    return (
      <Empty icon={Trash2} title="This session is in the trash" actions={control && restore}>
        Its conversation is still in History.
      </Empty>
    );
  }
  if (session.conversationPurged) return <PurgedSession session={session} />;
  if (!watch) {
    return (
      <Empty icon={EyeOff} title="Your token cannot watch sessions">
        That takes a Full or a Viewer token.
      </Empty>
    );
  }
  return (
    <Boundary>
      <SessionSurface {...props} />
    </Boundary>
  );
}
