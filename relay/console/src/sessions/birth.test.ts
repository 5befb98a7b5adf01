import { expect, test } from "vitest";
import { mainBirth, otherBirths, type Birth, type Circumstances } from "./birth";

const usual: Circumstances = {
  can: { history: true, fork: true },
  suggested: "resume",
  hasConversation: true,
  isPicked: false,
  isHeld: false,
  isBusy: false,
  inNewWorktree: false,
  hasPrompt: false,
};

test.each<[string, Partial<Circumstances>, Birth | undefined, Birth[]]>([
  ["a free conversation is resumed", {}, "resume", ["blank", "fork"]],
  ["a prompt starts blank", { hasPrompt: true }, "blank", ["fork", "resume"]],
  ["a prompt goes to a fork", { suggested: "fork", isHeld: true, hasPrompt: true }, "fork", ["blank"]],
  ["attaching stands for resuming", { suggested: "attach" }, "attach", ["blank", "fork"]],
  ["a new worktree cannot resume", { inNewWorktree: true }, "blank", ["fork"]],
  ["a busy session is not disturbed", { isBusy: true }, "blank", ["fork"]],
  ["a picked conversation is forked", { isPicked: true, hasPrompt: true }, "fork", ["blank", "resume"]],
  ["or resumed, if it cannot be", { isPicked: true, can: { history: true, fork: false } }, "resume", ["blank"]],
  ["a shell is blank", { can: { history: false, fork: false }, hasConversation: false }, "blank", []],
  ["nothing is known at first", { suggested: undefined, hasConversation: false }, undefined, []],
])("%s", (_, differences, main, others) => {
  const circumstances = { ...usual, ...differences };
  expect(mainBirth(circumstances)).toBe(main);
  expect(otherBirths(circumstances)).toEqual(others);
});
