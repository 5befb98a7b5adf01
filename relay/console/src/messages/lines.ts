import { diffLines } from "diff";
import type { Schemas } from "../api/types";
import type { Line } from "./DiffLines";

export type Edit = Schemas["Edit"];

/** Past this many changed lines, the old text is shown whole and then the new. */
const MAX_EDIT_LENGTH = 1000;

const split = (text: string) => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
const all = (kind: Line["kind"], text: string) => split(text).map((line) => ({ kind, text: line }));
const ended = (text: string) => (text && !text.endsWith("\n") ? `${text}\n` : text);

const marks: Record<string, Line["kind"] | undefined> = { "+": "added", "-": "removed", " ": "same" };

function kindOf({ added, removed }: { added: boolean; removed: boolean }): Line["kind"] {
  if (added) return "added";
  return removed ? "removed" : "same";
}

function compare({ old = "", new: next = "", patch }: Edit): Line[] {
  if (patch) {
    return split(patch).map((line) => {
      const kind = marks[line.charAt(0) || " "];
      return kind ? { kind, text: line.slice(1) } : { kind: "hunk", text: line };
    });
  }
  const changes = old && next ? diffLines(ended(old), ended(next), { maxEditLength: MAX_EDIT_LENGTH }) : undefined;
  if (!changes) return [...all("removed", old), ...all("added", next)];
  return changes.flatMap((change) => all(kindOf(change), change.value));
}

const compared = new WeakMap<Edit, Line[]>();

/** An edit as the lines of a diff. */
export function linesOf(edit: Edit): Line[] {
  const lines = compared.get(edit) ?? compare(edit);
  compared.set(edit, lines);
  return lines;
}
