import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft, Delete, SendHorizontal } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { api, byId } from "../api/client";
import type { Session } from "../api/types";
import { unsentPart, useDraft } from "../lib/store";
import { QueueTextButton } from "../queue/QueueControls";
import type { Request } from "../requests/rules";
import { useTypedAnswer } from "../requests/typed";
import { AttachButton } from "../ui/AttachButton";
import { IconButton } from "../ui/Button";
import { Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/states";
import type { Emulator } from "./emulator";
import { pasteFiles } from "./input";

/** The likeliest first. */
const CONTROL_LETTERS = "CDORLTUZABEFGHIJKMNPQSVWXY".split("");

/** A button that leaves the focus, and so the phone's keyboard, where it is. */
function Key({
  label,
  pressed,
  disabled,
  onPress,
  children,
}: {
  label: string;
  pressed?: boolean;
  disabled?: boolean;
  onPress: () => void;
  children?: ReactNode;
}) {
  return (
    <button
      type="button"
      className="key"
      aria-label={children ? label : undefined}
      aria-pressed={pressed}
      disabled={disabled}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onPress}
    >
      {children ?? label}
    </button>
  );
}

function Keys({ emulator: { terminal, type }, noEnter }: { emulator: Emulator; noEnter: boolean }) {
  const [ctrl, setCtrl] = useState(false);
  const arrow = (letter: string) => () =>
    type((terminal?.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter);
  return (
    <>
      {ctrl && (
        <div className="keys keys-more" role="group" aria-label="More keys">
          <Key label="Backspace" onPress={() => type("\x7f")}>
            <Delete />
          </Key>
          <Key label="PgUp" onPress={() => type("\x1b[5~")} />
          <Key label="PgDn" onPress={() => type("\x1b[6~")} />
          {CONTROL_LETTERS.map((letter) => (
            <Key
              key={letter}
              label={`Ctrl+${letter}`}
              onPress={() => type(String.fromCharCode(letter.charCodeAt(0) - 64))}
            >
              ^{letter}
            </Key>
          ))}
        </div>
      )}
      <div className="keys" role="group" aria-label="Keys">
        <Key label="Esc" onPress={() => type("\x1b")} />
        <Key label="Tab" onPress={() => type("\t")} />
        <Key label="Shift+Tab" onPress={() => type("\x1b[Z")}>
          ⇧Tab
        </Key>
        <Key label="Ctrl" pressed={ctrl} onPress={() => setCtrl(!ctrl)} />
        <Key label="Left" onPress={arrow("D")}>
          <ArrowLeft />
        </Key>
        <Key label="Up" onPress={arrow("A")}>
          <ArrowUp />
        </Key>
        <Key label="Down" onPress={arrow("B")}>
          <ArrowDown />
        </Key>
        <Key label="Right" onPress={arrow("C")}>
          <ArrowRight />
        </Key>
        <Key label="Enter" disabled={noEnter} onPress={() => type("\r")}>
          <CornerDownLeft />
        </Key>
      </div>
    </>
  );
}

interface Props {
  session: Session;
  emulator: Emulator;
  /** What the agent is waiting at. */
  request?: Request;
}

/** Text is composed in a field of the page's own and sent whole, so a word that the keyboard corrects arrives once. */
export function Composer({ session, emulator, request }: Props) {
  const [draft, setDraft] = useDraft(`terminal.${session.id}`);
  const answer = useTypedAnswer(session.id, request);
  const { link } = emulator;
  const usable = link.connection.state === "open" && !link.dead;
  const waiting = !!request || link.status?.activity === "waiting";
  const input = (text: string, submit: boolean) =>
    api.POST("/api/sessions/{id}/input", { ...byId(session.id), body: { text, submit } });
  const forgetSent = (sent: string) => setDraft(unsentPart(draft, sent));
  const send = useMutation({
    async mutationFn(text: string) {
      // The server would take it for an option of whichever request is open by then.
      if (waiting && /^\d+$/.test(text.trim()))
        throw new Error("the agent is waiting; choose one of its options above");
      await input(text, true);
    },
    onSuccess: (_, sent) => forgetSent(sent),
  });

  // A refusal is about the screen as it was then.
  const { reset, isError } = send;
  const forgetRefusal = useEffectEvent(() => isError && reset());
  useEffect(() => {
    if (!waiting) forgetRefusal();
  }, [waiting]);

  return (
    <div className="phone-composer">
      <fieldset disabled={!usable}>
        {/* Someone who has typed text takes Enter for "send", but it would confirm the highlighted choice. */}
        <Keys emulator={emulator} noEnter={waiting && (draft !== "" || answer.text !== "")} />
      </fieldset>
      {draft !== "" && <ErrorNotice error={send.error} />}
      <div className="phone-composer-row">
        <AttachButton
          disabled={!usable || waiting}
          onFiles={(files) => void pasteFiles(session.id, files, (path) => input(path, false))}
        />
        <Textarea
          aria-label="Message"
          rows={1}
          placeholder={session.agent === "shell" ? "Command" : "Message"}
          {...(session.agent === "shell" && { autoCapitalize: "off", autoCorrect: "off", spellCheck: false })}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <QueueTextButton session={session} text={draft} onQueued={forgetSent} />
        <IconButton
          icon={SendHorizontal}
          variant="primary"
          label="Send"
          disabled={!usable || draft.trim() === ""} // blanks alone would be a bare Enter
          busy={send.isPending}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => send.mutate(draft)}
        />
      </div>
    </div>
  );
}
