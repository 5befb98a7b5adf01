import { Copy } from "lucide-react";
import { memo, useEffect, type ReactNode } from "react";
import { plural } from "../lib/format";
import { createStore, useStore } from "../lib/store";
import { IconButton } from "../ui/Button";
import { copyText } from "../ui/toast";
import "./code.css";
import { useFold } from "./context";

/** Longer code is left plain: some grammars take time with the square of the length. */
const MAX_HIGHLIGHTED = 20_000;

/** The grammars are large, so they come after the text. */
const highlighter = createStore<((code: string, language: string) => ReactNode) | undefined>(undefined);

/** A file's extension, by which the highlighter knows its language. */
export const languageOf = (path: string) => /\.(\w+)$/.exec(path)?.[1];

export const Highlighted = memo(function Highlighted({ code, language }: { code: string; language?: string }) {
  const highlight = useStore(highlighter);
  const wanted = !!language && !highlight;
  useEffect(() => {
    // If they do not come, the code stays plain.
    if (wanted)
      import("./highlight").then(
        (module) => highlighter.set(module.highlight),
        () => undefined,
      );
  }, [wanted]);
  return highlight && language && code.length <= MAX_HIGHLIGHTED ? highlight(code, language) : code;
});

export function CodeBlock({ code, language }: { code: string; language?: string }) {
  return (
    <div className="code-block">
      <pre>
        <Highlighted code={code} language={language} />
      </pre>
      <IconButton icon={Copy} label="Copy code" onClick={() => copyText(code)} />
    </div>
  );
}

export function ShowAll({ open, what, onToggle }: { open: boolean; what: string; onToggle: () => void }) {
  return (
    <button type="button" className="show-all" aria-expanded={open} onClick={onToggle}>
      {open ? "Show less" : `Show all ${what}`}
    </button>
  );
}

interface ClampedProps {
  id: string;
  text: string;
  lines: number;
  children: (shown: string) => ReactNode;
}

export const startOf = (text: string, lines: number) =>
  text
    .slice(0, lines * 200)
    .split("\n", lines)
    .join("\n");

/** The start of a long text, and a button for the rest. */
export function Clamped({ id, text, lines, children }: ClampedProps) {
  const [open, toggle] = useFold(`${id} all`, () => text);
  const start = startOf(text, lines);
  if (text.length - start.length < 200) return children(text);
  const count = text.split("\n").length;
  return (
    <>
      {children(open ? text : `${start}…`)}
      <ShowAll
        open={open}
        what={count > lines ? plural(count, "line") : plural(text.length, "character")}
        onToggle={toggle}
      />
    </>
  );
}
