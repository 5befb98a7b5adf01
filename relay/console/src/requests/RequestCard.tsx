import { ClipboardList, MessageCircleQuestion, ShieldQuestion, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "../api/auth";
import { cx } from "../lib/format";
import { exact } from "../messages/text";
import { ErrorNotice } from "../ui/states";
import { AnswerField } from "./AnswerField";
import { useAnswering, useArmed } from "./answering";
import { OptionList, Options } from "./Options";
import "./requests.css";
import { answerWith, matterOf, type Request } from "./rules";
import { useTypedAnswer } from "./typed";

const icons: Record<string, LucideIcon | undefined> = {
  permission: ShieldQuestion,
  trust: ShieldQuestion,
  plan: ClipboardList,
};

interface Props {
  sessionId: string;
  /** Tells it from the other cards in a list. */
  sessionName?: string;
  /** Unset while the session waits at nothing. The card then shows only text that was left unsent. */
  request?: Request;
  /** The request may be out of date. */
  stale?: boolean;
  /** Changes whenever the card moves on the screen, perhaps under a finger. */
  place?: string;
  /** How many more are waiting behind it. */
  queued?: number;
  /** Shown in place of the request's plain detail. */
  detail?: ReactNode;
}

/** A request and its answers. It never takes the focus, so a key meant for a message cannot answer it. */
export function RequestCard({ sessionId, sessionName, request, stale, place = "", queued = 0, detail }: Props) {
  const { control } = useRights();
  const typed = useTypedAnswer(sessionId, request);
  const answering = useAnswering(sessionId, request?.id, ({ text }) => {
    if (text && typed.text.startsWith(text)) typed.setText(typed.text.slice(text.length).trimStart());
  });
  const armed = useArmed(`${place} ${request?.id ?? ""}`);
  const locked = !armed || !!stale || answering.sent;
  const hasField = control && (!!request?.takesText || typed.text !== "");
  if (!request && !hasField) return null;

  const title = request?.title ?? "Unsent text";
  return (
    <form
      className="request"
      aria-label={sessionName ? `${sessionName}: ${title}` : title}
      onSubmit={(event) => event.preventDefault()}
    >
      {request && <Head request={request} queued={queued} />}
      {request && (detail ?? request.detail) && (
        <div key={`detail ${matterOf(request)}`} className="request-body" tabIndex={0}>
          {detail ?? (
            <p className={cx("request-detail", request.kind === "permission" && "mono")}>{exact(request.detail)}</p>
          )}
        </div>
      )}
      {request && !control && <OptionList options={request.options} />}
      {request && control && (
        // The next request gets new buttons, so that a key or a finger that is still down does not press them.
        <Options
          key={matterOf(request)}
          options={request.options}
          locked={locked}
          onChoose={(option) => answering.send(answerWith(request, option, typed.leftOver ? "" : typed.text))}
        />
      )}
      {hasField && (
        <AnswerField
          request={request}
          typed={typed}
          sending={!!answering.pendingText}
          locked={locked}
          onSubmit={() => request && answering.send({ requestId: request.id, text: typed.text })}
        />
      )}
      <ErrorNotice error={answering.error} />
    </form>
  );
}

function Head({ request, queued }: { request: Request; queued: number }) {
  const Icon = icons[request.kind] ?? MessageCircleQuestion;
  return (
    <div className="row request-head">
      <Icon />
      <strong className="grow">{exact(request.title)}</strong>
      {queued > 0 && <span className="faint">{queued} more after this</span>}
    </div>
  );
}
