import { createStore, useDraft } from "../lib/store";
import { matterOf, type Request } from "./rules";

/** The sessions for which this page has typed an answer, and not sent it. */
export const withTypedAnswer = createStore<string[]>([]);

/** The text in a session's answer field. It outlives its request, and answers no other unasked. */
export function useTypedAnswer(sessionId: string, request: Request | undefined) {
  const [text, saveText] = useDraft(`answer.${sessionId}`);
  const [typedFor, saveTypedFor] = useDraft(`answer.${sessionId}.for`);
  const matter = request ? matterOf(request) : "";
  const leftOver = text !== "" && (typedFor !== matter || !request?.takesText);

  function setText(next: string) {
    if (text === "" || next === "") saveTypedFor(next && matter);
    saveText(next);
    const others = withTypedAnswer.get().filter((id) => id !== sessionId);
    withTypedAnswer.set(next ? [...others, sessionId] : others);
  }

  return { text, setText, leftOver, adopt: () => saveTypedFor(matter) };
}

export type TypedAnswer = ReturnType<typeof useTypedAnswer>;
