import Papa from "papaparse";
import { exact } from "../messages/text";
import type { Grouping, Row } from "./report";

const FIGURES = ["replies", "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"] as const;

/** The columns that name a row. */
const names: Record<Grouping, Record<string, "key" | "name" | "node" | "cwd">> = {
  day: { day: "key" },
  model: { model: "key" },
  project: { project: "name", directory: "key", node: "node" },
  conversation: { conversation: "key", title: "name", directory: "cwd", node: "node" },
};

/** A report as CSV. Text that looks like a formula starts with an apostrophe, and an unknown cost is empty. */
export function toCsv(by: Grouping, rows: Row[]): string {
  const fields = [...Object.keys(names[by]), ...FIGURES, "costUsd", "unpricedModels"];
  const data = rows.map((row) => [
    ...Object.values(names[by]).map((field) => exact(row[field] ?? "")),
    ...FIGURES.map((field) => row[field]),
    row.costUsd == null ? "" : Number(row.costUsd.toFixed(6)),
    exact(row.unpricedModels.join(" ")),
  ]);
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  return `\ufeff${Papa.unparse({ fields, data }, { escapeFormulae: /^\s*[=+\-@\t]/ })}\r\n`;
}
