import { useSyncExternalStore } from "react";
import { basePath } from "./base";

/** A value that lives outside React. Components read it with useStore. */
export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      if (Object.is(next, value)) return;
      value = next;
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that survives a reload. It holds no entry while it has its initial value. */
export function savedStore<T>(name: string, initial: T): Store<T> {
  // Two installations under one host share its storage.
  const key = `commander${basePath}.${name}`;
  const store = createStore(initial);
  try {
    const saved = localStorage.getItem(key);
    if (saved !== null) store.set(JSON.parse(saved) as T);
  } catch {
    // Storage that is blocked or damaged leaves the initial value.
  }
  store.subscribe(() => {
    try {
      if (store.get() === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(store.get()));
    } catch {
      // Storage that is blocked or full leaves the value in memory.
    }
  });
  return store;
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

const drafts = new Map<string, Store<string>>();

/** Typed text that survives a reload, a lost connection and a new sign-in. Set it to "" once it is sent. */
export function draftStore(name: string): Store<string> {
  const draft = drafts.get(name) ?? savedStore(`draft.${name}`, "");
  drafts.set(name, draft);
  return draft;
}

export function useDraft(name: string): [string, (text: string) => void] {
  const draft = draftStore(name);
  return [useStore(draft), draft.set];
}

/** What is left of a draft once a text has been sent from it. More may have been typed meanwhile. */
export const unsentPart = (draft: string, sent: string) =>
  draft.startsWith(sent) ? draft.slice(sent.length).trimStart() : draft;

/** Deletes every draft, so that whoever uses this browser next finds none. */
export function forgetDrafts() {
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(`commander${basePath}.draft.`)) localStorage.removeItem(key);
  } catch {
    // Storage that is blocked holds none.
  }
}
