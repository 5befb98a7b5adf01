import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byId } from "../api/client";
import type { Project } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { plural } from "../lib/format";
import { FormDialog } from "../ui/FormDialog";
import { toast } from "../ui/toast";
import { Described, MessageField } from "./parts";
import { refreshWork, useLanding } from "./queries";

export function CommitDialog({ project }: { project: Project }) {
  const landing = useLanding(project);
  const [typed, setTyped] = useState<string>();
  const message = typed ?? landing.data?.commitMessage ?? "";
  const commit = useMutation({
    mutationFn: () => body(api.POST("/api/projects/{id}/commit", { ...byId(project.id), body: { message } })),
    onSuccess(made) {
      closeDialog();
      void refreshWork();
      toast(`Committed ${plural(made.files, "file")} on ${made.branch}`);
    },
  });
  return (
    <FormDialog
      title={`Commit in “${project.name}”`}
      onClose={closeDialog}
      onSubmit={() => commit.mutate()}
      verb="Commit"
      disabled={!message.trim()}
      action={commit}
    >
      <Described query={landing}>
        {({ uncommitted, branch }) => (
          <p className="muted landing-summary">
            {uncommitted ? plural(uncommitted, "uncommitted file") : "Nothing is uncommitted"} on{" "}
            <code>{branch || "a detached HEAD"}</code>.
          </p>
        )}
      </Described>
      <MessageField label="Message" value={message} onChange={setTyped} />
    </FormDialog>
  );
}
