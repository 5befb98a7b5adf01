import { createContext, use } from "react";
import type { Editing } from "./editor";
import type { Base, Draft, File } from "./queries";

/** What is shown at a place in a file: a draft, or the editor. */
export type Note = { kind: "draft"; place: Draft } | { kind: "editor"; place: Editing };

/** What the items of a diff share. */
export interface Diff {
  sessionId: string;
  base: Base;
  /** The fingerprint that each marked path had when it was viewed. */
  viewed: Map<string, string>;
  /** By path. Unset in a diff that is only read. */
  notes?: Map<string, Note[]>;
  /** Opens or folds the file whose head has that index. `undefined` leaves it to the usual rule. */
  choose: (file: File, open: boolean | undefined, head: number) => void;
  /** Asks for what the list of changes had no room for. */
  want: (file: File) => void;
  /** The paths that are shown with all their lines. */
  whole: ReadonlySet<string>;
  showWhole: (file: File, on: boolean) => void;
}

export const DiffContext = createContext<Diff | undefined>(undefined);

export function useDiff(): Diff {
  const diff = use(DiffContext);
  if (!diff) throw new Error("a part of a diff is outside its view");
  return diff;
}

export function notesByPath(drafts: Draft[], editing?: Editing): Map<string, Note[]> {
  const notes = drafts.map((place): Note => ({ kind: "draft", place })).filter(({ place }) => place.id !== editing?.id);
  if (editing) notes.push({ kind: "editor", place: editing });
  return Map.groupBy(notes, (note) => note.place.path);
}
