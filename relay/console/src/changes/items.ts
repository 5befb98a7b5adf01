// A diff as the flat list that is scrolled. Only the items in view are drawn, and only their patches are parsed.
import { countRows, rowsOf, type Row } from "./patch";
import type { Changes, File, Review } from "./queries";

/** How many rows make an item. More would make a frame long, and fewer the list. */
export const CHUNK = 12;
const FOLDER_FILES = 600;
/** A file with more changed lines than this starts folded. */
const LARGE_FILE = 1200;

/** What was read for one path alone. */
export interface Alone {
  data?: Changes;
  error: Error | null;
}

export type Item = { key: string; file: File; head: number } & (
  | { kind: "head"; open: boolean }
  | { kind: "lines"; patched: File; start: number }
  | { kind: "foot"; patched: File; alone?: Alone }
);

const parsed = new WeakMap<File, Row[]>();
const counted = new WeakMap<File, number>();

export function rowsOfFile(file: File): Row[] {
  const rows = parsed.get(file) ?? rowsOf(file.patch);
  parsed.set(file, rows);
  return rows;
}

export function rowCount(file: File): number {
  const count = counted.get(file) ?? countRows(file.patch);
  counted.set(file, count);
  return count;
}

export const shownOfFolder = (changes: Changes) => changes.files.slice(0, FOLDER_FILES);

const opensUnasked = (file: File) =>
  file.status !== "deleted" && !file.folder && file.additions + file.deletions <= LARGE_FILE;

/** `choice` says whether a file is open, if anything but its size decides that. */
export function itemsOf(files: File[], choice: (file: File) => boolean | undefined, alone: Map<string, Alone>) {
  const items: Item[] = [];
  function add(file: File, usuallyOpen: boolean) {
    const open = choice(file) ?? usuallyOpen;
    const head = items.length;
    // A path is listed twice if git has been told to forget a file that is still there.
    const name = `${file.status === "deleted" ? "-" : "+"}${file.path}`;
    items.push({ kind: "head", key: `head ${name}`, file, head, open });
    if (!open) return;
    const more = alone.get(file.path);
    const patched = (!file.folder && more?.data?.files[0]) || file;
    for (let start = 0; start < rowCount(patched); start += CHUNK)
      items.push({ kind: "lines", key: `${start} ${name}`, file, head, patched, start });
    items.push({ kind: "foot", key: `foot ${name}`, file, head, patched, alone: more });
    if (file.folder && more?.data) for (const inner of shownOfFolder(more.data)) add(inner, false);
  }
  for (const file of files) add(file, opensUnasked(file));
  return items;
}

/** The fingerprint that each marked path had when it was viewed. */
export const marksByPath = (marks: Review["viewed"] = []) =>
  new Map(marks.map((mark) => [mark.path, mark.fingerprint]));

/** Whether a file is marked as viewed, and has not changed since. */
export const isViewed = ({ path, fingerprint }: File, marks: Map<string, string>) =>
  marks.has(path) && marks.get(path) === fingerprint;
