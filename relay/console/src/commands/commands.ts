import {
  ArrowLeft,
  ArrowRight,
  ArrowRightLeft,
  Bell,
  Columns2,
  FileDiff,
  FolderPlus,
  Inbox,
  Keyboard,
  KeyRound,
  ListOrdered,
  ListTodo,
  LogOut,
  Monitor,
  Moon,
  PanelLeft,
  Plus,
  Search,
  Share2,
  SkipForward,
  SquareTerminal,
  Sun,
  Trash2,
  UserRound,
  X,
  ZoomIn,
  ZoomOut,
  type LucideIcon,
} from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { signOut, useRights, type Rights } from "../api/auth";
import { cachedSessions } from "../api/queries";
import { dialog } from "../app/dialogs";
import { views } from "../app/routes";
import { navigate } from "../lib/address";
import { isApple, phone } from "../lib/device";
import { savedStore, type Store } from "../lib/store";
import { needingYou } from "../sessions/status";
import { darkAgents, gpuDrawing, optionIsMeta, screenReader, zoom } from "../terminal/preferences";
import type { MenuItem } from "../ui/Menu";
import { themeChoice } from "../ui/theme";
import { toast, toastButtons } from "../ui/toast";
import {
  closeTab,
  currentLayout,
  moveTab,
  showBeside,
  showChanges,
  showOnly,
  showSession,
  stepTab,
  tabs,
} from "../workspace/layout";
import { keysOf, shortcutOf, shortcuts, type Shortcut } from "./shortcuts";

export const sidebarHidden = savedStore("sidebarHidden", false);

function nextNeeding() {
  const queue = needingYou(cachedSessions());
  const next = queue[(queue.findIndex((s) => s.id === currentLayout().focused) + 1) % queue.length];
  if (next) showSession(next.id);
  else toast("Nothing needs you");
}

export function toggleSplit() {
  const { panes, focused } = currentLayout();
  const openIds = cachedSessions()
    .filter((s) => s.state === "open")
    .map((s) => s.id);
  const other = [...tabs.get().toReversed(), ...openIds].find((id) => id !== focused);
  if (focused && panes.length > 1) showOnly(focused);
  else if (other) showBeside(other);
  else toast("Start a second session to split the view");
}

function focusSidebar() {
  sidebarHidden.set(false);
  requestAnimationFrame(() => {
    const current = document.querySelector<HTMLElement>(".sidebar [aria-current]");
    const first = document.querySelector<HTMLElement>(".sidebar a");
    (current ?? first)?.focus();
  });
}

export type Command = MenuItem & { name?: Shortcut };

const bound = (name: Shortcut, icon: LucideIcon, run: () => unknown): Command => ({
  name,
  icon,
  run,
  label: shortcuts[name].label,
  shortcut: keysOf(name),
});

export function themeCommands(): Command[] {
  const choices = [
    ["light", "Light theme", Sun],
    ["dark", "Dark theme", Moon],
    ["system", "System theme", Monitor],
  ] as const;
  return choices.map(([choice, label, icon]) => ({ label, icon, run: () => themeChoice.set(choice) }));
}

const terminalSwitch = (name: string, store: Store<boolean>): Command => ({
  label: `Terminal: ${name} ${store.get() ? "off" : "on"}`,
  icon: SquareTerminal,
  run: () => store.set(!store.get()),
});

/** The keyboard's way to do what dragging a tab does. */
function tabMoves(id: string): (Command | false)[] {
  const index = tabs.get().indexOf(id);
  const isLast = index === tabs.get().length - 1;
  return [
    index > 0 && { label: "Move tab left", icon: ArrowLeft, run: () => moveTab(id, index - 1) },
    !isLast && { label: "Move tab right", icon: ArrowRight, run: () => moveTab(id, index + 1) },
  ];
}

/** What can be done from anywhere, just now. */
export function appCommands(rights: Rights): Command[] {
  const { panes, focused, changes } = currentLayout();
  const other = panes.find((id) => id !== focused);
  const desk = !phone.get();
  const commands: (Command | false)[] = [
    rights.control && bound("newSession", Plus, () => dialog.set({ kind: "newSession" })),
    rights.control && bound("newTask", ListTodo, () => dialog.set({ kind: "newTask" })),
    bound("nextNeeding", SkipForward, nextNeeding),
    { label: "Go to Needs you", icon: Inbox, run: () => navigate("/") },
    ...views.map(
      ({ nav, needs }) =>
        !!nav &&
        (!needs || rights[needs]) && { label: `Go to ${nav.label}`, icon: nav.icon, run: () => navigate(nav.href) },
    ),
    rights.transcripts && { label: "Find secrets in history", icon: KeyRound, run: () => navigate("/history/secrets") },
    rights.control && { label: "Go to shared conversations", icon: Share2, run: () => navigate("/settings/shares") },
    { label: "Go to machines", icon: Monitor, run: () => navigate("/settings/machines") },
    { label: "Go to personas", icon: UserRound, run: () => navigate("/settings/personas") },
    rights.admin && { label: "Go to alerts", icon: Bell, run: () => navigate("/settings/preferences") },
    { label: "Go to the trash", icon: Trash2, run: () => navigate("/settings/trash") },
    rights.transcripts && bound("history", Search, () => navigate("/history")),
    rights.admin && { label: "Add a project", icon: FolderPlus, run: () => dialog.set({ kind: "addProject" }) },
    !!focused && bound("changes", FileDiff, () => showChanges(!changes)),
    !!focused && rights.watch && bound("queue", ListOrdered, () => dialog.set({ kind: "queue", sessionId: focused })),
    desk && !!focused && bound("split", Columns2, toggleSplit),
    !!other && bound("otherPane", ArrowRightLeft, () => showSession(other)),
    desk && bound("nextTab", ArrowRight, () => stepTab(1)),
    desk && bound("previousTab", ArrowLeft, () => stepTab(-1)),
    desk && !!focused && bound("closeTab", X, () => closeTab(focused)),
    ...(desk && focused ? tabMoves(focused) : []),
    desk && bound("sidebar", PanelLeft, focusSidebar),
    desk && bound("toggleSidebar", PanelLeft, () => sidebarHidden.set(!sidebarHidden.get())),
    ...themeCommands(),
    { label: "Terminal: larger text", icon: ZoomIn, run: () => zoom(1) },
    { label: "Terminal: smaller text", icon: ZoomOut, run: () => zoom(-1) },
    {
      label: darkAgents.get() ? "Terminal: agents follow the theme" : "Terminal: agents stay dark",
      icon: SquareTerminal,
      run: () => darkAgents.set(!darkAgents.get()),
    },
    terminalSwitch("screen reader mode", screenReader),
    terminalSwitch("GPU drawing", gpuDrawing),
    isApple && terminalSwitch("Option as Meta", optionIsMeta),
    desk && bound("help", Keyboard, () => dialog.set({ kind: "shortcuts" })),
    { label: "Sign out", icon: LogOut, run: signOut },
  ];
  return commands.filter((command) => !!command);
}

/** What a shortcut does just now. Without an action, the key is left to the browser. */
function actionOf(name: Shortcut, rights: Rights): (() => unknown) | undefined {
  const inPalette = dialog.get()?.kind === "palette";
  if (name === "palette" && inPalette) return () => dialog.set(undefined);
  if (document.querySelector("dialog[open]")) return undefined;
  if (name === "palette") return () => dialog.set({ kind: "palette" });
  if (name === "undo") return toastButtons().undos[0]?.run;
  return appCommands(rights).find((command) => command.name === name)?.run;
}

export function useShortcuts() {
  const rights = useRights();
  const press = useEffectEvent((event: KeyboardEvent) => {
    const name = shortcutOf(event);
    const run = name && actionOf(name, rights);
    if (!run) return;
    event.preventDefault();
    event.stopPropagation();
    run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event);
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, []);
}
