import { Compass, Lock, Unplug } from "lucide-react";
import { lazy, useEffect } from "react";
import { Link, Route, Switch } from "wouter";
import { useLearnAgents } from "../api/agents";
import { useRights } from "../api/auth";
import { serverConnection, useEvents } from "../api/events";
import { useShortcuts } from "../commands/commands";
import { Palette } from "../commands/Palette";
import { ShortcutsDialog } from "../commands/ShortcutsDialog";
import { usePhone } from "../lib/device";
import { useStore } from "../lib/store";
import { followKeyboard } from "../lib/viewport";
import { CarryDialog } from "../machines/CarryDialog";
import { ForkElsewhereDialog } from "../machines/ForkElsewhereDialog";
import { AddProjectThenStart } from "../projects/AddProjectDialog";
import { ProjectSettingsDialog } from "../projects/ProjectSettingsDialog";
import { RemoveProjectDialog } from "../projects/RemoveProjectDialog";
import { QueueDialog } from "../queue/QueueDialog";
import { NewSessionDialog } from "../sessions/NewSessionDialog";
import { RenameSession } from "../sessions/RenameSession";
import { NewTaskDialog } from "../tasks/NewTaskDialog";
import { OutputDialog } from "../tasks/OutputDialog";
import { ScriptsDialog } from "../tasks/ScriptsDialog";
import { TreeDialog } from "../trees/TreeDialog";
import { OnDemand } from "../ui/OnDemand";
import { Page } from "../ui/Page";
import { Boundary, Empty, Notice, Prose } from "../ui/states";
import { useLayout } from "../workspace/layout";
import { Workspace } from "../workspace/Workspace";
import "./app.css";
import { useAttention } from "./attention";
import { dialog } from "./dialogs";
import { Home } from "./Home";
import { views } from "./routes";
import { Sidebar, ViewLinks } from "./Sidebar";

export function Shell() {
  useEvents();
  useLearnAgents();
  useShortcuts();
  useAttention();
  useEffect(followKeyboard, []);
  const phone = usePhone();
  const inSession = !!useLayout().focused;
  return (
    <div className="shell" data-in-session={inSession}>
      {!phone && <Sidebar />}
      <main className="shell-main">
        <Workspace />
        {!inSession && <Offline />}
        {!inSession && <Views />}
      </main>
      {phone && !inSession && <ViewLinks />}
      <Dialogs />
    </div>
  );
}

/** A session says this itself, about its own socket. */
function Offline() {
  const connection = useStore(serverConnection);
  if (!("reason" in connection) || !connection.reason) return null;
  return (
    <Notice tone="warning" icon={Unplug}>
      <strong>Reconnecting…</strong> <Prose text={connection.reason} />
    </Notice>
  );
}

function Views() {
  const rights = useRights();
  const home = (
    <Link href="/" className="button">
      See all sessions
    </Link>
  );
  const refusal = (
    <Page title="No access">
      <Empty icon={Lock} title="Your token cannot open this page" actions={home}>
        Sign in with one that has more rights.
      </Empty>
    </Page>
  );
  return (
    <Switch>
      <Route path="/">
        <Home />
      </Route>
      {views.map(({ path, needs, component: View }) => (
        <Route key={path} path={path}>
          {needs && !rights[needs] ? (
            refusal
          ) : (
            <Boundary key={path}>
              <View />
            </Boundary>
          )}
        </Route>
      ))}
      <Route>
        <Page title="Not found">
          <Empty icon={Compass} title="There is no page at this address" actions={home} />
        </Page>
      </Route>
    </Switch>
  );
}

const BlameDialog = lazy(() => import("../blame/BlameDialog"));
const LandingDialog = lazy(() => import("../landing/LandingDialog"));

function Dialogs() {
  const open = useStore(dialog);
  switch (open?.kind) {
    case "palette":
      return <Palette />;
    case "shortcuts":
      return <ShortcutsDialog />;
    case "newSession":
      return <NewSessionDialog key={open.projectId} projectId={open.projectId} />;
    case "carry":
      return <CarryDialog session={open.session} />;
    case "forkElsewhere":
      return <ForkElsewhereDialog session={open.session} />;
    case "queue":
      return <QueueDialog sessionId={open.sessionId} />;
    case "tree":
      return <TreeDialog sessionId={open.sessionId} />;
    case "newTask":
      return <NewTaskDialog key={open.projectId} projectId={open.projectId} />;
    case "scripts":
      return <ScriptsDialog project={open.project} />;
    case "scriptOutput":
      return <OutputDialog projectId={open.projectId} script={open.script} />;
    case "rename":
      return <RenameSession session={open.session} />;
    case "addProject":
      return <AddProjectThenStart />;
    case "projectSettings":
      return <ProjectSettingsDialog project={open.project} />;
    case "removeProject":
      return <RemoveProjectDialog project={open.project} />;
    case "commit":
    case "merge":
    case "pullRequest":
    case "discard":
      return (
        <OnDemand>
          <LandingDialog kind={open.kind} project={open.project} />
        </OnDemand>
      );
    case "blame":
      return (
        <OnDemand>
          <BlameDialog sessionId={open.sessionId} path={open.path} />
        </OnDemand>
      );
    case undefined:
      return null;
  }
}
