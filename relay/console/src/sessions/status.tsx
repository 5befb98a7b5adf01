import {
  Archive,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleSlash,
  CircleStop,
  Clock,
  LoaderCircle,
  Unplug,
  type LucideIcon,
} from "lucide-react";
import type { Session } from "../api/types";
import { cx } from "../lib/format";
import type { Tone } from "../ui/Badge";
import { failureLabel } from "./failure";

export interface Status {
  label: string;
  tone: Tone;
  icon: LucideIcon;
  /** Set if it needs the user. The lowest is the most urgent. */
  urgency?: number;
}

const waitingLabels: Record<string, string> = {
  permission: "Needs permission",
  question: "Has a question",
  plan: "Has a plan",
  form: "Has a form to fill in",
  dialog: "Has a request",
  trust: "Asks to trust the folder",
  startup: "Asks before starting",
  input: "Waiting for you",
};

export function statusOf(session: Session): Status {
  const { process, activity, waitingFor, unread, ending, lastError, carryOnAt } = session;
  if (process === "live" && session.unreachable) return { label: "Unreachable", tone: "warning", icon: Unplug };
  const failure = lastError && failureLabel(lastError, carryOnAt);
  if (failure && carryOnAt) return { label: failure, tone: "warning", icon: Clock };
  if (process === "live" && activity === "waiting") {
    const label = waitingFor ? (waitingLabels[waitingFor] ?? `Waiting for ${waitingFor}`) : "Waiting for you";
    const isHeldUp = failure && waitingFor === "question";
    return { label: isHeldUp ? failure : label, tone: "warning", icon: CircleDot, urgency: 1 };
  }
  if (process === "live" && activity === "working") return { label: "Working", tone: "accent", icon: LoaderCircle };
  if (session.unconfirmed) return { label: "Prompt unconfirmed", tone: "warning", icon: CircleAlert, urgency: 2 };
  if (unread === "failed") return { label: failure ?? "Failed", tone: "danger", icon: CircleAlert, urgency: 2 };
  if (unread === "interrupted") return { label: "Interrupted", tone: "warning", icon: CircleSlash, urgency: 3 };
  if (unread === "done") return { label: "Done", tone: "success", icon: CircleCheck, urgency: 4 };
  if (session.state === "archived") return { label: "Archived", tone: "neutral", icon: Archive };
  if (failure && process !== "exited") return { label: failure, tone: "danger", icon: CircleAlert };
  if (process === "parked") return { label: "Parked", tone: "neutral", icon: CirclePause };
  if (process === "live" && !activity && session.opaque && session.agent !== "shell")
    return { label: "Running, state unknown", tone: "neutral", icon: CircleDashed };
  if (process === "live") return { label: activity ? "Idle" : "Running", tone: "neutral", icon: Circle };
  if (ending?.reason === "exited" && ending.exitCode)
    return { label: `Exited (${ending.exitCode})`, tone: "danger", icon: CircleAlert };
  return { label: ending?.reason === "exited" ? "Exited" : "Stopped", tone: "neutral", icon: CircleStop };
}

/** For sorting: the session that was active last comes first. */
export const byLatestActivity = (a: Session, b: Session) => Date.parse(b.activeAt) - Date.parse(a.activeAt);

/** The sessions that need the user, the most urgent first. */
export function needingYou(sessions: Session[]): Session[] {
  const urgency = (session: Session) => statusOf(session).urgency ?? 0;
  return sessions.filter((s) => s.state !== "trashed" && urgency(s)).sort((a, b) => urgency(a) - urgency(b));
}

export function StatusIcon({ status: { icon: Icon, tone } }: { status: Status }) {
  return <Icon className={cx(`status-icon tone-${tone}`, Icon === LoaderCircle && "spin")} />;
}
