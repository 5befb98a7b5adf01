import type { Terminal } from "@xterm/xterm";
import type { Agent } from "../api/types";
import { uploadFile } from "../api/upload";
import { shortcutOf } from "../commands/shortcuts";
import { isApple } from "../lib/device";
import { isImeKey } from "../lib/ime";
import { toast, toastError, writeClipboard } from "../ui/toast";
import { codeFor, isBrowserPaste } from "./keys";
import { copiedBy, quoted, withoutEscapes } from "./text";

/** Returns whether xterm.js is to handle the key as usual. */
export function handleKey(event: KeyboardEvent, terminal: Terminal, agent: Agent): boolean {
  if (isImeKey(event)) return true;
  const take = (action: () => void) => {
    event.preventDefault();
    if (event.type === "keydown") action();
    return false;
  };
  const context = { agent, apple: isApple, fullScreen: terminal.buffer.active.type === "alternate" };
  const code = codeFor(event, context);
  if (code) return take(() => terminal.input(code));
  if (shortcutOf(event) === "copy") return take(() => copy(terminal.getSelection()));
  return !isBrowserPaste(event, context);
}

function copy(text: string) {
  if (text) void writeClipboard(text);
}

/** OSC 52, with which an agent copies what was selected in it. */
export const copyFromProgram = (payload: string) => copy(copiedBy(payload));

export const pasteText = (terminal: Terminal, text: string) => terminal.paste(withoutEscapes(text));

/** Uploads files and pastes their paths. An agent attaches an image whose quoted path is pasted alone. */
export async function pasteFiles(sessionId: string, files: File[], paste: (text: string) => unknown) {
  for (const file of files) {
    try {
      toast(`Uploading ${file.name}…`);
      const { path } = await uploadFile(sessionId, file);
      await paste(`${quoted(path)} `);
    } catch (error) {
      toastError(error);
    }
  }
}
