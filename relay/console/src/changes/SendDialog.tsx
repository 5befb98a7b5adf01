import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { api, body, byId } from "../api/client";
import { plural, sentence } from "../lib/format";
import { useDraft } from "../lib/store";
import { exact } from "../messages/text";
import { announceQueued } from "../queue/actions";
import { IconButton } from "../ui/Button";
import { Field, Textarea } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { attempt, toast } from "../ui/toast";
import { changesChanged, removeDraft, reviewChanged } from "./actions";
import { Quote } from "./Notes";
import { describeLines } from "./patch";
import type { Draft } from "./queries";

export function SendDialog({ id, drafts, onClose }: { id: string; drafts: Draft[]; onClose: () => void }) {
  const [text, setText] = useDraft(`review.${id}`);
  const send = useMutation({
    async mutationFn() {
      const request = { ...byId(id), body: { drafts: drafts.map((draft) => draft.id), text } };
      const sent = await body(api.POST("/api/sessions/{id}/review", request)).finally(() => void reviewChanged(id));
      setText("");
      onClose();
      void changesChanged(id);
      announceQueued(id, "The review", sent);
      if (sent.warning) toast(sentence(sent.warning), { failed: true });
    },
  });
  const empty = drafts.length === 0 && !text.trim();
  return (
    <FormDialog
      title="Send review"
      onClose={onClose}
      onSubmit={() => send.mutate()}
      verb={drafts.length > 0 ? `Send ${plural(drafts.length, "comment")}` : "Send"}
      disabled={empty}
      action={send}
    >
      <Field label="About the changes as a whole" hint="The agent gets all of this as one prompt, once it is idle.">
        <Textarea data-autofocus rows={3} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
      {drafts.length === 0 && <p className="muted">To comment on a line, press its number in the diff.</p>}
      <ul className="comment-list" aria-label="Comments">
        {drafts.map((draft) => (
          <li key={draft.id} className="comment">
            <div className="row comment-head">
              <span className="grow faint">
                {exact(draft.path)}, {describeLines(draft)}
              </span>
              <IconButton icon={Trash2} label="Delete comment" onClick={attempt(() => removeDraft(id, draft.id))} />
            </div>
            <Quote place={draft} />
            <p className="comment-text">{exact(draft.text)}</p>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
