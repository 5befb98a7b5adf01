import { useMutation } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api, body, codeOf } from "../api/client";
import { nodesQuery, refetch } from "../api/queries";
import type { Schemas } from "../api/types";
import { formatTime, messageOf } from "../lib/format";
import { Button } from "../ui/Button";
import { CopyField } from "../ui/CopyField";
import { Dialog } from "../ui/Dialog";
import { Field, Input, Segmented } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/states";
import { toast } from "../ui/toast";

const ways = [
  { value: "ssh", label: "The server reaches it" },
  { value: "join", label: "It reaches the server" },
] as const;

function Invitation({ invite, onClose }: { invite: Schemas["NodeInvite"]; onClose: () => void }) {
  return (
    <Dialog title="Run this on the machine" onClose={onClose} footer={<Button onClick={onClose}>Done</Button>}>
      <CopyField label="The command" value={invite.command} />
      <p className="muted">
        It works once, until {formatTime(invite.expiresAt)}. The server may then start any program there as that user.
      </p>
      {invite.warning && (
        <Notice tone="warning" icon={TriangleAlert}>
          {invite.warning}
        </Notice>
      )}
    </Dialog>
  );
}

export function AddMachineDialog({ onClose }: { onClose: () => void }) {
  const [way, setWay] = useState<"ssh" | "join">("ssh");
  const [ssh, setSsh] = useState("");
  const [name, setName] = useState("");
  const [archive, setArchive] = useState<string>();
  const invite = useMutation({
    mutationFn: () => body(api.POST("/api/node-invites", { body: { name } })),
    gcTime: 0,
  });
  const add = useMutation({
    mutationFn: (install: boolean) => body(api.POST("/api/nodes", { body: { ssh, name, archive, install } })),
    async onSuccess(node) {
      await refetch(nodesQuery);
      toast(`${node.name} is up`);
      onClose();
    },
    onError: (error) => codeOf(error) === "needs_archive" && setArchive(""),
  });
  if (invite.data) return <Invitation invite={invite.data} onClose={onClose} />;
  const needsInstall = way === "ssh" && codeOf(add.error) === "needs_install";
  const sshVerb = needsInstall ? "Install and add" : "Add";
  return (
    <Dialog
      title="Add a machine"
      onClose={onClose}
      onSubmit={() => (way === "ssh" ? add.mutate(needsInstall) : invite.mutate())}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={add.isPending || invite.isPending}>
            {way === "ssh" ? sshVerb : "Make an invitation"}
          </Button>
        </>
      }
    >
      <Segmented label="Which reaches the other" value={way} options={ways} onChange={setWay} />
      {way === "ssh" && (
        <Field label="SSH target" hint="The server uses its user’s own ssh. The login has to work without a question.">
          <Input
            data-autofocus
            required
            className="mono"
            placeholder="user@box"
            maxLength={300}
            value={ssh}
            onChange={(event) => {
              setSsh(event.target.value);
              add.reset(); // the question was about another machine
            }}
          />
        </Field>
      )}
      <Field label="Name">
        <Input
          placeholder="Its host name"
          maxLength={64}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      {way === "ssh" && archive !== undefined && (
        <Field label="Release archive" hint="Its path on the server.">
          <Input className="mono" value={archive} onChange={(event) => setArchive(event.target.value)} />
        </Field>
      )}
      {needsInstall ? <p>{messageOf(add.error)}</p> : <ErrorNotice error={way === "ssh" ? add.error : invite.error} />}
    </Dialog>
  );
}
