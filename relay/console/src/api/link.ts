import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { pageVisible } from "../lib/device";
import { useStore } from "../lib/store";
import { api, ApiError, body } from "./client";
import { cachedSessions } from "./queries";
import { Socket, type Connection } from "./socket";
import type { RelayNode, Schemas, Session } from "./types";

export type StatusFrame = Schemas["StatusFrame"];
export type DeadFrame = Schemas["SessionDeadFrame"];
export type ErrorFrame = Schemas["ErrorFrame"];
type CommonIn = Schemas["SessionServerFrame"];
type CommonOut = Schemas["SessionClientFrame"];

/** What a terminal's socket and a chat's have in common. */
export interface LinkState {
  /** While the session's machine is unreachable, the socket is open, but takes nothing. */
  connection: Connection | { state: "unreachable" };
  status?: StatusFrame;
  /** Set while the session has no process. */
  dead?: DeadFrame;
  /** The last error, until a process is live again. */
  error?: ErrorFrame;
  reviving?: boolean;
}

export interface Link<Out = never> extends LinkState {
  /** False if the socket is not open; the frame is then not sent, now or later. */
  send: (frame: Out) => boolean;
  revive: () => void;
  reconnect: () => void;
}

const commonFrames = ["status", "session_dead", "error", "unreachable"];

function reduce(state: LinkState, frame: CommonIn): LinkState {
  switch (frame.type) {
    case "status":
      return frame.process === "live" ? { connection: state.connection, status: frame } : { ...state, status: frame };
    case "session_dead":
      return { ...state, dead: frame, reviving: false };
    case "unreachable":
      return { connection: { state: "unreachable" } };
    case "error":
      return { ...state, error: frame, reviving: false };
    default:
      return state;
  }
}

/** The panes lose their sockets together, so for this long they share one answer about the nodes. */
const SHARE_MS = 2000;
let sharedNodes: Promise<{ nodes: RelayNode[] }> | undefined;

function readNodes() {
  sharedNodes ??= body(api.GET("/api/nodes")).finally(() => setTimeout(() => (sharedNodes = undefined), SHARE_MS));
  return sharedNodes;
}

async function diagnose(id: string) {
  const { nodes } = await readNodes();
  const session = cachedSessions().find((s) => s.id === id);
  if (!session) throw new ApiError(404, "there is no such session");
  if (session.state === "trashed") throw new ApiError(409, "this session is in the trash");
  const server = session.server ?? session.node;
  if (!nodes.some((node) => node.name === server && node.up)) {
    throw new ApiError(503, `the server on ${server} is down; run \`commander up\` there`);
  }
}

/**
 * Holds a session's socket while the component is mounted. onFrame gets every
 * frame, at once and in order. `shown` is whether the pane is on screen.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names its own frames
export function useLink<In extends { type: string }, Out>(
  session: Session,
  shown: boolean,
  onFrame: (frame: In | CommonIn) => void,
): Link<Out> {
  const visible = useStore(pageVisible) && shown;
  const [state, setState] = useState<LinkState>({ connection: { state: "connecting" } });
  const socket = useRef<Socket<In | CommonIn, Out | CommonOut>>(null);
  const { id, wsUrl } = session;

  const receive = useEffectEvent(onFrame);
  const isVisible = useEffectEvent(() => visible);
  useEffect(() => {
    let isUnreachable = false;
    let hasScreen = false;
    const opened: Socket<In | CommonIn, Out | CommonOut> = new Socket({
      // A pane that nobody is looking at neither wakes a parked session nor holds back an alert.
      url: () => (isVisible() ? wsUrl : `${wsUrl}&resume=0&visible=0`),
      diagnose: () => diagnose(id),
      onConnection(connection) {
        isUnreachable = false;
        if (connection.state === "open") opened.send({ type: "focus", visible: isVisible() });
        setState((s) => ({ ...s, connection, reviving: false }));
      },
      onFrame(frame) {
        isUnreachable ||= frame.type === "unreachable";
        // What is on show is newer than what the server has saved.
        if (frame.type === "snapshot" && isUnreachable && hasScreen) return;
        hasScreen ||= frame.type === "snapshot";
        receive(frame);
        if (commonFrames.includes(frame.type)) setState((s) => reduce(s, frame as CommonIn));
      },
    });
    socket.current = opened;
    return () => opened.close();
  }, [id, wsUrl]);

  const send = useCallback((frame: Out | CommonOut) => socket.current?.send(frame) ?? false, []);
  const reconnect = useCallback(() => socket.current?.reconnect(), []);
  const revive = useCallback(() => {
    if (send({ type: "revive" })) setState((s) => ({ ...s, error: undefined, reviving: true }));
  }, [send]);

  const isParked = useEffectEvent(() => state.dead?.reason === "parked");
  useEffect(() => {
    send({ type: "focus", visible });
    if (visible && isParked()) reconnect(); // which resumes it, if the token may
  }, [visible, send, reconnect]);

  return { ...state, send, revive, reconnect };
}
