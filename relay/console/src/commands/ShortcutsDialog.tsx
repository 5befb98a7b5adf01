import { closeDialog } from "../app/dialogs";
import { isApple } from "../lib/device";
import { Dialog } from "../ui/Dialog";
import "./commands.css";
import { keysOf, shortcuts, type Shortcut } from "./shortcuts";

const rows = [
  ...(Object.keys(shortcuts) as Shortcut[]).map((name) => [shortcuts[name].label, keysOf(name)]),
  ["Paste text or an image", isApple ? "⌘V" : "Ctrl+V"],
  ["New line in an agent’s prompt", isApple ? "⇧↩" : "Shift+Enter"],
  ["Select while an agent has the mouse", isApple ? "⌥ drag" : "Shift+drag"],
  ["Open a session to the side", isApple ? "⌥ click" : "Alt+click"],
];

export function ShortcutsDialog() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeDialog}>
      <dl className="shortcuts" tabIndex={0} data-autofocus>
        {rows.map(([label, keys]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
