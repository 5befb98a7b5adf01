import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { useCallback, useEffect, useRef, useState } from "react";
import { useLink, type Link } from "../api/link";
import type { Schemas, Session } from "../api/types";
import { markNoisy } from "../workspace/kept";

export interface Size {
  cols: number;
  rows: number;
}

type In = Schemas["TerminalServerFrame"];
type Out = Schemas["TerminalClientFrame"];

/** As on the server, or a snapshot would not be exact. */
const SCROLLBACK = 10_000;
/** What xterm.js's reset leaves as it was: the cursor's visibility and newline mode. */
const FINISH_RESET = "\x1b[?25h\x1b[20l";
/** At six bytes of JSON a character, this stays under the socket's limit of 1 MiB. */
const INPUT_PIECES = /[^]{1,150000}/gu;
/** A browser reads its socket however slow the page is. Past this backlog a snapshot is the quicker way to catch up. */
const MAX_BACKLOG = 8 << 20;
/** How much a shell may print out of sight before it counts as noisy. */
const MAX_UNSEEN = 256 << 10;

export interface Emulator {
  /** Undefined on the first render. */
  terminal?: Terminal;
  link: Link<Out>;
  /** The size of the process's terminal, once its first screen has been read. */
  size?: Size;
  type: (data: string) => void;
}

/** Keeps an xterm.js terminal in step with a session. Only the server resizes it, in order with the output. */
export function useEmulator(session: Session, shown: boolean): Emulator {
  const [terminal, setTerminal] = useState<Terminal>();
  const [size, setSize] = useState<Size>();
  // Frames arrive even while a render that has the terminal is still waiting to be shown.
  const current = useRef<Terminal>(null);
  const backlog = useRef({ length: 0, givenUp: false });
  const unseen = useRef(0);

  useEffect(() => {
    const created = new Terminal({ allowProposedApi: true, scrollback: SCROLLBACK });
    created.loadAddon(new Unicode11Addon());
    created.unicode.activeVersion = "11";
    current.current = created;
    setTerminal(created);
    return () => created.dispose();
  }, []);

  const link = useLink<In, Out>(session, shown, (frame) => {
    const terminal = current.current;
    if (!terminal) return;
    if (frame.type === "output") {
      const queued = backlog.current;
      const { length } = frame.data;
      unseen.current = shown ? 0 : unseen.current + length;
      if (session.agent === "shell" && unseen.current > MAX_UNSEEN) markNoisy(session.id);
      if (queued.givenUp) return;
      queued.length += length;
      queued.givenUp = queued.length > MAX_BACKLOG;
      terminal.write(frame.data, () => {
        queued.length -= length;
        if (queued.givenUp && queued.length === 0) link.reconnect();
      });
    } else if (frame.type === "snapshot" || frame.type === "resized") {
      const { cols, rows } = frame;
      terminal.write("", () => {
        if (frame.type === "snapshot") terminal.reset();
        terminal.resize(cols, rows);
      });
      if (frame.type === "snapshot") backlog.current = { length: 0, givenUp: false };
      terminal.write(frame.type === "snapshot" ? FINISH_RESET + frame.data : "", () => setSize({ cols, rows }));
    }
  });

  const { send } = link;
  const type = useCallback(
    (text: string) => text.match(INPUT_PIECES)?.forEach((data) => send({ type: "input", data })),
    [send],
  );
  return { terminal, link, size, type };
}
