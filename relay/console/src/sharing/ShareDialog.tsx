import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDown, Link2, ShieldCheck, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { bySid, titleOf, type Conversation } from "../history/conversation";
import { formatTime, plural } from "../lib/format";
import { Button } from "../ui/Button";
import { CopyField } from "../ui/CopyField";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Segmented, Select } from "../ui/Field";
import { ErrorNotice, ErrorState, Loading, Notice } from "../ui/states";
import { Preview } from "./Preview";
import { isLocalOnly, publish, saveFile, type Share, type Snapshot } from "./shares";
import "./sharing.css";

const HOUR_MS = 3_600_000;
const WEEK_HOURS = 7 * 24;

const lives = [
  { hours: 1, label: "Expires in an hour" },
  { hours: 24, label: "Expires in a day" },
  { hours: WEEK_HOURS, label: "Expires in a week" },
  { hours: 30 * 24, label: "Expires in 30 days" },
  { hours: 365 * 24, label: "Expires in a year" },
];

const details = [
  { value: "full", label: "Everything" },
  { value: "plain", label: "Only what was said" },
] as const;

function Made({ share }: { share: Share }) {
  return (
    <>
      <CopyField label="Link" value={share.url} />
      <p className="muted">
        Anyone who has it can read this snapshot until {formatTime(share.expiresAt)}. You can revoke it under{" "}
        <Link href="/settings/shares">Settings, Shares</Link>.
      </p>
      {isLocalOnly(share.url) && (
        <Notice tone="warning" icon={TriangleAlert}>
          This address works only on this machine. Send the HTML file, or start Commander with <code>--public-url</code>
          .
        </Notice>
      )}
    </>
  );
}

function Masking({ snapshot: { masked } }: { snapshot: Snapshot }) {
  return (
    <Notice icon={ShieldCheck}>
      {masked > 0 ? `Secrets are masked in ${plural(masked, "place")}.` : "No secret was found."} Masking does not catch
      everything, so read this before you share it.
    </Notice>
  );
}

/** Shows a masked snapshot of a conversation, and then makes a link to it or saves it. */
export default function ShareDialog({ conversation, onClose }: { conversation: Conversation; onClose: () => void }) {
  const { control } = useRights();
  const [detail, setDetail] = useState<Snapshot["detail"]>("full");
  const [hours, setHours] = useState(WEEK_HOURS);
  const [unfolded, setUnfolded] = useState(false);
  const taken = useQuery({
    queryKey: ["snapshots", conversation.copy, detail],
    queryFn: () => body(api.POST("/api/claude-sessions/{sid}/snapshots", { ...bySid(conversation), body: { detail } })),
    // What was looked at must be what is shared, so nothing may take it anew.
    staleTime: "static",
    gcTime: 0,
  });
  const snapshot = taken.data;
  const share = useMutation({ mutationFn: (shown: Snapshot) => publish(shown, hours * HOUR_MS) });
  const save = useMutation({ mutationFn: saveFile });
  const mayShare = control && !share.data;

  const footer = (
    <>
      <Button
        icon={FileDown}
        disabled={!snapshot}
        busy={save.isPending}
        onClick={() => snapshot && save.mutate(snapshot)}
      >
        Save as HTML
      </Button>
      {mayShare ? (
        <Button type="submit" variant="primary" icon={Link2} disabled={!snapshot} busy={share.isPending}>
          Make a link
        </Button>
      ) : (
        <Button onClick={onClose}>Done</Button>
      )}
    </>
  );
  return (
    <Dialog
      title={`Share “${titleOf(snapshot ?? conversation)}”`}
      className="share-dialog"
      onClose={onClose}
      onSubmit={() => mayShare && snapshot && share.mutate(snapshot)}
      footer={footer}
    >
      {share.data ? (
        <Made share={share.data} />
      ) : (
        <>
          <div className="row share-options">
            <Segmented label="What to include" value={detail} options={details} onChange={setDetail} />
            {detail === "full" && (
              <Checkbox label="Unfold all" checked={unfolded} onChange={(event) => setUnfolded(event.target.checked)} />
            )}
            {control && (
              <Select aria-label="Expiry" value={hours} onChange={(event) => setHours(Number(event.target.value))}>
                {lives.map((life) => (
                  <option key={life.hours} value={life.hours}>
                    {life.label}
                  </option>
                ))}
              </Select>
            )}
          </div>
          {snapshot && <Masking snapshot={snapshot} />}
        </>
      )}
      <div className="share-preview">
        {snapshot && <Preview key={snapshot.id} id={snapshot.id} unfolded={unfolded} onEscape={onClose} />}
        {taken.isLoadingError && <ErrorState title="It cannot be shared" error={taken.error} retry={taken.refetch} />}
        {taken.isPending && <Loading label="Masking secrets" />}
      </div>
      <ErrorNotice error={share.error ?? save.error} />
    </Dialog>
  );
}
