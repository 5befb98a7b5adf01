import type { ComponentProps, KeyboardEvent } from "react";
import { touch } from "../lib/device";
import { isEnter } from "../lib/ime";
import { Textarea } from "./Field";

/** Enter sends. On a keyboard that is on the screen it is a new line, and only Ctrl+Enter sends. */
export function isSendKey(event: KeyboardEvent): boolean {
  if (!isEnter(event) || event.shiftKey) return false;
  return !touch.get() || event.ctrlKey || event.metaKey;
}

interface Props extends ComponentProps<"textarea"> {
  onText: (text: string) => void;
  onSend: () => unknown;
}

/** A field for a prompt, which grows with its text. */
export function PromptField({ onText, onSend, ...rest }: Props) {
  return (
    <Textarea
      rows={1}
      className="prompt-field"
      onChange={(event) => onText(event.target.value)}
      onKeyDown={(event) => {
        if (!isSendKey(event)) return;
        event.preventDefault();
        onSend();
      }}
      {...rest}
    />
  );
}
