import { useMemo } from "react";
import { useSearch } from "wouter/use-browser-location";
import { currentPath, navigate, usePath } from "../lib/address";
import { phone, usePhone } from "../lib/device";
import { createStore, savedStore, useStore } from "../lib/store";
import { focusedOf, layoutPath, parseLayout, successorOf, tabBeside, type Layout } from "./panes";

export { sessionPath } from "./panes";

export const tabs = savedStore<string[]>("tabs", []);
/** The session that was last given the keyboard. A new object asks for the keyboard again. */
export const focus = createStore<{ id?: string }>({});

export function currentLayout() {
  const layout = parseLayout(currentPath(), location.search, phone.get());
  return { ...layout, focused: focusedOf(layout.panes, focus.get().id) };
}

export function useLayout() {
  const path = usePath();
  const search = useSearch();
  const narrow = usePhone();
  const layout = useMemo(() => parseLayout(path, search, narrow), [path, search, narrow]);
  return { ...layout, focused: focusedOf(layout.panes, useStore(focus).id) };
}

function go(layout: Layout, replace = false) {
  const url = layoutPath(layout);
  if (url !== currentPath() + location.search) navigate(url, { replace });
}

/** Shows a session in the pane that has the keyboard, unless it is on screen already. */
export function showSession(id: string) {
  const { panes, focused, changes } = currentLayout();
  focus.set({ id });
  if (!panes.includes(id)) go({ panes: focused ? panes.map((pane) => (pane === focused ? id : pane)) : [id], changes });
}

export function showBeside(id: string) {
  const { panes, focused = tabs.get().findLast((tab) => tab !== id), changes } = currentLayout();
  focus.set({ id });
  if (!panes.includes(id)) go({ panes: focused ? [focused, id] : [id], changes });
}

export function showOnly(id: string) {
  focus.set({ id });
  go({ ...currentLayout(), panes: [id] });
}

export function showChanges(changes: boolean) {
  go({ ...currentLayout(), changes }, true);
}

/** Shows a session with its changes. */
export function showReview(id: string) {
  focus.set({ id });
  go({ panes: [id], changes: true });
}

/** The session itself carries on. */
export function closeTab(id: string) {
  const { panes, changes } = currentLayout();
  const next = successorOf(id, panes, tabs.get(), phone.get());
  tabs.set(tabs.get().filter((tab) => tab !== id));
  if (panes.includes(id)) go({ panes: next ? [next] : [], changes }, true);
}

export function moveTab(id: string, to: number) {
  const others = tabs.get().filter((tab) => tab !== id);
  if (tabs.get().includes(id)) tabs.set(others.toSpliced(to, 0, id));
}

export function stepTab(by: 1 | -1) {
  const next = tabBeside(tabs.get(), currentLayout().focused, by);
  if (next) showSession(next);
}
