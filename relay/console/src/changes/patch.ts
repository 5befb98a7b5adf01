import type { Schemas } from "../api/types";

/** One line of a patch, with its numbers before and after the changes. */
export interface Row {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  old?: number;
  next?: number;
}

/** The rows from first to last, both included. */
export interface Span {
  first: number;
  last: number;
}

/** Where a comment is. */
export type Place = Omit<Schemas["Comment"], "text">;

/** A patch without its headers. */
export function hunksOf(patch: string): string {
  const start = patch.search(/^@@ /m);
  return start < 0 ? "" : patch.slice(start);
}

/** How many rows a patch has. It is much cheaper than making them. */
export function countRows(patch: string): number {
  const hunks = hunksOf(patch);
  let count = 0;
  for (let end = hunks.indexOf("\n"); end >= 0; end = hunks.indexOf("\n", end + 1)) count++;
  return count;
}

export function rowsOf(patch: string): Row[] {
  let old = 0;
  let next = 0;
  const lines = hunksOf(patch).split(/\r?\n/).slice(0, -1);
  return lines.map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { kind: "added", next: next++, text };
    if (line.startsWith("-")) return { kind: "removed", old: old++, text };
    if (line.startsWith(" ")) return { kind: "same", old: old++, next: next++, text };
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [old, next] = [Number(hunk[1]), Number(hunk[2])];
    return { kind: "hunk", text: line };
  });
}

export const spanBetween = (a: number, b: number): Span => ({ first: Math.min(a, b), last: Math.max(a, b) });

const numberOn = (side: Place["side"], row: Row) => (side === "old" ? row.old : row.next);

/** The place of some rows. They are numbered as the file is now, unless all of them have been removed. */
export function placeOf(path: string, rows: Row[], { first, last }: Span): Place {
  const chosen = rows.slice(first, last + 1);
  const side = chosen.some((row) => row.next !== undefined) ? "new" : "old";
  const quoted = chosen.filter((row) => numberOn(side, row) !== undefined || row.text.startsWith("@@ "));
  const numbers = quoted.flatMap((row) => numberOn(side, row) ?? []);
  const quote = quoted.map((row) => (row.kind === "hunk" ? "…" : row.text)).join("\n");
  return { path, side, line: numbers[0], endLine: numbers.length > 1 ? numbers.at(-1) : undefined, quote };
}

/** The server cuts the long lines of a quote short, and drops control characters. */
const gist = (line: string) =>
  line
    .replace(/[\p{Cc}\uFEFF]/gu, "")
    .slice(0, 200)
    .trim();

/** So many of a quote's last lines must match, for it to be found where it was not written. */
const MATCHED_LINES = 3;

/** Finds a comment's rows, also after the agent has moved them. There are none if they have changed. */
export function locate({ line, endLine, side, quote = "" }: Place, rows: Row[]): Span | undefined {
  if (!line) return undefined;
  const end = endLine ?? line;
  const wanted = quote.split("\n").slice(-MATCHED_LINES).map(gist).reverse();
  const lines = rows.flatMap((row, index) => {
    const number = numberOn(side, row);
    return number === undefined ? [] : { index, number, text: row.text };
  });
  const endsQuote = (at: number, depth: number) =>
    wanted.slice(0, depth).every((text, back) => gist(lines[at - back]?.text ?? "") === text);

  const last =
    lines.find(({ number }, at) => number === end && endsQuote(at, 1)) ??
    lines
      .filter((_, at) => endsQuote(at, MATCHED_LINES))
      .sort((a, b) => Math.abs(a.number - end) - Math.abs(b.number - end))[0];
  const first = last && lines.find(({ number }) => number >= last.number - (end - line));
  return first && { first: first.index, last: last.index };
}

/** "line 4", "removed lines 4–6" or "the whole file". */
export function describeLines({ line, endLine, side }: Place): string {
  if (!line) return "the whole file";
  return (side === "old" ? "removed " : "") + (endLine ? `lines ${line}–${endLine}` : `line ${line}`);
}
