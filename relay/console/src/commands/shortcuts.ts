import { isApple } from "../lib/device";

/**
 * Each is pressed with Ctrl+Shift. A terminal has no code for these chords, so
 * none is taken from an agent; nor is any one that a browser keeps for itself.
 */
export const shortcuts = {
  palette: { key: "K", label: "Command palette" },
  newSession: { key: "O", label: "New session" },
  newTask: { key: "D", label: "New task" },
  nextNeeding: { key: ".", code: "Period", label: "Next session that needs me" },
  nextTab: { key: "]", code: "BracketRight", label: "Next tab" },
  previousTab: { key: "[", code: "BracketLeft", label: "Previous tab" },
  closeTab: { key: "X", label: "Close tab" },
  undo: { key: "Z", label: "Undo, while a message offers it" },
  split: { key: "\\", code: "Backslash", label: "Split or unsplit" },
  otherPane: { key: ";", code: "Semicolon", label: "Go to the other pane" },
  sidebar: { key: "S", label: "Go to the sidebar" },
  toggleSidebar: { key: "B", label: "Show or hide the sidebar" },
  changes: { key: "G", label: "Show or hide changes" },
  queue: { key: "L", label: "Line up prompts in the queue" },
  history: { key: "H", label: "Search history" },
  find: { key: "F", label: "Find in the terminal" },
  copy: { key: "C", label: "Copy from the terminal" },
  help: { key: "/", code: "Slash", label: "Keyboard shortcuts" },
} satisfies Record<string, { key: string; code?: string; label: string }>;

export type Shortcut = keyof typeof shortcuts;

/** On a Mac these are also pressed with ⌘ alone. */
const withCommandKey: Shortcut[] = ["palette", "find", "copy"];

export function keysOf(name: Shortcut): string {
  const { key } = shortcuts[name];
  if (!isApple) return `Ctrl+Shift+${key}`;
  return withCommandKey.includes(name) ? `⌘${key}` : `⌃⇧${key}`;
}

export function shortcutOf(event: KeyboardEvent): Shortcut | undefined {
  const { ctrlKey, shiftKey, metaKey, altKey } = event;
  if (altKey || (!ctrlKey && !metaKey)) return undefined;
  // Letters go by the layout. Shift changes punctuation, so that goes by position, as do other scripts.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : undefined;
  if (event.key === "_" || event.key === "@" || event.key === "^") return undefined; // control codes on any layout
  const name = (Object.keys(shortcuts) as Shortcut[]).find((candidate) => {
    const { key, code = `Key${key}` }: { key: string; code?: string } = shortcuts[candidate];
    return letter ? letter === key : event.code === code;
  });
  if (ctrlKey && shiftKey && !metaKey) return name;
  if (isApple && metaKey && !ctrlKey && !shiftKey) return withCommandKey.find((n) => n === name);
  const inTerminal = event.target instanceof Element && event.target.closest(".xterm");
  return !isApple && ctrlKey && name === "palette" && !inTerminal ? name : undefined;
}
