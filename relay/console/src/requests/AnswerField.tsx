import { isEnter } from "../lib/ime";
import { Button } from "../ui/Button";
import { Textarea } from "../ui/Field";
import { copyText } from "../ui/toast";
import { asksApproval, type Request } from "./rules";
import type { TypedAnswer } from "./typed";

interface Props {
  request?: Request;
  typed: TypedAnswer;
  /** The text is on its way to a request that may have closed already. */
  sending: boolean;
  locked: boolean;
  onSubmit: () => void;
}

/** It stays in place when its request closes, so that neither the text nor the focus is lost. */
export function AnswerField({ request, typed, sending, locked, onSubmit }: Props) {
  const { text, setText, leftOver, adopt } = typed;
  const isReason = !!request && asksApproval(request);
  const label = isReason ? "Reason for denying" : "Your answer";
  const ready = !locked && !leftOver && text.trim() !== "";
  const hasOwnButton = !leftOver && !request?.options.some((option) => option.takesText);
  return (
    <>
      <div className="row request-field">
        <Textarea
          rows={1}
          aria-label={leftOver ? "Unsent answer" : label}
          placeholder={isReason ? "Or say what to do instead" : "Type an answer"}
          enterKeyHint="send"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            if (ready) onSubmit();
          }}
        />
        {hasOwnButton && (
          <Button disabled={!ready} onClick={onSubmit}>
            Answer
          </Button>
        )}
      </div>
      {leftOver && !sending && (
        <div className="row request-left-over">
          <span className="grow muted" role="status">
            This was not sent: the request that you typed it for has closed.
          </span>
          {request?.takesText && <Button onClick={adopt}>Use it here</Button>}
          <Button onClick={() => copyText(text)}>Copy</Button>
          <Button onClick={() => setText("")}>Discard</Button>
        </div>
      )}
    </>
  );
}
