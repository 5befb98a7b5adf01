import { CircleAlert, MousePointerClick, Undo2, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { keysOf } from "../commands/shortcuts";
import { messageOf } from "../lib/format";
import { createStore, useStore } from "../lib/store";
import { Button, IconButton } from "./Button";
import { openDialogs } from "./Dialog";
import { markFocus } from "./focus";
import type { MenuItem } from "./Menu";
import "./overlays.css";
import { Prose } from "./states";

interface Toast {
  id: number;
  text: string;
  failed?: boolean;
  /** The id of what it tells of, by which it can be withdrawn. */
  about?: string;
  undo?: () => Promise<unknown>;
  action?: { label: string; run: () => void };
}

const SHORT_LIFE_MS = 3000;
/** For one that has to be read, or has a button. */
const LONG_LIFE_MS = 10_000;

const toasts = createStore<Toast[]>([]);
let lastId = 0;

const dismiss = (id: number) => toasts.set(toasts.get().filter((t) => t.id !== id));

/** Takes away the messages about something, once they are no longer true. */
export const withdrawToasts = (about: string) => toasts.set(toasts.get().filter((t) => t.about !== about));

export function toast(text: string, options: Omit<Toast, "id" | "text"> = {}) {
  const others = toasts.get().filter((t) => t.text !== text || t.undo);
  toasts.set([...others.slice(-2), { id: ++lastId, text, ...options }]);
}

/** For `.catch(toastError)` and a mutation's onError. */
export function toastError(error: unknown) {
  toast(messageOf(error), { failed: true });
}

/** Makes a handler of an action whose failure has nowhere else to be shown. */
export const attempt = (action: () => Promise<unknown>) => () => {
  const keepFocus = markFocus();
  void action()
    .catch(toastError)
    .finally(() => setTimeout(keepFocus)); // once the change has been drawn
};

/** Reports whether the text was copied. Some browsers copy only for a click, so a refusal asks for one. */
export async function writeClipboard(text: string): Promise<boolean> {
  if (!isSecureContext) {
    toast("The browser lets a page copy only over HTTPS, or from localhost.", { failed: true });
    return false;
  }
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const retry = () => navigator.clipboard.writeText(text).then(() => toast("Copied"), toastError);
    toast("The browser needs a click to copy this text.", { action: { label: "Copy", run: () => void retry() } });
    return false;
  }
}

export function copyText(text: string) {
  void writeClipboard(text).then((copied) => copied && toast("Copied"));
}

/** The buttons of the messages on screen, the newest first, for the keyboard to reach. */
export function toastButtons(): { undos: MenuItem[]; others: MenuItem[] } {
  const shown = toasts.get().toReversed();
  const pressing = (id: number, run: () => void) => () => {
    dismiss(id);
    run();
  };
  return {
    undos: shown.flatMap(({ id, text, undo }) =>
      undo ? { label: `Undo: ${text}`, icon: Undo2, run: pressing(id, attempt(undo)) } : [],
    ),
    others: shown.flatMap(({ id, action }) =>
      action ? { label: action.label, icon: MousePointerClick, run: pressing(id, action.run) } : [],
    ),
  };
}

function ToastView({ id, text, failed, undo, action, overDialog }: Toast & { overDialog: boolean }) {
  const [pointedAt, setPointedAt] = useState(false);
  const cameFrom = useRef<HTMLElement>(null);
  // The dialog may be the palette, opened to press its button.
  const held = pointedAt || (overDialog && !!(undo ?? action));
  const lifetime = failed || undo || action ? LONG_LIFE_MS : SHORT_LIFE_MS;
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(id), lifetime);
    return () => clearTimeout(timer);
  }, [id, held, lifetime]);
  // Its buttons go with it, so a click leaves the focus where it is, and a key gives it back.
  function close() {
    cameFrom.current?.focus();
    dismiss(id);
  }
  return (
    <div
      className="toast"
      onPointerEnter={() => setPointedAt(true)}
      onPointerLeave={() => setPointedAt(false)}
      onMouseDown={(event) => (event.target as Element).closest("button") && event.preventDefault()}
      onFocus={({ relatedTarget, currentTarget }) => {
        setPointedAt(true);
        if (relatedTarget instanceof HTMLElement && !currentTarget.contains(relatedTarget))
          cameFrom.current = relatedTarget;
      }}
      onBlur={() => setPointedAt(false)}
    >
      {failed && <CircleAlert color="var(--danger)" />}
      <span className="grow">
        <Prose text={text} />
      </span>
      <span className="row" onClick={close}>
        {undo && (
          <Button title={keysOf("undo")} onClick={attempt(undo)}>
            Undo
          </Button>
        )}
        {action && <Button onClick={action.run}>{action.label}</Button>}
        <IconButton icon={X} label="Dismiss" />
      </span>
    </div>
  );
}

export function Toasts() {
  const dialog = useStore(openDialogs).at(-1);
  const shown = useStore(toasts);
  const list = (
    <div className="toasts" role="status" aria-atomic={false}>
      {shown.map((t) => (
        <ToastView key={t.id} {...t} overDialog={!!dialog} />
      ))}
    </div>
  );
  return dialog && shown.length > 0 ? createPortal(list, dialog) : list;
}
