import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useRef, useState } from "react";
import { useConfig, useRights } from "../api/auth";
import { api, body } from "../api/client";
import { projectsQuery, refetch, useNodes } from "../api/queries";
import type { Project } from "../api/types";
import { closeDialog, dialog } from "../app/dialogs";
import { touch } from "../lib/device";
import { messageOf } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Field, Input, Select } from "../ui/Field";
import { moveFocus } from "../ui/focus";
import { FormDialog } from "../ui/FormDialog";
import "./projects.css";

const inside = (path: string) => path.replace(/\/?$/, "/");

/** Adds a project, and goes on to its first session. */
export function AddProjectThenStart() {
  const { control } = useRights();
  const start = ({ id }: Project) => dialog.set(control ? { kind: "newSession", projectId: id } : undefined);
  return <AddProjectDialog onAdded={start} onClose={closeDialog} />;
}

interface Props {
  /** A form that needs a project leaves this out: it takes the dialog's place as soon as there is one. */
  onAdded?: (project: Project) => void;
  onClose: () => void;
}

/** A path that completes as it is typed, over the folders to click through. */
export function AddProjectDialog({ onAdded, onClose }: Props) {
  const nodes = useNodes().data ?? [];
  const [node, setNode] = useState(useConfig()?.node ?? "");
  const [path, setPath] = useState("~/");
  const input = useRef<HTMLInputElement>(null);

  const typed = path.trim().replace(/^["']|["']$/g, "");
  const cut = typed.lastIndexOf("/") + 1;
  const directory = typed.slice(0, cut);
  const start = typed.slice(cut).toLowerCase();
  const listing = useQuery({
    queryKey: ["folders", node, directory],
    queryFn: () =>
      body(api.GET("/api/nodes/{name}/folders", { params: { path: { name: node }, query: { path: directory } } })),
    enabled: !!node,
    placeholderData: keepPreviousData,
  });
  const parent = listing.data?.parent;
  const showsHidden = start.startsWith(".");
  const folders = listing.data?.folders
    .filter(({ name }) => name.toLowerCase().includes(start))
    .filter(({ name }) => showsHidden || !name.startsWith("."));

  const add = useMutation({
    mutationFn: () => body(api.POST("/api/projects", { body: { path, node: node || undefined } })),
    async onSuccess(project) {
      await refetch(projectsQuery);
      onAdded?.(project);
    },
  });

  function enter(folder: string) {
    setPath(inside(folder));
    add.reset();
    if (!touch.get()) input.current?.focus(); // on a touch screen it would raise the keyboard
  }

  return (
    <FormDialog
      title="Add a project"
      onClose={onClose}
      onSubmit={() => add.mutate()}
      verb="Add this folder"
      action={add}
    >
      <p className="muted">A project is a folder in which agents work. A task needs a git repository.</p>
      {nodes.length > 1 && (
        <Field label="Machine">
          <Select value={node} onChange={(event) => setNode(event.target.value)}>
            {nodes.map(({ name, up }) => (
              <option key={name} value={name} disabled={!up}>
                {up ? name : `${name} (down)`}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <div className="stack" onKeyDown={(event) => moveFocus(event, "input, button")}>
        <Field label="Folder">
          <Input
            ref={input}
            data-autofocus
            required
            className="mono"
            value={path}
            onChange={(event) => setPath(event.target.value)}
          />
        </Field>
        <div className="card folders" role="group" aria-label="Folders">
          {parent && !start && (
            <button type="button" onClick={() => enter(parent)}>
              <CornerLeftUp />
              <span className="muted">Parent folder</span>
            </button>
          )}
          {folders?.map((folder) => (
            <button key={folder.path} type="button" onClick={() => enter(folder.path)}>
              {folder.git ? <FolderGit2 /> : <Folder />}
              <span className="grow truncate">{folder.name}</span>
              {folder.git && <Badge>git</Badge>}
            </button>
          ))}
          {listing.error && <p className="faint">{messageOf(listing.error)}</p>}
          {folders?.length === 0 && (
            <p className="faint">{start ? "No folder here has that name." : "There are no folders inside this one."}</p>
          )}
          {listing.data?.truncated && <p className="faint">There are more. Type the rest of the path.</p>}
        </div>
      </div>
    </FormDialog>
  );
}
