import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, byId, codeOf } from "../api/client";
import { toastError } from "../ui/toast";
import type { Answer } from "./rules";

/** As long as a slow double click. */
const ARMING_MS = 500;

/** Whether `view` has stayed the same for so long that a tap on it was meant for it. */
export function useArmed(view: string): boolean {
  const [armed, setArmed] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setArmed(view), ARMING_MS);
    return () => {
      clearTimeout(timer);
      setArmed(undefined);
    };
  }, [view]);
  return armed === view;
}

const isLate = (error: unknown) => codeOf(error) === "already_answered";

/** Sends at most one answer to each request, unless that is refused. */
export function useAnswering(sessionId: string, requestId: string | undefined, onTaken: (answer: Answer) => void) {
  const answered = useRef<string>(undefined); // a second tap can come before the next render
  const sending = useMutation({
    mutationFn: (body: Answer) => api.POST("/api/sessions/{id}/answer", { ...byId(sessionId), body }),
    onSuccess: (_, answer) => onTaken(answer),
    onError(error) {
      answered.current = undefined;
      if (isLate(error)) toastError(error); // the card that could say so is gone
    },
  });
  const isCurrent = sending.variables?.requestId === requestId;
  return {
    send(answer: Answer) {
      if (answered.current === answer.requestId) return;
      answered.current = answer.requestId;
      sending.mutate(answer);
    },
    /** An answer to this request is on its way, or has been taken. */
    sent: isCurrent && (sending.isPending || sending.isSuccess),
    /** The text of the answer that is on its way. */
    pendingText: sending.isPending ? sending.variables.text : undefined,
    error: isCurrent && !isLate(sending.error) ? sending.error : null,
  };
}
