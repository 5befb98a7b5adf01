import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, ListPlus, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRights } from "../api/auth";
import { closeDialog } from "../app/dialogs";
import { sentence } from "../lib/format";
import { unsentPart, useDraft } from "../lib/store";
import { exact } from "../messages/text";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { PromptField } from "../ui/PromptField";
import { ErrorNotice, Loaded, Notice, Prose } from "../ui/states";
import { attempt } from "../ui/toast";
import { editItem, enqueue, queueQuery, removeItem, setPaused, type QueueItem } from "./actions";
import "./queue.css";

export function QueueDialog({ sessionId: id }: { sessionId: string }) {
  const { control } = useRights();
  const query = useQuery(queueQuery(id));
  const [text, setText] = useDraft(`queue.${id}`);
  const add = useMutation({
    mutationFn: (typed: string) => enqueue(id, typed),
    onSuccess: (_, sent) => setText(unsentPart(text, sent)),
  });
  const submit = () => text.trim() && !add.isPending && add.mutate(text);
  const paused = !!query.data?.paused;
  const footer = (
    <>
      <Button icon={paused ? Play : Pause} onClick={attempt(() => setPaused(id, !paused))}>
        {paused ? "Resume" : "Pause"}
      </Button>
      <span className="grow" />
      <Button variant="primary" icon={ListPlus} disabled={!text.trim()} busy={add.isPending} onClick={submit}>
        Add to queue
      </Button>
    </>
  );
  return (
    <Dialog title="Queue" onClose={closeDialog} footer={control && footer}>
      <Loaded query={query}>
        {({ items, hold }) => (
          <>
            {hold && <Notice tone="warning">{hold.message}</Notice>}
            {items.length === 0 ? (
              <p className="muted">Nothing is lined up. Each prompt is sent once, in order, when the agent is idle.</p>
            ) : (
              <ol className="queue" aria-label="Queued prompts">
                {items.map((item, i) => (
                  <Item key={item.id} id={id} item={item} index={i} before={items[i - 1]} after={items[i + 1]} />
                ))}
              </ol>
            )}
          </>
        )}
      </Loaded>
      <LeftOverEdit id={id} items={query.data?.items} />
      {control && (
        <PromptField
          data-autofocus
          rows={2}
          aria-label="Prompt"
          placeholder="What should the agent do next?"
          value={text}
          onText={setText}
          onSend={submit}
        />
      )}
      <ErrorNotice error={add.error} />
    </Dialog>
  );
}

/** The text that an item is being given. It outlives the item, which may be sent meanwhile. */
function useEdit(id: string) {
  const [item, setItem] = useDraft(`queue.${id}.editing`);
  const [text, setText] = useDraft(`queue.${id}.edit`);
  function begin(next?: QueueItem) {
    setItem(next?.id ?? "");
    setText(next?.text ?? "");
  }
  return { item, text, setText, begin, end: () => begin() };
}

function LeftOverEdit({ id, items }: { id: string; items?: QueueItem[] }) {
  const edit = useEdit(id);
  if (!edit.item || !items || items.some((item) => item.id === edit.item)) return null;
  const actions = (
    <>
      <Button onClick={attempt(() => enqueue(id, edit.text).then(edit.end))}>Queue my version</Button>
      <Button onClick={edit.end}>Discard</Button>
    </>
  );
  return (
    <Notice tone="warning" actions={actions}>
      The prompt that you were editing has left the queue as it was.
      <p className="queue-text">{exact(edit.text)}</p>
    </Notice>
  );
}

interface ItemProps {
  id: string;
  item: QueueItem;
  index: number;
  before?: QueueItem;
  after?: QueueItem;
}

function Item({ id, item, index, before, after }: ItemProps) {
  const { control } = useRights();
  const edit = useEdit(id);
  const [whole, setWhole] = useState(false);
  const save = attempt(() => editItem(id, item.id, { text: edit.text }).then(edit.end));
  const moveTo = (position: number) => attempt(() => editItem(id, item.id, { position }));
  const waits = item.state === "waiting";
  if (edit.item === item.id) {
    return (
      <li>
        <PromptField autoFocus aria-label="Queued prompt" value={edit.text} onText={edit.setText} onSend={save} />
        <div className="row queue-actions">
          <span className="grow" />
          <Button onClick={edit.end}>Cancel</Button>
          <Button variant="primary" disabled={!edit.text.trim()} onClick={save}>
            Save
          </Button>
        </div>
      </li>
    );
  }
  return (
    <li>
      <button type="button" className="queue-text" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        <span>{exact(item.text)}</span>
      </button>
      {item.problem && (
        <p className="queue-problem">
          <Prose text={sentence(item.problem)} />
        </p>
      )}
      <div className="row queue-actions">
        <span className="faint">{index === 0 ? "Next" : `No. ${index + 1}`}</span>
        {item.state === "sending" && <Badge tone="accent">Sending</Badge>}
        {item.state === "unconfirmed" && <Badge tone="warning">Unconfirmed</Badge>}
        <span className="grow" />
        {control && item.state === "unconfirmed" && (
          <Button onClick={attempt(() => editItem(id, item.id, { resend: true }))}>Send again</Button>
        )}
        {control && waits && (
          <>
            <IconButton
              icon={ArrowUp}
              label="Move up"
              disabled={before?.state !== "waiting"}
              onClick={moveTo(index - 1)}
            />
            <IconButton icon={ArrowDown} label="Move down" disabled={!after} onClick={moveTo(index + 1)} />
          </>
        )}
        {control && item.state !== "sending" && (
          <>
            <IconButton icon={Pencil} label="Edit" disabled={!!edit.item} onClick={() => edit.begin(item)} />
            <IconButton icon={Trash2} label="Remove" onClick={attempt(() => removeItem(id, item))} />
          </>
        )}
      </div>
    </li>
  );
}
