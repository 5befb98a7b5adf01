import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useProjects } from "../api/queries";
import type { Session } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { ProjectOptions } from "../projects/ProjectOptions";
import { startSession } from "../sessions/start";
import { Field, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

/** The way on from a session whose machine cannot be reached. */
export function ForkElsewhereDialog({ session }: { session: Session }) {
  const { agent, surface, name, node, claude_session_id: conversation } = session;
  const projects = useProjects().data ?? [];
  const [project, choose] = useState("");
  const fork = useMutation({
    mutationFn: () =>
      startSession({ project_id: project, agent, surface, birth: "fork", from: conversation ?? undefined }),
    onSuccess: closeDialog,
  });
  return (
    <FormDialog
      title={`Fork “${name}” elsewhere`}
      onClose={closeDialog}
      onSubmit={() => fork.mutate()}
      verb="Fork"
      action={fork}
    >
      <p className="muted">
        The agent may still be at work on {node}. A fork has the conversation as far as the server has heard it, and
        none of the files that were changed there.
      </p>
      <Field label="Project">
        <Select data-autofocus required value={project} onChange={(event) => choose(event.target.value)}>
          <option value="">Choose one</option>
          <ProjectOptions projects={projects.filter((other) => other.node !== node)} />
        </Select>
      </Field>
    </FormDialog>
  );
}
