import type { Terminal } from "@xterm/xterm";
import {
  lazy,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  type ClipboardEvent,
  type DragEvent,
  type RefObject,
} from "react";
import { useRights } from "../api/auth";
import { shortcutOf } from "../commands/shortcuts";
import { usePhone } from "../lib/device";
import { isEnter } from "../lib/ime";
import { useStore } from "../lib/store";
import type { SurfaceProps } from "../sessions/surface";
import { OnDemand } from "../ui/OnDemand";
import { focus } from "../workspace/layout";
import { themeOf, useScheme, type Scheme } from "./colours";
import { display, type Display } from "./display";
import type { Emulator, Size } from "./emulator";
import { drawWithGpu } from "./gpu";
import { copyFromProgram, handleKey, pasteFiles, pasteText } from "./input";
import { fontSize, gpuDrawing, optionIsMeta, screenReader } from "./preferences";
import { LargerThanWindow, OtherSize } from "./SizeHint";

const FindBar = lazy(() => import("./FindBar"));

/** An agent repaints everything at each size, so a drag sends only a few. */
const RESIZE_DELAY_MS = 60;
const AFTER_FIRST_PAINT_MS = 200;
const PHONE_FONT_SIZE = 12;
/** The number of the escape sequence with which a program copies text. */
const OSC_CLIPBOARD = 52;

const sameSize = (a?: Size, b?: Size) => a?.cols === b?.cols && a?.rows === b?.rows;

/** Gives the terminal the user's preferences. */
function useOptions(terminal: Terminal, scheme: Scheme, writable: boolean) {
  const phone = usePhone();
  const preferredSize = useStore(fontSize);
  const screenReaderMode = useStore(screenReader);
  const macOptionIsMeta = useStore(optionIsMeta);

  useEffect(() => {
    // Pale text that was meant for a dark screen has to be darkened on a light one.
    terminal.options = { theme: themeOf(scheme), minimumContrastRatio: scheme === "light" ? 4.5 : 1 };
  }, [terminal, scheme]);

  useEffect(() => {
    terminal.options = { fontSize: phone ? PHONE_FONT_SIZE : preferredSize, screenReaderMode, disableStdin: !writable };
  }, [terminal, phone, preferredSize, screenReaderMode, writable]);

  useEffect(() => {
    terminal.options = { macOptionIsMeta };
  }, [terminal, macOptionIsMeta]);
}

/** Whether the find bar is open. Its shortcut opens it in the terminal that has the keyboard. */
function useFinding(host: RefObject<HTMLElement | null>, focused: boolean) {
  const [finding, setFinding] = useState(false);
  useEffect(() => {
    if (!focused) return;
    const find = (event: KeyboardEvent) => {
      if (shortcutOf(event) !== "find") return;
      event.preventDefault();
      setFinding(true);
      host.current?.parentElement?.querySelector<HTMLInputElement>(".find-bar input")?.select();
    };
    addEventListener("keydown", find, true);
    return () => removeEventListener("keydown", find, true);
  }, [host, focused]);
  return [finding, setFinding] as const;
}

/** Office programs copy a picture of a text along with the text. That does not count as a file. */
function hasFiles(data: DataTransfer): boolean {
  const text = data.getData("text/plain");
  const isCopiedText = /\s/.test(text) && data.types.includes("text/html");
  return data.files.length > 0 && !isCopiedText;
}

/** The terminal itself, cell for cell. */
export function Screen({
  session,
  shown,
  focused,
  terminal,
  emulator,
}: SurfaceProps & { terminal: Terminal; emulator: Emulator }) {
  const { link, size, type } = emulator;
  const { send } = link;
  const { control } = useRights();
  const phone = usePhone();
  const scheme = useScheme(session.agent);
  const preferredSize = useStore(fontSize);
  const gpu = useStore(gpuDrawing);
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<Display>();
  const [room, setRoom] = useState<Size>();
  const [clipped, setClipped] = useState(false);
  const [finding, setFinding] = useFinding(host, focused);
  const [dropping, setDropping] = useState(false);
  const connected = link.connection.state === "open";
  const writable = control && connected && !link.dead;
  const painted = !!size;
  const [seen, setSeen] = useState(shown);
  if (shown && !seen) setSeen(true);
  // Opening is most of what a first look would cost, so it is done out of sight.
  const opened = seen || painted;

  useOptions(terminal, scheme, writable);

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (writable) return handleKey(event, terminal, session.agent);
    if (event.type === "keydown" && isEnter(event) && control && link.dead) link.revive();
    return event.key !== "Tab" && handleKey(event, terminal, session.agent);
  });
  const onClipboard = useEffectEvent((payload: string) => {
    if (focused && control && document.hasFocus()) copyFromProgram(payload);
    return true;
  });
  useEffect(() => {
    if (!host.current || !opened) return;
    setView(display(terminal, host.current));
    terminal.attachCustomKeyEventHandler((event) => onKey(event));
    terminal.parser.registerOscHandler(OSC_CLIPBOARD, (payload) => onClipboard(payload));
    terminal.onData(type);
    // These are old mouse reports. A frame holds only text, so those that are not ASCII are dropped.
    terminal.onBinary((report) => !/[\x80-\xff]/.test(report) && type(report));
  }, [terminal, type, opened]);

  // A phone's keyboard rewrites words as it goes, which a terminal would get twice. It types in the composer.
  useEffect(() => {
    if (view) terminal.textarea?.setAttribute("inputmode", phone ? "none" : "text");
  }, [terminal, view, phone]);

  const measure = useEffectEvent(() => {
    if (!shown) return;
    view?.revealCursor();
    setClipped(!!view?.clipped());
    // While it cannot be typed into, a notice takes up room that will come back.
    const next = writable ? view?.room() : undefined;
    if (next && !sameSize(next, room)) setRoom(next);
  });
  useEffect(() => {
    if (!view || !host.current) return;
    let timer: ReturnType<typeof setTimeout>;
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(() => measure(), RESIZE_DELAY_MS);
    });
    observer.observe(host.current);
    // The screen takes a new size a frame after it is told, or later if it is out of sight.
    if (terminal.element) observer.observe(terminal.element);
    measure();
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, [terminal, view, preferredSize, writable, size, shown, gpu]);

  useEffect(() => {
    if (!painted || !view || !seen || !gpu) return;
    let stop: (() => void) | undefined;
    const timer = setTimeout(() => (stop = drawWithGpu(terminal, () => measure())), AFTER_FIRST_PAINT_MS);
    return () => {
      clearTimeout(timer);
      stop?.();
    };
  }, [terminal, view, painted, seen, gpu]);

  useEffect(() => {
    // A phone shows this view only when told to fit, which takes the size.
    if (room && writable) send({ type: "resize", ...room, take: phone });
  }, [room, writable, phone, send]);

  const focusRequest = useStore(focus);
  useEffect(() => {
    if (!view || !focused || phone) return;
    // A press on one of the pane's own controls has asked for the focus too.
    if (!host.current?.closest(".pane")?.contains(document.activeElement)) terminal.focus();
  }, [terminal, view, focused, phone, focusRequest]);

  function receive(event: ClipboardEvent | DragEvent, data: DataTransfer) {
    event.preventDefault();
    event.stopPropagation();
    setDropping(false);
    if (!writable) return;
    terminal.focus();
    if (hasFiles(data)) void pasteFiles(session.id, [...data.files], (path) => pasteText(terminal, path));
    else pasteText(terminal, data.getData("text/plain"));
  }

  return (
    <div
      className="screen"
      style={{ colorScheme: scheme }}
      data-size={size && `${size.cols}x${size.rows}`}
      data-idle={!connected || !!link.dead}
    >
      <div
        ref={host}
        className="terminal-host"
        onPasteCapture={(event) => receive(event, event.clipboardData)}
        onDrop={(event) => receive(event, event.dataTransfer)}
        onDragOver={(event) => {
          event.preventDefault();
          setDropping(writable && event.dataTransfer.types.includes("Files"));
        }}
        onDragLeave={() => setDropping(false)}
      />
      {dropping && <div className="terminal-drop">Drop to attach</div>}
      {shown && writable && room && size && !sameSize(room, size) && (
        <OtherSize
          size={size}
          clipped={clipped}
          onFit={() => {
            send({ type: "resize", ...room, take: true });
            terminal.focus();
          }}
        />
      )}
      {shown && !control && clipped && size && <LargerThanWindow size={size} />}
      {finding && (
        <OnDemand>
          <FindBar
            terminal={terminal}
            onClose={() => {
              setFinding(false);
              terminal.focus();
            }}
          />
        </OnDemand>
      )}
    </div>
  );
}
