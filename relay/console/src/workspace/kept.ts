import { useEffect, useState } from "react";
import type { Session } from "../api/types";
import { usePhone } from "../lib/device";
import { createStore, useStore } from "../lib/store";
import { tabs } from "./layout";

/** Each holds a socket, and once it has been shown a WebGL context, of which a page gets 16. */
const MAX_KEPT = 15;
/** One at a time, and not in the way of what was just opened. */
const PREPARE_EVERY_MS = 700;

const noisy = createStore<string[]>([]);

const isLiveTerminal = ({ process, surface }: Session) => process === "live" && surface === "terminal";

/** Notes that a session has printed a lot out of sight. */
export function markNoisy(id: string) {
  if (!noisy.get().includes(id)) noisy.set([...noisy.get(), id]);
}

/**
 * The sessions to have panes for: those on screen and, so that switching is instant, the tabs
 * and the live terminals. A shell may print without end, so a noisy one is kept only while it has a tab.
 */
export function useKept(sessions: Session[], panes: string[]): Session[] {
  const phone = usePhone();
  const tabIds = useStore(tabs);
  const noisyIds = useStore(noisy);
  const [recent, setRecent] = useState(panes);

  // A socket keeps an archived session from being parked.
  const open = phone ? [] : sessions.filter((s) => s.state === "open");
  const worthKeeping = open.filter((s) => tabIds.includes(s.id) || (isLiveTerminal(s) && !noisyIds.includes(s.id)));
  const stillKept = recent.filter((id) => worthKeeping.some((s) => s.id === id));
  const ids = [...new Set([...panes, ...stillKept])].slice(0, MAX_KEPT);
  if (ids.join() !== recent.join()) setRecent(ids);

  const unprepared = worthKeeping.findLast((s) => isLiveTerminal(s) && !ids.includes(s.id));
  const next = ids.length < MAX_KEPT ? unprepared?.id : undefined;
  useEffect(() => {
    if (!next) return;
    const timer = setTimeout(() => setRecent((all) => [...all, next]), PREPARE_EVERY_MS);
    return () => clearTimeout(timer);
  }, [next, panes]);

  return sessions.filter((s) => ids.includes(s.id));
}
