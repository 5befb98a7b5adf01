import { Columns2, Plus, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { useRights } from "../api/auth";
import type { Session } from "../api/types";
import { dialog } from "../app/dialogs";
import { toggleSplit } from "../commands/commands";
import { cx } from "../lib/format";
import { useStore } from "../lib/store";
import { SessionName } from "../sessions/SessionName";
import { sessionLink } from "../sessions/SessionRow";
import { StatusIcon, statusOf } from "../sessions/status";
import { IconButton } from "../ui/Button";
import { closeTab, moveTab, tabs, useLayout } from "./layout";

const TAB_DRAG = "application/x-commander-tab";

export function Tabs({ sessions }: { sessions: Session[] }) {
  const { control } = useRights();
  const { panes, focused } = useLayout();
  const ids = useStore(tabs);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    const frame = requestAnimationFrame(() =>
      list.current?.querySelector(".tab-current")?.scrollIntoView({ inline: "nearest" }),
    );
    return () => cancelAnimationFrame(frame);
  }, [focused, ids]);
  return (
    <nav className="tabs" aria-label="Tabs">
      <ul ref={list} onWheel={(event) => event.currentTarget.scrollBy(event.deltaY, 0)}>
        {ids.map((id, at) => {
          const session = sessions.find((s) => s.id === id);
          if (!session) return null;
          const status = statusOf(session);
          return (
            <li
              key={id}
              className={cx("tab", panes.includes(id) && "tab-shown", id === focused && "tab-current")}
              onDragStart={(event) => event.dataTransfer.setData(TAB_DRAG, id)}
              onDragOver={(event) => event.dataTransfer.types.includes(TAB_DRAG) && event.preventDefault()}
              onDrop={(event) => {
                event.preventDefault();
                moveTab(event.dataTransfer.getData(TAB_DRAG), at);
              }}
              onAuxClick={(event) => {
                if (event.button !== 1) return;
                event.preventDefault();
                closeTab(id);
              }}
            >
              <a
                {...sessionLink(id)}
                title={`${session.name}: ${status.label}`}
                aria-current={id === focused ? "page" : undefined}
                onDoubleClick={() => control && dialog.set({ kind: "rename", session })}
              >
                <StatusIcon status={status} />
                <span className="truncate">
                  <SessionName session={session} />
                </span>
              </a>
              <IconButton
                icon={X}
                label={`Close tab ${session.name}`}
                className={id === focused ? undefined : "row-action"}
                onClick={() => closeTab(id)}
              />
            </li>
          );
        })}
      </ul>
      {control && (
        <IconButton icon={Plus} label="Start another session" onClick={() => dialog.set({ kind: "newSession" })} />
      )}
      <span className="grow" />
      <IconButton icon={Columns2} label="Split view" aria-pressed={panes.length > 1} onClick={toggleSplit} />
    </nav>
  );
}
