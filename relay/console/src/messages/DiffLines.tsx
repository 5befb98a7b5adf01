import { formatNumber } from "../lib/format";
import { Highlighted, languageOf } from "./Code";
import { exact } from "./text";

export interface Line {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  /** Its place in the file, where that is known. */
  number?: number;
}

/** The element for each kind of line, by which a screen reader tells them apart. */
export const lineTags = { added: "ins", removed: "del", same: "span", hunk: "span" } as const;

const MAX_HIGHLIGHTED_LINES = 600;

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-stat">
      {added > 0 && <ins>+{formatNumber(added)}</ins>}
      {removed > 0 && <del>−{formatNumber(removed)}</del>}
    </span>
  );
}

/** The lines of a diff, coloured by the file's extension. */
export function DiffLines({ path, lines }: { path: string; lines: Line[] }) {
  const language = languageOf(path);
  return (
    <pre>
      {lines.map(({ kind, number, text }, i) => {
        const Row = lineTags[kind];
        const coloured = kind !== "hunk" && i < MAX_HIGHLIGHTED_LINES;
        return (
          <Row key={i} className={`diff-line diff-${kind}`} data-line={number}>
            <Highlighted code={exact(text)} language={coloured ? language : undefined} />
            {"\n"}
          </Row>
        );
      })}
    </pre>
  );
}
