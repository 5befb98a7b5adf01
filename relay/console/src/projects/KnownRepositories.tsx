import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderGit2 } from "lucide-react";
import { useConfig } from "../api/auth";
import { api, body } from "../api/client";
import { projectsQuery, refetch } from "../api/queries";
import { dialog } from "../app/dialogs";
import { useHistoryFolders } from "../history/folders";
import { plural } from "../lib/format";
import { ErrorNotice } from "../ui/states";
import "./projects.css";

const LOOKED_AT = 30;
const SHOWN = 6;

const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

/** Returns those of the folders that are repositories on a node now. */
async function repositoriesAmong(node: string, folders: string[]) {
  const list = (path: string) =>
    body(api.GET("/api/nodes/{name}/folders", { params: { path: { name: node }, query: { path } } }));
  // History also names folders that are gone, or on another machine.
  const listings = await Promise.allSettled([...new Set(folders.map(parentOf))].map(list));
  const entries = listings.flatMap((listing) => (listing.status === "fulfilled" ? listing.value.folders : []));
  return entries.filter((entry) => entry.git).map((entry) => entry.path);
}

/** The repositories that the user's conversations name, the latest first. Choosing one begins a task there. */
export default function KnownRepositories() {
  const node = useConfig()?.node ?? "";
  const used = (useHistoryFolders().data ?? []).filter((p) => p.cwd).slice(0, LOOKED_AT);
  const folders = used.map((p) => p.cwd);
  const repositories = useQuery({
    queryKey: ["repositories", node, folders],
    queryFn: () => repositoriesAmong(node, folders),
    enabled: !!node,
  }).data;
  const add = useMutation({
    mutationFn: (path: string) => body(api.POST("/api/projects", { body: { path, node } })),
    async onSuccess(project) {
      await refetch(projectsQuery);
      dialog.set({ kind: "newTask", projectId: project.id });
    },
  });

  const offered = used.filter((p) => repositories?.includes(p.cwd)).slice(0, SHOWN);
  if (offered.length === 0) return null;
  return (
    <section className="known-repositories stack" aria-labelledby="known-repositories">
      <h2 id="known-repositories">Start a task where your agents have worked</h2>
      <div className="card folders">
        {offered.map(({ cwd, count }) => (
          <button key={cwd} type="button" disabled={add.isPending} onClick={() => add.mutate(cwd)}>
            <FolderGit2 />
            <span className="grow truncate" title={cwd}>
              {cwd.slice(parentOf(cwd).length)} <span className="faint">{parentOf(cwd)}</span>
            </span>
            <span className="muted">{plural(count, "conversation")}</span>
          </button>
        ))}
      </div>
      <ErrorNotice error={add.error} />
    </section>
  );
}
