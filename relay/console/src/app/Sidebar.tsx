import { Inbox, Keyboard, LogOut, PanelLeft, Search, SquarePen, SunMoon } from "lucide-react";
import { Link, useLocation } from "wouter";
import { signOut, useRights } from "../api/auth";
import { serverConnection } from "../api/events";
import { useSessions } from "../api/queries";
import { sidebarHidden, themeCommands } from "../commands/commands";
import { keysOf } from "../commands/shortcuts";
import { useFailedAttempts } from "../inbox/attempts";
import { addressOf } from "../lib/address";
import { useStore } from "../lib/store";
import { ProjectList } from "../projects/ProjectList";
import { useTroubledSchedules } from "../schedules/queries";
import { needingYou } from "../sessions/status";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { currentLayout, showSession } from "../workspace/layout";
import { dialog } from "./dialogs";
import { views } from "./routes";

/** The links to the views: a column in the sidebar, a bar at the foot of a phone. */
export function ViewLinks() {
  const rights = useRights();
  const [path] = useLocation();
  const needing =
    needingYou(useSessions().data ?? []).length + useFailedAttempts().length + useTroubledSchedules().length;
  const links = [
    { label: "Needs you", icon: Inbox, href: "/" },
    ...views.flatMap(({ nav, needs }) => (nav && (!needs || rights[needs]) ? nav : [])),
  ];
  return (
    <nav className="view-links" aria-label="Views">
      {links.map(({ label, icon: Icon, href }) => (
        <Link
          key={href}
          href={href}
          title={label}
          aria-current={path === href || path.startsWith(`${href}/`) ? "page" : undefined}
        >
          <Icon />
          <span className="view-label">{label}</span>
          {href === "/" && needing > 0 && <Badge tone="warning">{needing}</Badge>}
        </Link>
      ))}
    </nav>
  );
}

export function GlobalButtons() {
  const { control } = useRights();
  return (
    <>
      <IconButton
        icon={Search}
        label="Command palette"
        title={`Command palette (${keysOf("palette")})`}
        onClick={() => dialog.set({ kind: "palette" })}
      />
      {control && (
        <IconButton
          icon={SquarePen}
          variant="default"
          label="New session"
          title={`New session (${keysOf("newSession")})`}
          onClick={() => dialog.set({ kind: "newSession" })}
        />
      )}
    </>
  );
}

const connectionLooks = {
  open: { tone: "success", text: "Connected" },
  connecting: { tone: "neutral", text: "Connecting…" },
  reconnecting: { tone: "warning", text: "Reconnecting…" },
  refused: { tone: "warning", text: "Not connected" },
};

/** The first stop of the Tab key. It spares a keyboard the walk through every project and session. */
function SkipSidebar() {
  function skip() {
    const { focused } = currentLayout();
    if (focused) showSession(focused);
    else document.querySelector<HTMLElement>(".page h1")?.focus();
  }
  return (
    <Button className="skip-sidebar" onClick={skip}>
      Jump to the content
    </Button>
  );
}

export function Sidebar() {
  const narrow = useStore(sidebarHidden);
  const { state } = useStore(serverConnection);
  const { tone, text } = connectionLooks[state];
  return (
    <aside className="sidebar" aria-label="Sidebar" data-narrow={narrow}>
      <SkipSidebar />
      <div className="sidebar-head">
        <img src={addressOf("/icon.svg")} alt="" width={20} height={20} />
        <strong className="grow">Commander</strong>
        <GlobalButtons />
      </div>
      <ViewLinks />
      <div className="sidebar-projects">{!narrow && <ProjectList />}</div>
      <div className="sidebar-foot">
        <span className={`grow faint connection tone-${tone}`} role="status">
          {text}
        </span>
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => dialog.set({ kind: "shortcuts" })} />
        <Menu
          icon={SunMoon}
          label="Theme and sign-out"
          items={[...themeCommands(), { label: "Sign out", icon: LogOut, divided: true, run: signOut }]}
        />
        <IconButton
          icon={PanelLeft}
          label={narrow ? "Show the sidebar" : "Hide the sidebar"}
          onClick={() => sidebarHidden.set(!narrow)}
        />
      </div>
    </aside>
  );
}
