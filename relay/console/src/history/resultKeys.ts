import { useIsFetching } from "@tanstack/react-query";
import { useEffect, useState, type KeyboardEvent } from "react";
import { isImeKey } from "../lib/ime";
import { moveFocus } from "../ui/focus";

const FIELD = "[type=search]";
const RESULT = "[data-result]";

/** Whether the list on screen is an earlier search's, or none has come yet. */
const listIsBehind = () => !!document.querySelector(".history :is(.results[aria-busy=true], .state-loading)");

/**
 * The handler by which the arrow keys move between History's search field and its results. `typed` is the field's
 * text, and `sought` what is being searched for. A step out of the field waits for the results of what was typed.
 */
export function useResultKeys(typed: string, sought: string) {
  const [waitingFor, setWaitingFor] = useState<string>();
  if (waitingFor !== undefined && waitingFor !== typed) setWaitingFor(undefined);
  const fetching = useIsFetching({ queryKey: ["conversations"] });

  useEffect(() => {
    if (waitingFor !== sought || listIsBehind()) return;
    setWaitingFor(undefined);
    if (document.activeElement?.matches(FIELD)) document.querySelector<HTMLElement>(RESULT)?.focus();
  }, [waitingFor, sought, fetching]);

  return (event: KeyboardEvent) => {
    const target = event.target as Element;
    const leavesField = target.matches(FIELD) && event.key === "ArrowDown" && !isImeKey(event);
    if (leavesField && (typed !== sought || listIsBehind())) {
      event.preventDefault();
      setWaitingFor(typed);
    } else if (target.matches(`${FIELD}, ${RESULT}`)) {
      moveFocus(event, `${FIELD}, ${RESULT}`);
    }
  };
}
