import { useMutation, useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useState } from "react";
import { usePromptableAgents } from "../api/agents";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { projectsQuery, refetch, useProjects } from "../api/queries";
import type { NewSession } from "../api/types";
import { useDraft } from "../lib/store";
import { Markdown } from "../messages/Markdown";
import { ProjectOptions } from "../projects/ProjectOptions";
import { startSession } from "../sessions/start";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Select, Textarea } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Loaded } from "../ui/states";
import { copyText } from "../ui/toast";
import { bySid, titleOf, type Conversation } from "./conversation";
import { destinationQuery, type Destination } from "./destination";

const OWN_FOLDER = "own";

function hintFor({ folder, gone, project }: Destination) {
  if (gone) return `The folder that it ran in is gone: ${folder}`;
  return project ? undefined : "The folder that it ran in is not a project yet.";
}

/** The choice of a project to go on in. The conversation's own folder is added as one if need be. */
function useDestination(conversation: Conversation) {
  const { admin } = useRights();
  const projects = useProjects().data ?? [];
  const best = useQuery(destinationQuery(conversation)).data;
  const mayAdd = admin && !!best?.folder && !best.project && !best.gone;
  const [picked, choose] = useState<string>();
  const chosen = picked ?? best?.project ?? (mayAdd ? OWN_FOLDER : "");
  const field = (
    <Field label="Project" hint={best && hintFor(best)}>
      <Select required value={chosen} onChange={(event) => choose(event.target.value)}>
        {!chosen && <option value="">Choose one</option>}
        {mayAdd && <option value={OWN_FOLDER}>Add {best.folder}</option>}
        <ProjectOptions />
      </Select>
    </Field>
  );
  const start = useMutation({
    async mutationFn(request: Omit<NewSession, "project_id">) {
      if (chosen !== OWN_FOLDER) return startSession({ ...request, project_id: chosen });
      const { id } = await body(
        api.POST("/api/projects", { body: { path: best?.folder ?? "", node: conversation.node } }),
      );
      await refetch(projectsQuery);
      choose(id);
      return startSession({ ...request, project_id: id });
    },
  });
  const node = projects.find((p) => p.id === chosen)?.node ?? conversation.node;
  return { field, start, node, ready: !!best };
}

interface Props {
  conversation: Conversation;
  onClose: () => void;
}

/** Asks where to resume or fork a conversation whose folder is gone, or is no project. */
export function PlaceDialog({
  conversation,
  verb,
  request,
  onClose,
}: Props & { verb: string; request: Omit<NewSession, "project_id"> }) {
  const { field, start } = useDestination(conversation);
  return (
    <FormDialog
      title={`${verb} “${titleOf(conversation)}”`}
      onClose={onClose}
      onSubmit={() => start.mutate(request)}
      verb={verb}
      action={start}
    >
      {field}
    </FormDialog>
  );
}

export function BriefDialog({ conversation, onClose }: Props) {
  const { control } = useRights();
  const { field, start, node, ready } = useDestination(conversation);
  const offered = usePromptableAgents(node);
  const [wanted, setWanted] = useState(conversation.agent);
  const chosen = offered.find(({ name }) => name === wanted) ?? offered[0];
  const agent = chosen?.name ?? wanted;
  const [next, setNext] = useDraft(`brief.${conversation.id}`);
  const brief = useQuery({
    queryKey: ["brief", conversation.copy],
    queryFn: () => body(api.POST("/api/claude-sessions/{sid}/brief", bySid(conversation))),
    gcTime: 0,
    staleTime: Infinity,
  });
  const markdown = brief.data?.markdown;

  function submit() {
    if (!markdown || !control) return;
    const name = titleOf(conversation);
    const parts = [`Continue “${name}” from this brief.`, markdown];
    if (next.trim()) parts.push("## What to do next", next.trim());
    start.mutateAsync({ agent, birth: "blank", name, prompt: parts.join("\n\n") }).then(
      () => setNext(""),
      () => undefined, // the dialog shows the error
    );
  }

  return (
    <Dialog
      title={control ? "Continue from a brief" : "Brief"}
      className="brief-dialog"
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          <Button icon={Copy} disabled={!markdown} onClick={() => copyText(markdown ?? "")}>
            Copy brief
          </Button>
          {control && (
            <Button type="submit" variant="primary" disabled={!markdown || !ready} busy={start.isPending}>
              Start {chosen?.title}
            </Button>
          )}
        </>
      }
    >
      <p className="muted">A fresh agent of any kind starts from this, with the rest of its context free.</p>
      <div className="card brief" role="group" aria-label="The brief" tabIndex={0}>
        <Loaded query={brief}>{(data) => <Markdown text={data.markdown} />}</Loaded>
      </div>
      {control && (
        <>
          <div className="fields brief-fields">
            {field}
            <Field label="Agent">
              <Select value={agent} onChange={(event) => setWanted(event.target.value)}>
                {offered.map(({ name, title }) => (
                  <option key={name} value={name}>
                    {title}
                  </option>
                ))}
              </Select>
            </Field>
          </div>
          <Field label="What to do next">
            <Textarea
              data-autofocus
              rows={2}
              placeholder="Optional"
              value={next}
              onChange={(event) => setNext(event.target.value)}
            />
          </Field>
        </>
      )}
      <ErrorNotice error={start.error} />
    </Dialog>
  );
}
