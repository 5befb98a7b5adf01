// The comment that is being written. It is kept in the browser until it is saved as a draft.
import { api, body, byId } from "../api/client";
import { createStore, draftStore } from "../lib/store";
import { editReview } from "./actions";
import type { Place } from "./patch";

/** With an id, it is a draft that is being edited. */
export type Editing = Place & { id?: string };

/** The place is apart from the text, so that typing does not draw the diff again. */
export const placeStore = (session: string) => draftStore(`comment.${session}.place`);
export const textStore = (session: string) => draftStore(`comment.${session}`);

export const parseEditing = (saved: string) => (saved ? (JSON.parse(saved) as Editing) : undefined);

/** Set when the user has asked for the editor, unlike when it only scrolls into view. */
export const wantsFocus = createStore(false);

/** The server shortens a quote much further. */
const MAX_QUOTE = 50_000;

function shortened(quote: string): string {
  if (quote.length <= MAX_QUOTE) return quote;
  return `${quote.slice(0, MAX_QUOTE / 2)}\n…\n${quote.slice(-MAX_QUOTE / 2)}`;
}

export function closeEditor(session: string) {
  placeStore(session).set("");
  textStore(session).set("");
}

const rewriteDraft = (id: string, draft: string, text: string) =>
  body(api.PATCH("/api/sessions/{id}/review/drafts/{draft}", { params: { path: { id, draft } }, body: { text } }));

function addDraft(id: string, place: Place, text: string) {
  // The line break tells an empty line from no quote.
  const quote = `${shortened(place.quote ?? "")}\n`;
  return body(api.POST("/api/sessions/{id}/review/drafts", { ...byId(id), body: { ...place, quote, text } }));
}

async function save(id: string) {
  const editing = parseEditing(placeStore(id).get());
  const text = textStore(id).get();
  if (editing && text.trim()) {
    const draft = editing.id;
    const saved = await (draft ? rewriteDraft(id, draft, text) : addDraft(id, editing, text));
    editReview(id, (review) => ({
      ...review,
      drafts: draft ? review.drafts.map((d) => (d.id === draft ? saved : d)) : [...review.drafts, saved],
    }));
  }
  closeEditor(id);
}

const saving = new Map<string, Promise<void>>();

/** Saves what has been written, if anything, and closes the editor. Calls at the same time save it once. */
export function saveComment(session: string): Promise<void> {
  const done = saving.get(session) ?? save(session).finally(() => saving.delete(session));
  saving.set(session, done);
  return done;
}

/** Takes the comment that is being written to other lines. */
export function moveEditor(session: string, place: Editing) {
  wantsFocus.set(true);
  placeStore(session).set(JSON.stringify(place));
}

/** Begins a comment. One that was being written is saved first. */
export async function openEditor(session: string, place: Editing, text = "") {
  if (textStore(session).get().trim()) await saveComment(session);
  textStore(session).set(text);
  moveEditor(session, place);
}
