// How a new session begins: blank, or from an earlier conversation.
import type { Schemas } from "../api/types";

export type Birth = Schemas["Birth"]["kind"];

/** What the form for a new session knows. */
export interface Circumstances {
  can: Pick<Schemas["Agent"]["can"], "history" | "fork">;
  /** What the server would do by itself. Unset until it has answered. */
  suggested?: Birth;
  /** There is a conversation to go on from. */
  hasConversation: boolean;
  /** The user has picked that conversation. */
  isPicked: boolean;
  /** A process has that conversation open, so it can only be forked. */
  isHeld: boolean;
  /** An archived session is still at work on it. */
  isBusy: boolean;
  inNewWorktree: boolean;
  hasPrompt: boolean;
}

/** What the main button does. Unset while that is not known. */
export function mainBirth({
  can,
  suggested,
  isPicked,
  isBusy,
  inNewWorktree,
  hasPrompt,
}: Circumstances): Birth | undefined {
  if (!can.history) return "blank";
  if (isPicked) return can.fork ? "fork" : "resume";
  if (isBusy || inNewWorktree) return "blank";
  // A prompt is new work, which is never added to an old conversation unasked.
  const wouldResume = suggested === "resume" || suggested === "attach";
  return wouldResume && hasPrompt ? "blank" : suggested;
}

/** What the other buttons do. */
export function otherBirths(circumstances: Circumstances): Birth[] {
  const { can, hasConversation, isHeld, isBusy, inNewWorktree } = circumstances;
  const possible: Birth[] = ["blank"];
  if (hasConversation && can.fork) possible.push("fork");
  if (hasConversation && !isHeld && !isBusy && !inNewWorktree) possible.push("resume");

  const main = mainBirth(circumstances) ?? "blank";
  const taken = main === "attach" ? "resume" : main;
  return possible.filter((birth) => birth !== taken);
}
