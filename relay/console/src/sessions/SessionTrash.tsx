import { useRights } from "../api/auth";
import { api } from "../api/client";
import { editSessions, useProjects, useSessions } from "../api/queries";
import { formatAgo, joinFacts } from "../lib/format";
import { placeOf } from "../projects/tree";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { TrashRow } from "../ui/TrashRow";
import { restoreSession } from "./actions";

async function purge(id: string) {
  await api.DELETE("/api/sessions/{id}", { params: { path: { id }, query: { purge: true } } });
  editSessions((all) => all.filter((session) => session.id !== id));
}

export function SessionTrash() {
  const { control } = useRights();
  const projects = useProjects().data;
  return (
    <Section title="Trashed sessions" hint="Trashing a session ends its process. Its conversation stays in History.">
      <Loaded query={useSessions()}>
        {(sessions) => {
          const trashed = sessions.filter((s) => s.state === "trashed").reverse();
          return (
            <ul className="card list">
              {trashed.length === 0 && (
                <li className="muted">No session is in the trash. Choose Move to trash in a session’s menu.</li>
              )}
              {trashed.map(({ id, name, project_id, trashedAt }) => (
                <TrashRow
                  key={id}
                  name={name}
                  facts={joinFacts([placeOf(project_id, projects), trashedAt && `trashed ${formatAgo(trashedAt)}`])}
                  restore={control ? () => restoreSession(id) : undefined}
                >
                  <ConfirmButton verb="Delete" name={name} run={() => purge(id)}>
                    This deletes the session with its saved screen and uploads, and cannot be undone. Its conversation
                    stays in History, and a shell keeps its own history file.
                  </ConfirmButton>
                </TrashRow>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </Section>
  );
}
