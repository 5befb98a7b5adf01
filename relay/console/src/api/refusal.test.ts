import { expect, test } from "vitest";
import { explainRefusal, explainSilence, isTemporary, THROTTLED } from "./refusal";

test.each([
  [429, { message: "Too Many Requests" }, /too many requests/, THROTTLED],
  [429, {}, /too many requests/, THROTTLED],
  [500, { message: "Internal server error" }, /too many requests, or could not be started/, undefined],
  [502, {}, /answered 502/, undefined],
  [429, { detail: "too many failed sign-ins", code: "sign_in" }, /^too many failed sign-ins$/, "sign_in"],
])("a %i with %j", (status, problem, message, code) => {
  expect(explainRefusal(status, problem).message).toMatch(message);
  expect(explainRefusal(status, problem).code).toBe(code);
});

test("silence is put down to the node only if the node was asked", () => {
  expect(explainSilence("https://box.test/api/nodes", "https://box.test")).toContain("commander up");
  expect(explainSilence("https://gateway.test/v1/api/nodes", "https://box.test")).toMatch(/gateway.test.*too many/);
});

test("a throttle is tried again, and a refusal is not", () => {
  expect([0, 401, 404, 429, 500, 503].filter(isTemporary)).toEqual([0, 429, 500, 503]);
});
