import { useMutation } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { refreshConversations } from "../history/conversation";
import { useHistoryFolders, type HistoryFolder } from "../history/folders";
import { formatNumber, plural } from "../lib/format";
import { Button } from "../ui/Button";
import { Checkbox, Field, Input } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/states";
import { toast } from "../ui/toast";

/** A policy in words; empty for none. */
export function describePolicy({ excluded, hotMax, maxAgeDays }: Schemas["Policy"]): string {
  if (excluded) return "Excluded";
  return [hotMax && `Newest ${formatNumber(hotMax)}`, maxAgeDays && `Last ${plural(maxAgeDays, "day")}`]
    .filter(Boolean)
    .join(", ");
}

async function setPolicy(dir: string, { excluded, hotMax, maxAgeDays }: Schemas["Policy"]) {
  await api.PUT("/api/transcripts/populations/{dir}/policy", {
    params: { path: { dir } },
    body: { excluded, hotMax, maxAgeDays },
  });
  await refreshConversations();
}

function PolicyDialog({ folder, onClose }: { folder: HistoryFolder; onClose: () => void }) {
  const { dir, cwd, count } = folder;
  const [excluded, setExcluded] = useState(!!folder.excluded);
  const [hotMax, setHotMax] = useState(String(folder.hotMax ?? ""));
  const [maxAgeDays, setMaxAgeDays] = useState(String(folder.maxAgeDays ?? ""));
  const save = useMutation({
    mutationFn: () =>
      setPolicy(dir, { excluded, hotMax: Number(hotMax) || null, maxAgeDays: Number(maxAgeDays) || null }),
    onSuccess() {
      toast("Scan policy saved", { undo: () => setPolicy(dir, folder) });
      onClose();
    },
  });
  const limit = { type: "number", min: 0, placeholder: "No limit", disabled: excluded };
  return (
    <FormDialog title="Scan policy" onClose={onClose} onSubmit={() => save.mutate()} verb="Save" action={save}>
      <p>
        <span className="mono">{cwd || dir}</span>{" "}
        <span className="muted">
          has {plural(count, "conversation")}. Those past a limit go to the archive: out of the list, but still kept and
          searchable.
        </span>
      </p>
      <div className="fields">
        <Field label="Most conversations to list">
          <Input {...limit} data-autofocus value={hotMax} onChange={(event) => setHotMax(event.target.value)} />
        </Field>
        <Field label="Oldest to list, in days">
          <Input {...limit} value={maxAgeDays} onChange={(event) => setMaxAgeDays(event.target.value)} />
        </Field>
      </div>
      <Checkbox
        label="Exclude this folder from scans"
        checked={excluded}
        onChange={(event) => setExcluded(event.target.checked)}
      />
      {excluded && (
        <Notice tone="warning" icon={TriangleAlert}>
          Commander stops keeping this folder’s new transcripts, apart from those of its own sessions. They cannot be
          searched, and are lost when the agent deletes them.
        </Notice>
      )}
    </FormDialog>
  );
}

export function PolicyButton({ dir }: { dir: string }) {
  const [open, setOpen] = useState(false);
  const folder = useHistoryFolders().data?.find((p) => p.dir === dir);
  return (
    <>
      <Button disabled={!folder} onClick={() => setOpen(true)}>
        Scan policy
      </Button>
      {open && folder && <PolicyDialog folder={folder} onClose={() => setOpen(false)} />}
    </>
  );
}
