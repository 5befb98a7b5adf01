import { useEffect } from "react";
import { useProjects, useSessions } from "../api/queries";
import { useFailedAttempts } from "../inbox/attempts";
import { basePath } from "../lib/base";
import { useStore } from "../lib/store";
import { useTroubledSchedules } from "../schedules/queries";
import { needingYou } from "../sessions/status";
import { pageTitle } from "../ui/Page";

/** Counts what needs the user in the tab's title, and marks the tab's and the app's icon. */
export function useAttention() {
  const title = useStore(pageTitle);
  const projects = useProjects().data ?? [];
  const needing = [...needingYou(useSessions().data ?? []), ...useFailedAttempts(), ...useTroubledSchedules()];
  // Muting a repository mutes its worktrees too.
  const mutedIds = projects.filter((project) => project.muted).map((project) => project.id);
  const silent = projects.filter(({ id, parent = "" }) => mutedIds.includes(id) || mutedIds.includes(parent));
  const count = needing.filter((item) => !silent.some(({ id }) => id === item.project_id)).length;

  useEffect(() => {
    document.title = (count ? `(${count}) ` : "") + (title ? `${title} · Commander` : "Commander");
  }, [count, title]);

  useEffect(() => {
    const icon = count ? "/icon-alert.svg" : "/icon.svg";
    document.querySelector("link[rel=icon]")?.setAttribute("href", basePath + icon);
    if ("setAppBadge" in navigator) navigator.setAppBadge(count).catch(() => undefined); // refused unless installed
  }, [count]);
}
