import { useMutation } from "@tanstack/react-query";
import { Bot, GitMerge } from "lucide-react";
import { useState } from "react";
import { api, body, byId, codeOf } from "../api/client";
import type { Project, Schemas } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { sentence } from "../lib/format";
import { savedStore, useStore } from "../lib/store";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Segmented } from "../ui/Field";
import { ErrorNotice, Notice, Prose } from "../ui/states";
import { toast } from "../ui/toast";
import { showSession } from "../workspace/layout";
import { MergedDialog } from "./MergedDialog";
import { Described, Into, MessageField, Summary } from "./parts";
import { refreshWork, useLanding, type Strategy } from "./queries";

const lastStrategy = savedStore<Strategy>("mergeStrategy", "squash");

const strategies = [
  { value: "squash", label: "Squash" },
  { value: "merge", label: "Merge commit" },
  { value: "rebase", label: "Rebase" },
] as const;

export function MergeDialog({ project }: { project: Project }) {
  const strategy = useStore(lastStrategy);
  const [into, setInto] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const landing = useLanding(project, { strategy, into });
  const isRebase = strategy === "rebase";
  const suggested = isRebase ? landing.data?.commitMessage : landing.data?.mergeMessage;

  const merge = useMutation({
    mutationFn: () =>
      body(api.POST("/api/projects/{id}/merge", { ...byId(project.id), body: { strategy, into, message: typed } })),
    onSuccess: () => void refreshWork(),
    onError: () => landing.refetch(),
  });
  const resolve = useMutation({
    mutationFn: () => body(api.POST("/api/projects/{id}/resolve", { ...byId(project.id), body: { strategy, into } })),
    onSuccess(asked) {
      closeDialog();
      void refreshWork();
      showSession(asked.session_id);
      toast(asked.hold ?? "The agent has been asked. Merge again when it is done.");
    },
  });
  if (merge.data) {
    const { base, branch, commit } = merge.data;
    return (
      <MergedDialog project={project} merge={merge.data}>
        <code>{base}</code> has the work of <code>{branch}</code>, as <code>{commit.slice(0, 7)}</code>. Nothing was
        pushed.
      </MergedDialog>
    );
  }

  const obstacle = landing.data?.obstacle;
  const isShownAsObstacle = !!obstacle && codeOf(merge.error) === obstacle.code;
  const conflicts = obstacle?.code === "conflict";
  const needsMessage = !isRebase || landing.data?.uncommitted !== 0;
  const lacksMessage = needsMessage && !conflicts && typed?.trim() === "";
  return (
    <Dialog
      title={`Merge “${project.name}”`}
      onClose={closeDialog}
      onSubmit={() => (conflicts ? resolve.mutate() : merge.mutate())}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          {obstacle && !conflicts ? (
            <Button busy={landing.isFetching} onClick={() => void landing.refetch()}>
              Check again
            </Button>
          ) : (
            <Button
              type="submit"
              variant="primary"
              icon={conflicts ? Bot : GitMerge}
              disabled={!landing.data || landing.isPlaceholderData || lacksMessage}
              busy={merge.isPending || resolve.isPending}
            >
              {conflicts ? "Ask the agent to resolve" : "Merge"}
            </Button>
          )}
        </>
      }
    >
      <Described query={landing}>{(data) => <Summary landing={data} />}</Described>
      <div className="landing-choices">
        <Segmented label="How to merge" value={strategy} options={strategies} onChange={(s) => lastStrategy.set(s)} />
        <Into project={project} landing={landing.data} value={into} onChange={setInto} />
      </div>
      {needsMessage && (
        <MessageField
          label={isRebase ? "Message for the uncommitted work" : "Message"}
          value={typed ?? suggested ?? ""}
          onChange={setTyped}
        />
      )}
      {landing.data?.agentWorking && (
        <Notice tone="warning">The agent is in the middle of a turn, so the work may be half done.</Notice>
      )}
      {obstacle && <ObstacleNotice obstacle={obstacle} />}
      <ErrorNotice error={resolve.error ?? (isShownAsObstacle ? null : merge.error)} />
    </Dialog>
  );
}

function ObstacleNotice({ obstacle }: { obstacle: Schemas["Obstacle"] }) {
  if (obstacle.code !== "conflict")
    return (
      <Notice tone={obstacle.code === "nothing_to_merge" ? "neutral" : "warning"}>
        <Prose text={sentence(obstacle.message)} />
      </Notice>
    );
  return (
    <Notice tone="warning">
      These files conflict. The agent can resolve them in its worktree, and then you merge again.
      <ul className="landing-files">
        {obstacle.files?.map((file) => (
          <li key={file}>
            <code>{file}</code>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
