import { useMutation } from "@tanstack/react-query";
import { ArrowUp, FileText, Square, X } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import type { Link } from "../api/link";
import { uploadFile } from "../api/upload";
import { touch } from "../lib/device";
import { isEscape } from "../lib/ime";
import { unsentPart, useStore } from "../lib/store";
import { QueueTextButton } from "../queue/QueueControls";
import type { SurfaceProps } from "../sessions/surface";
import { AttachButton } from "../ui/AttachButton";
import { IconButton } from "../ui/Button";
import { Select } from "../ui/Field";
import { isSendKey } from "../ui/PromptField";
import { toast, toastError } from "../ui/toast";
import { focus } from "../workspace/layout";
import type { ChatOut, ChatSettings } from "./frames";
import type { Outbox } from "./outbox";

/** The server closes a socket that sends a frame of over 1 MiB. */
const MAX_MESSAGE_BYTES = 1_000_000;

/** Shows what the server says is in force, so a change that is refused does not appear to have been made. */
function Setting({
  label,
  value,
  options,
  disabled,
  onChange,
}: {
  label: string;
  value: string;
  options: ChatSettings["models"];
  disabled: boolean;
  onChange: (value: string) => void;
}) {
  if (!value && options.length === 0) return null; // the agent offers no choice
  return (
    <Select
      aria-label={label}
      title={label}
      value={value}
      disabled={disabled}
      onChange={(event) => onChange(event.target.value)}
    >
      {!options.some((option) => option.value === value) && <option value={value}>{value || label}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.displayName}
        </option>
      ))}
    </Select>
  );
}

interface Props extends SurfaceProps {
  /** The agent's title. */
  agent: string;
  link: Link<ChatOut>;
  outbox: Outbox;
  settings: ChatSettings;
  usable: boolean;
  /** A turn is under way. */
  busy: boolean;
  onSend: () => void;
}

export function Composer({ session, shown, focused, agent, link, outbox, settings, usable, busy, onSend }: Props) {
  const { text, files, sending } = outbox;
  const field = useRef<HTMLTextAreaElement>(null);
  const [previews] = useState(() => new Map<string, string>());
  useEffect(() => () => previews.forEach((url) => URL.revokeObjectURL(url)), [previews]);

  const focusRequest = useStore(focus);
  useEffect(() => {
    const pane = field.current?.closest(".pane");
    if (shown && focused && !touch.get() && !pane?.contains(document.activeElement)) field.current?.focus();
  }, [shown, focused, focusRequest]);

  useLayoutEffect(() => {
    if (!field.current || !shown) return;
    field.current.style.height = "auto";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text, shown]);

  const attaching = useMutation({
    scope: { id: `uploads.${session.id}` }, // one batch at a time, so that the last to start is the last to end
    async mutationFn(chosen: File[]) {
      for (const file of chosen) {
        await uploadFile(session.id, file).then(({ name, path }) => {
          if (file.type.startsWith("image/")) previews.set(path, URL.createObjectURL(file));
          outbox.attach({ name, path });
        }, toastError);
      }
    },
  });

  function take(event: { preventDefault: () => void }, transfer: DataTransfer) {
    if (transfer.files.length === 0) return;
    event.preventDefault();
    attaching.mutate([...transfer.files]);
  }

  const ready = usable && !sending && !attaching.isPending && (!!text.trim() || files.length > 0);
  function send() {
    if (new Blob([JSON.stringify(text)]).size > MAX_MESSAGE_BYTES) {
      toast("This message is over 1 MB. Attach the long part as a file.", { failed: true });
    } else if (ready) {
      outbox.send(link.send);
      onSend();
    }
  }

  const interrupt = () => link.send({ type: "chat_interrupt" });

  function onKeyDown(event: KeyboardEvent) {
    if (isEscape(event) && busy) interrupt();
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }

  return (
    <div
      className="chat-composer"
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer)}
    >
      {files.length > 0 && <Attachments outbox={outbox} previews={previews} />}
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        placeholder={busy ? `Add to what ${agent} is doing` : `Message ${agent}`}
        value={text}
        onChange={(event) => outbox.setText(event.target.value)}
        onKeyDown={onKeyDown}
        // A spreadsheet's cells are copied both as text and as a picture.
        onPaste={(event) => !event.clipboardData.types.includes("text/plain") && take(event, event.clipboardData)}
      />
      <div className="row chat-controls">
        <AttachButton busy={attaching.isPending} onFiles={attaching.mutate} />
        <Setting
          label="Model"
          value={settings.model}
          options={settings.models}
          disabled={!usable}
          onChange={(model) => link.send({ type: "chat_set", model })}
        />
        <Setting
          label="Permission mode"
          value={settings.permissionMode}
          options={settings.modes ?? []}
          disabled={!usable}
          onChange={(permissionMode) => link.send({ type: "chat_set", permissionMode })}
        />
        <span className="grow" />
        {files.length === 0 && (
          <QueueTextButton
            session={session}
            text={text}
            onQueued={(queued) => outbox.setText(unsentPart(text, queued))}
          />
        )}
        {busy && (
          <IconButton icon={Square} variant="default" label="Interrupt" title="Interrupt (Esc)" onClick={interrupt} />
        )}
        <IconButton
          icon={ArrowUp}
          variant="primary"
          label="Send"
          title="Send (Enter)"
          disabled={!ready}
          busy={sending && usable}
          onMouseDown={(event) => event.preventDefault()}
          onClick={send}
        />
      </div>
    </div>
  );
}

/** `previews` has the address of each image, by its path. */
function Attachments({ outbox, previews }: { outbox: Outbox; previews: Map<string, string> }) {
  return (
    <ul className="attachments" aria-label="Attachments">
      {outbox.files.map(({ name, path }) => (
        <li key={path}>
          {previews.has(path) ? <img src={previews.get(path)} alt="" /> : <FileText />}
          <span className="truncate">{name}</span>
          <IconButton icon={X} label={`Remove ${name}`} onClick={() => outbox.detach([path])} />
        </li>
      ))}
    </ul>
  );
}
