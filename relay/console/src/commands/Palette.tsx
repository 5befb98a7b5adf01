import { useQuery } from "@tanstack/react-query";
import { ArchiveRestore, Plus, Search } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { useRights } from "../api/auth";
import { useProjects, useSessions } from "../api/queries";
import { summariesQuery } from "../api/summaries";
import type { Project, Session } from "../api/types";
import { closeDialog, dialog } from "../app/dialogs";
import { navigate } from "../lib/address";
import { joinFacts } from "../lib/format";
import { isImeKey } from "../lib/ime";
import { projectActions } from "../projects/actions";
import { placeOf, projectLabel } from "../projects/tree";
import { editSession, restoreSession, sessionActions } from "../sessions/actions";
import { topicOf } from "../sessions/SessionName";
import { byLatestActivity, needingYou, StatusIcon, statusOf } from "../sessions/status";
import { Modal } from "../ui/Dialog";
import type { MenuItems } from "../ui/Menu";
import { attempt, toastButtons } from "../ui/toast";
import { currentLayout, showBeside, showSession } from "../workspace/layout";
import { appCommands } from "./commands";
import "./commands.css";
import { rank, type Rankable } from "./ranking";

interface Entry extends Rankable {
  icon: ReactNode;
  shortcut?: string;
  run: (beside: boolean) => unknown;
}

const SESSIONS_AT_REST = 6;
const MAX_ENTRIES = 60;

const entriesOf = (group: string, items: MenuItems): Entry[] =>
  items
    .filter((item) => !!item)
    .map(({ icon: Icon, label, shortcut, run }) => ({
      group,
      label,
      shortcut,
      icon: Icon && <Icon />,
      run: () => run(),
    }));

/** An entry for each session that was archived or trashed, the latest first, which brings it back and shows it. */
function waysBack(sessions: Session[], projects: Project[]): Entry[] {
  const putAwayAt = (session: Session) => Date.parse(session.trashedAt ?? session.archivedAt ?? session.activeAt);
  return sessions
    .filter((session) => session.state !== "open")
    .sort((a, b) => putAwayAt(b) - putAwayAt(a))
    .map(({ id, name, state, project_id }) => ({
      group: "Archive and trash",
      label: `${state === "trashed" ? "Restore" : "Unarchive"} “${name}”`,
      detail: `${placeOf(project_id, projects)} · ${state === "trashed" ? "In the trash" : "Archived"}`,
      putAway: true,
      icon: <ArchiveRestore />,
      run: attempt(async () => {
        await (state === "trashed" ? restoreSession(id) : editSession(id, { archived: false }));
        showSession(id);
      }),
    }));
}

function useEntries(query: string): Entry[] {
  const rights = useRights();
  const projects = useProjects().data ?? [];
  const sessions = useSessions().data ?? [];
  const all = sessions.filter((s) => s.state === "open" || (query && s.state === "archived"));
  const current = sessions.find((s) => s.id === currentLayout().focused);
  const otherSessions = sessions.filter((s) => s !== current);
  const project = projects.find((p) => p.id === current?.project_id);
  const { undos, others } = toastButtons();
  const ranked = [...new Set([...needingYou(all), ...all.toSorted(byLatestActivity)])];
  const listed = query ? ranked : ranked.filter((s) => s !== current).slice(0, SESSIONS_AT_REST);
  const summaries = useQuery(summariesQuery("open")).data; // the archived may be thousands
  const topic = (session: Session) => topicOf(session, summaries?.[session.claude_session_id ?? ""]);
  const entries: Entry[] = [
    ...listed.map((session) => ({
      group: session.state === "archived" ? "Archived sessions" : "Sessions",
      putAway: session.state === "archived",
      label: joinFacts([session.name, topic(session)]),
      detail: `${placeOf(session.project_id, projects)} · ${statusOf(session).label}`,
      icon: <StatusIcon status={statusOf(session)} />,
      run: (beside: boolean) => (beside ? showBeside : showSession)(session.id),
    })),
    ...entriesOf("Just now", [...undos, ...others]),
    ...entriesOf("Commands", appCommands(rights)),
    ...entriesOf("This session", current ? sessionActions(current, rights) : []),
    ...entriesOf("This project", project ? projectActions(project, rights) : []),
    ...(rights.control && query ? projects : []).map((p) => ({
      group: "Projects",
      label: `New session in ${projectLabel(p, projects)}`,
      icon: <Plus />,
      run: () => dialog.set({ kind: "newSession", projectId: p.id }),
    })),
    ...(rights.control && query ? waysBack(otherSessions, projects) : []),
  ];
  const found = rank(entries, query, MAX_ENTRIES);
  if (query && rights.transcripts) {
    found.push({
      group: "History",
      label: `Search conversations for “${query}”`,
      icon: <Search />,
      run: () => navigate(`/history?q=${encodeURIComponent(query)}`),
    });
  }
  return found;
}

export function Palette() {
  const id = useId();
  const [query, setQuery] = useState("");
  const [wanted, setWanted] = useState(0);
  const entries = useEntries(query.trim());
  const selected = Math.min(wanted, entries.length - 1);

  function choose(entry: Entry | undefined, beside: boolean) {
    if (!entry) return;
    flushSync(closeDialog); // closing gives the focus back, and the entry may want it elsewhere
    entry.run(beside);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isImeKey(event)) return;
    const step = { ArrowDown: 1, ArrowUp: entries.length - 1 }[event.key];
    if (step === undefined && event.key !== "Enter") return;
    event.preventDefault();
    if (step === undefined) {
      choose(entries[selected], event.altKey);
      return;
    }
    const next = (selected + step) % entries.length || 0;
    setWanted(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  return (
    <Modal title="Command palette" className="palette" onClose={closeDialog}>
      <div className="palette-search">
        <Search />
        <input
          data-autofocus
          role="combobox"
          aria-label="Search sessions and commands"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={selected < 0 ? undefined : `${id}-${selected}`}
          placeholder="Search sessions and commands…"
          autoCapitalize="off"
          spellCheck={false}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setWanted(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id={id} role="listbox" aria-label="Results" className="palette-list">
        {[...Map.groupBy(entries.entries(), ([, entry]) => entry.group)].map(([group, members]) => (
          <div key={group} role="group" aria-label={group}>
            <div className="palette-group faint" aria-hidden>
              {group}
            </div>
            {members.map(([i, entry]) => (
              <div
                key={i}
                id={`${id}-${i}`}
                role="option"
                aria-selected={i === selected}
                onPointerMove={() => setWanted(i)}
                onClick={(event) => choose(entry, event.altKey)}
              >
                {entry.icon}
                <span className="truncate">{entry.label}</span>
                <span className="grow truncate faint">{entry.detail}</span>
                {entry.shortcut && <kbd>{entry.shortcut}</kbd>}
              </div>
            ))}
          </div>
        ))}
      </div>
      {entries.length === 0 && <p className="palette-none muted">Nothing matches.</p>}
    </Modal>
  );
}
