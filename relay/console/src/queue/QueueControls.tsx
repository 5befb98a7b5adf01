// The ways into a session's queue.
import { useMutation, useQuery } from "@tanstack/react-query";
import { CirclePause, ListOrdered, ListPlus } from "lucide-react";
import { useRights } from "../api/auth";
import type { Session } from "../api/types";
import { keysOf } from "../commands/shortcuts";
import { plural } from "../lib/format";
import { Button, IconButton } from "../ui/Button";
import { Notice } from "../ui/states";
import { attempt, toastError } from "../ui/toast";
import { announceQueued, enqueue, openQueue, queueQuery, setPaused } from "./actions";
import "./queue.css";

/** A shell has a queue only for an agent that runs in it. */
const hasQueue = (session: Session) => session.agent !== "shell" || !!session.activity || !!session.queued;

export function QueueButton({ session }: { session: Session }) {
  if (!hasQueue(session)) return null;
  const { id, queued } = session;
  return (
    <Button
      variant="ghost"
      icon={ListOrdered}
      className={queued ? "queue-button" : "button-icon"}
      aria-label={queued ? `Queue: ${plural(queued, "prompt")}` : "Queue"}
      title={`Queue (${keysOf("queue")})`}
      onClick={() => openQueue(id)}
    >
      {queued}
    </Button>
  );
}

/** Says why a session's prompts are not being sent. */
export function QueueNotice({ session: { id, queued } }: { session: Session }) {
  const { control } = useRights();
  const { data } = useQuery({ ...queueQuery(id), enabled: !!queued });
  if (!queued || !data?.hold) return null;
  const actions = (
    <>
      {control && data.paused && data.hold.reason !== "unconfirmed" && (
        <Button onClick={attempt(() => setPaused(id, false))}>Resume the queue</Button>
      )}
      <Button onClick={() => openQueue(id)}>Show {plural(queued, "prompt")}</Button>
    </>
  );
  return (
    <Notice tone="warning" icon={CirclePause} actions={actions}>
      {data.hold.message}
    </Notice>
  );
}

interface LaterProps {
  session: Session;
  text: string;
  /** Called with the text once it is in the queue. */
  onQueued: (text: string) => void;
}

/** For a composer: while the agent works, lines the text up in place of sending it now. */
export function QueueTextButton({ session: { id, activity }, text, onQueued }: LaterProps) {
  const add = useMutation({
    mutationFn: (typed: string) => enqueue(id, typed),
    onSuccess(queued, typed) {
      onQueued(typed);
      announceQueued(id, "The prompt", queued);
    },
    onError: toastError,
  });
  if (!activity || activity === "idle" || !text.trim()) return null;
  return (
    <IconButton
      icon={ListPlus}
      variant="default"
      label="Queue for after this turn"
      busy={add.isPending}
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => add.mutate(text)}
    />
  );
}
