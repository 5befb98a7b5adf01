import { afterEach, expect, test, vi } from "vitest";
import { formatAgo, formatBytes, formatCost, messageOf, plural, sentence } from "./format";

afterEach(() => vi.useRealTimers());

test.each([
  [null, "–"],
  [0, "$0.00"],
  [0.004, "<$0.01"],
  [1234.5, "$1,234.50"],
])("a cost of %j is %s", (usd, text) => {
  expect(formatCost(usd)).toBe(text);
});

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1_500_000, "1.5 MB"],
  [2e15, "2000 TB"],
])("%i bytes are %s", (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text);
});

test.each([
  ["2026-12-31T12:05:00Z", "just now"], // the server's clock may be ahead
  ["2026-12-31T11:00:01Z", "59m ago"],
  ["2026-12-31T11:00:00Z", "1h ago"],
  ["2026-12-02T12:00:00Z", "29d ago"],
])("%s is %s", (time, text) => {
  vi.setSystemTime("2026-12-31T12:00:00Z");
  expect(formatAgo(time)).toBe(text);
});

test("a count has its noun", () => {
  expect([0, 1, 1200].map((n) => plural(n, "file"))).toEqual(["0 files", "1 file", "1,200 files"]);
});

test("an error becomes a sentence", () => {
  expect(messageOf(new Error("the node is down"))).toBe("The node is down.");
  expect(messageOf("is it up?")).toBe("Is it up?");
});

test("a size that rounds up takes the next unit", () => {
  expect([0, 999, 999_499, 999_999].map(formatBytes)).toEqual(["0 B", "999 B", "999 kB", "1 MB"]);
});

test("no text makes no sentence", () => {
  expect(sentence("")).toBe("");
});
