import { SearchX } from "lucide-react";
import { lazy, useEffect, type CSSProperties } from "react";
import { Link } from "wouter";
import { useSessions } from "../api/queries";
import { usePhone } from "../lib/device";
import { savedStore, useStore } from "../lib/store";
import { prepareChats } from "../sessions/SessionSurface";
import { pageTitle } from "../ui/Page";
import { Splitter } from "../ui/Splitter";
import { Boundary, Empty, Loaded } from "../ui/states";
import { useKept } from "./kept";
import { tabs, useLayout } from "./layout";
import { Pane } from "./Pane";
import { Tabs } from "./Tabs";
import "./workspace.css";

const ChangesPanel = lazy(() => import("../changes/ChangesPanel"));

const splitAt = savedStore("splitAt", 50);
const changesAt = savedStore("changesAt", 58);

/** The tabs and panes. It stays mounted behind the other views, so that coming back is instant. */
export function Workspace() {
  const phone = usePhone();
  const query = useSessions();
  const sessions = query.data;
  const { panes, focused, changes } = useLayout();
  const mounted = useKept(sessions ?? [], panes);
  const current = sessions?.find((s) => s.id === focused);
  const sizes = { "--split": `${useStore(splitAt)}%`, "--panes": `${useStore(changesAt)}%` } as CSSProperties;

  useEffect(() => {
    const added = panes.filter((id) => !tabs.get().includes(id));
    if (added.length > 0) tabs.set([...tabs.get(), ...added]);
  }, [panes]);

  useEffect(() => {
    if (!sessions) return;
    const isInUse = (id: string) => sessions.some((s) => s.id === id && s.state !== "trashed");
    const kept = tabs.get().filter((id) => panes.includes(id) || isInUse(id));
    if (kept.length < tabs.get().length) tabs.set(kept);
  }, [sessions, panes]);

  const hasChats = sessions?.some((s) => s.surface === "chat");
  useEffect(() => {
    if (hasChats) prepareChats();
  }, [hasChats]);

  const name = current?.name;
  useEffect(() => {
    if (focused) pageTitle.set(name ?? "");
  }, [focused, name]);

  return (
    <div className="workspace" hidden={!focused} style={sizes}>
      <h1 className="sr-only">Sessions</h1>
      {!phone && <Tabs sessions={sessions ?? []} />}
      <div className="workspace-body" data-changes={changes && !!current}>
        <div className="panes" data-count={panes.length}>
          {mounted.map((session) => {
            const side = panes.indexOf(session.id);
            return (
              <Pane
                key={session.id}
                session={session}
                side={side}
                shown={side >= 0}
                focused={session.id === focused}
                changes={changes && side >= 0}
              />
            );
          })}
          {panes.map(
            (id, side) =>
              !sessions?.some((s) => s.id === id) && (
                <div key={id} className="pane" data-side={side}>
                  <Loaded query={query}>{() => <NoSuchSession />}</Loaded>
                </div>
              ),
          )}
          {panes.length > 1 && <Splitter label="Width of the left pane" percent={splitAt} />}
        </div>
        {changes && current && (
          <>
            {!phone && <Splitter label="Width of the session" percent={changesAt} />}
            <section className="workspace-changes" aria-label="Changes">
              <Boundary>
                <ChangesPanel key={current.id} session={current} />
              </Boundary>
            </section>
          </>
        )}
      </div>
    </div>
  );
}

function NoSuchSession() {
  const home = (
    <Link href="/" className="button">
      See all sessions
    </Link>
  );
  return (
    <Empty icon={SearchX} title="There is no such session" actions={home}>
      It may have been deleted from the trash. Its conversation would still be in History.
    </Empty>
  );
}
