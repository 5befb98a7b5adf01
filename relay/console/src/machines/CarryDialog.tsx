import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byId } from "../api/client";
import { projectsQuery, refetch, sessionsQuery, useNodes } from "../api/queries";
import type { Session } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { useAgent } from "../ui/agents";
import { Checkbox, Field, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { showSession } from "../workspace/layout";
import { peersOf } from "./peers";

export function CarryDialog({ session }: { session: Session }) {
  const peers = peersOf(session.node, useNodes().data);
  const mayFork = useAgent(session.agent).can.fork && !!session.claude_session_id;
  const [picked, pick] = useState<string>();
  const [fork, setFork] = useState(false);
  const node = picked ?? (peers.find(({ up }) => up) ?? peers[0])?.name ?? "";
  const carry = useMutation({
    mutationFn: () => body(api.POST("/api/sessions/{id}/carry", { ...byId(session.id), body: { node, fork } })),
    async onSuccess({ id }) {
      await Promise.all([refetch(projectsQuery), refetch(sessionsQuery)]);
      closeDialog();
      showSession(id);
    },
  });
  return (
    <FormDialog
      title={`Continue “${session.name}” on another machine`}
      onClose={closeDialog}
      onSubmit={() => carry.mutate()}
      verb="Continue there"
      action={carry}
    >
      <p className="muted">
        Its branch and its uncommitted changes arrive in a new worktree. Its folder on {session.node} stays as it is.
      </p>
      <Field label="Machine" hint="One of its projects has to be a clone of the same repository.">
        <Select data-autofocus required value={node} onChange={(event) => pick(event.target.value)}>
          {peers.map(({ name, up }) => (
            <option key={name} value={name}>
              {up ? name : `${name} (unreachable)`}
            </option>
          ))}
        </Select>
      </Field>
      {mayFork && (
        <Checkbox
          label="Fork the conversation, and leave this session running"
          checked={fork}
          onChange={(event) => setFork(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
