import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId } from "../api/client";
import { refetch, useSessions } from "../api/queries";
import type { Project } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { plural } from "../lib/format";
import { Checkbox } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/states";
import { toast } from "../ui/toast";

const WHAT_GOES_WITH_FOLDER =
  "Its sessions are deleted; the branch and its commits stay in the repository. " +
  "A worktree with uncommitted changes is not removed.";

export function RemoveProjectDialog({ project }: { project: Project }) {
  const [withFolder, setWithFolder] = useState(!!project.parent);
  const sessions = useSessions().data?.filter((s) => s.project_id === project.id) ?? [];
  const inUse = sessions.filter((s) => (withFolder ? s.process === "live" : s.state !== "trashed")).length;
  const remove = useMutation({
    mutationFn: () => api.DELETE(withFolder ? "/api/projects/{id}/worktree" : "/api/projects/{id}", byId(project.id)),
    onSuccess() {
      void refetch();
      closeDialog();
      toast(`Removed “${project.name}”`);
    },
  });
  return (
    <FormDialog
      title={`Remove “${project.name}”?`}
      onClose={closeDialog}
      onSubmit={() => remove.mutate()}
      verb="Remove"
      danger
      disabled={inUse > 0}
      action={remove}
    >
      <p className="muted">
        Its conversations stay in History. {withFolder ? WHAT_GOES_WITH_FOLDER : "Its folder is not touched."}
      </p>
      {project.parent && (
        <Checkbox
          label={
            <span>
              Delete <code>{project.path}</code>, with the files that git ignores, such as <code>.env</code>
            </span>
          }
          checked={withFolder}
          onChange={(event) => setWithFolder(event.target.checked)}
        />
      )}
      {inUse > 0 && (
        <Notice tone="warning">
          First{" "}
          {withFolder
            ? `stop its ${plural(inUse, "running session")}`
            : `move its ${plural(inUse, "session")} to the trash`}
          .
        </Notice>
      )}
    </FormDialog>
  );
}
