// Which sessions are on screen is in the address: /sessions/LEFT?beside=RIGHT&changes=1.
import { withQuery } from "../lib/query";

export interface Layout {
  /** None, one, or two side by side. */
  panes: string[];
  changes: boolean;
}

export const sessionPath = (id: string) => `/sessions/${id}`;

/** A phone has room for one pane. */
export function parseLayout(path: string, search: string, phone: boolean): Layout {
  const left = /^\/sessions\/([^/]+)\/?$/.exec(path)?.[1]?.toLowerCase();
  if (!left) return { panes: [], changes: false };
  const query = new URLSearchParams(search);
  const right = query.get("beside")?.toLowerCase();
  const split = right && right !== left && !phone;
  return { panes: split ? [left, right] : [left], changes: query.has("changes") };
}

export function layoutPath({ panes: [left, right], changes }: Layout): string {
  if (!left) return "/";
  return withQuery(sessionPath(left), { beside: right, changes: changes ? "1" : undefined });
}

export const focusedOf = (panes: string[], wanted?: string) => panes.find((id) => id === wanted) ?? panes[0];

/** What is shown in place of a tab that closes: the other pane, or else the next tab. A phone shows no tabs. */
export function successorOf(id: string, panes: string[], tabs: string[], phone: boolean): string | undefined {
  const otherPane = panes.find((pane) => pane !== id);
  if (otherPane || phone) return otherPane;
  const rest = tabs.filter((tab) => tab !== id);
  return rest[tabs.indexOf(id)] ?? rest.at(-1);
}

/** The tab after or before one, going round at the ends. From outside the tabs, it is the first or the last. */
export function tabBeside(tabs: string[], id: string | undefined, by: 1 | -1): string | undefined {
  const at = id ? tabs.indexOf(id) : -1;
  if (at < 0) return tabs.at(by === 1 ? 0 : -1);
  return tabs.at((at + by) % tabs.length);
}
