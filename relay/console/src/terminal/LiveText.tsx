import type { Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState, type CSSProperties } from "react";
import { cx } from "../lib/format";
import { useStore } from "../lib/store";
import { theme } from "../ui/theme";
import { readLines, type Line, type Run } from "./reading";

const REDRAW_MS = 80;
const NEAR_END_PX = 40;

/** How far the rest of a wrapped line is indented: past its blanks, and a bullet if it has one. */
const indentOf = (text: string) => /^\s*(?:[^\p{L}\p{N}\s] )?\s*/u.exec(text)?.[0].length ?? 0;

export function useLines(terminal: Terminal | undefined): Line[] {
  const scheme = useStore(theme);
  const [lines, setLines] = useState<Line[]>([]);
  useEffect(() => {
    if (!terminal) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const redraw = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        setLines(readLines(terminal, scheme));
      }, REDRAW_MS);
    };
    const listener = terminal.onWriteParsed(redraw);
    redraw();
    return () => {
      listener.dispose();
      clearTimeout(timer);
    };
  }, [terminal, scheme]);
  return lines;
}

function RunText({ run: { text, colour, background, bold, italic, inverse, dim } }: { run: Run }) {
  const className = cx(
    colour && "ink",
    background && "paper",
    bold && "bold",
    italic && "italic",
    inverse && "inverse",
    dim && "dim",
  );
  if (!className) return text;
  return (
    <span className={className} style={{ "--ink": colour, "--paper": background } as CSSProperties}>
      {text}
    </span>
  );
}

/** The screen as text that wraps. It follows the output until the reader scrolls up. */
export function LiveText({ lines }: { lines: Line[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => following.current && element.scrollTo(0, element.scrollHeight));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);
  return (
    <div
      ref={scroller}
      className="live-text"
      role="region"
      aria-label="Live view"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      <div>
        {lines.map(({ row, runs, text, rule }) =>
          rule ? (
            <hr key={row} />
          ) : (
            <p key={row} style={{ "--hang": `${indentOf(text)}ch` } as CSSProperties}>
              {runs.map((run, i) => (
                <RunText key={i} run={run} />
              ))}
            </p>
          ),
        )}
      </div>
    </div>
  );
}
