import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { useState } from "react";
import { useRights } from "../api/auth";
import { api, body, byId, codeOf } from "../api/client";
import { queryClient } from "../api/queries";
import type { Project } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field, Input } from "../ui/Field";
import { ErrorNotice } from "../ui/states";
import { toast } from "../ui/toast";
import { MergedDialog } from "./MergedDialog";
import { Described, Into, MessageField, Summary } from "./parts";
import { PullRequestState } from "./PullRequestState";
import { pullRequestQuery, refreshWork, useLanding } from "./queries";

export function PullRequestDialog({ project }: { project: Project }) {
  const { admin } = useRights();
  const [into, setInto] = useState<string>();
  const [isClearing, setClearing] = useState(false);
  const [wantsAnother, setWantsAnother] = useState(false);
  const landing = useLanding(project, { into });
  const pull = useQuery({ ...pullRequestQuery(project), refetchOnMount: "always" });
  const [typedTitle, setTitle] = useState<string>();
  const [typedText, setText] = useState<string>();
  const [draft, setDraft] = useState(false);
  const [subject = "", ...lines] = landing.data?.mergeMessage.split("\n") ?? [];
  const title = typedTitle ?? subject;
  const text = typedText ?? lines.join("\n").trim();
  const isOpen = pull.data?.state === "open" || pull.data?.state === "draft";

  const push = useMutation({
    mutationFn: (force: boolean) =>
      body(
        api.POST("/api/projects/{id}/pull-request", {
          ...byId(project.id),
          body: { title, body: text, into, draft, force },
        }),
      ),
    onSuccess(now) {
      toast(isOpen ? `Pushed to #${now.number}` : `Opened #${now.number}`);
      queryClient.setQueryData(pullRequestQuery(project).queryKey, now);
    },
    onSettled: () => void refreshWork(),
  });
  if (isClearing && pull.data && landing.data) {
    return (
      <MergedDialog project={project} merge={{ ...landing.data, base: pull.data.base }}>
        #{pull.data.number} has been merged on GitHub.
      </MergedDialog>
    );
  }

  const isDone = pull.data?.state === "merged" && !wantsAnother;
  const isBehind = codeOf(push.error) === "push_behind";
  return (
    <Dialog
      title={`Pull request for “${project.name}”`}
      onClose={closeDialog}
      onSubmit={isDone ? undefined : () => push.mutate(false)}
      footer={
        <>
          <Button onClick={closeDialog}>Close</Button>
          {!isDone && (pull.data ?? pull.error) && (
            <Button icon={RotateCw} busy={pull.isFetching} onClick={() => void pull.refetch()}>
              Refresh
            </Button>
          )}
          {isBehind && (
            <Button variant="danger" onClick={() => push.mutate(true)}>
              Push by force
            </Button>
          )}
          {!isDone && (
            <Button type="submit" variant="primary" disabled={!pull.isSuccess || !landing.data} busy={push.isPending}>
              {isOpen ? "Push" : "Open pull request"}
            </Button>
          )}
          {isDone && <Button onClick={() => setWantsAnother(true)}>Open another…</Button>}
          {isDone && admin && (
            <Button variant="primary" disabled={!landing.data} onClick={() => setClearing(true)}>
              Clear up…
            </Button>
          )}
        </>
      }
    >
      {pull.data && <PullRequestState pull={pull.data} />}
      {!isDone && <Described query={landing}>{(data) => <Summary landing={data} />}</Described>}
      {!isOpen && !isDone && !pull.error && (
        <>
          <Field label="Title">
            <Input data-autofocus maxLength={256} value={title} onChange={(event) => setTitle(event.target.value)} />
          </Field>
          <Into project={project} landing={landing.data} value={into} onChange={setInto} />
          <MessageField label="Description" value={text} onChange={setText} />
          <Checkbox label="As a draft" checked={draft} onChange={(event) => setDraft(event.target.checked)} />
        </>
      )}
      <ErrorNotice error={push.error ?? pull.error} />
    </Dialog>
  );
}
