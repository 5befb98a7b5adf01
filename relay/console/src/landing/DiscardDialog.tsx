import { useMutation } from "@tanstack/react-query";
import type { Project } from "../api/types";
import { plural } from "../lib/format";
import { FormDialog } from "../ui/FormDialog";
import { announceDiscards, discardWorktree, type Discard } from "./queries";

/** Discards one worktree, or all of a task's. If one is refused, those before it can still be brought back. */
export function DiscardDialog({ projects, onClose }: { projects: Project[]; onClose: () => void }) {
  const discard = useMutation({
    async mutationFn() {
      const discards: Discard[] = [];
      try {
        for (const { id } of projects) discards.push(await discardWorktree(id));
      } finally {
        announceDiscards(discards);
      }
    },
    onSuccess: onClose,
  });
  const [first, second] = projects;
  return (
    <FormDialog
      title={first && !second ? `Discard “${first.name}”?` : `Discard ${plural(projects.length, "worktree")}?`}
      onClose={onClose}
      onSubmit={() => discard.mutate()}
      verb="Discard"
      danger
      action={discard}
    >
      <p className="muted">
        A worktree’s sessions end, and its folder and branch are removed. Its commits and uncommitted work are first
        kept in the repository, so you can restore it from the trash. Its conversations stay in History.
      </p>
      <p className="muted">
        Files that git ignores, such as <code>.env</code>, are not kept.
      </p>
    </FormDialog>
  );
}
