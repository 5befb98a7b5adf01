import type { ReactNode } from "react";
import { knownAgents } from "../api/agents";
import { useProjects } from "../api/queries";
import { useHistoryFolders } from "../history/folders";
import { isEnter } from "../lib/ime";
import { useStore } from "../lib/store";
import { ProjectOptions } from "../projects/ProjectOptions";
import { Button } from "../ui/Button";
import { Checkbox, Input, Select } from "../ui/Field";
import "./filters.css";
import { useQueryParams, useTyped } from "./params";

/** What PlaceFilters has chosen, as the API takes it. */
export function usePlace() {
  const params = useQueryParams();
  const project = params.get("project");
  const worktrees = project ? params.get("worktrees") !== "0" : undefined;
  return { project, worktrees, agent: params.get("agent") };
}

export function PlaceFilters() {
  const { set } = useQueryParams();
  const { project = "", agent = "", worktrees } = usePlace();
  const projects = useProjects().data ?? [];
  const agents = useStore(knownAgents).agents.filter(({ can }) => can.history);
  const others = (useHistoryFolders().data ?? []).filter((folder) => !folder.project && folder.count > 0);
  const listed = !project || projects.some(({ id }) => id === project) || others.some(({ dir }) => dir === project);
  return (
    <>
      <Select aria-label="Project" value={project} onChange={(event) => set({ project: event.target.value })}>
        <option value="">All projects</option>
        {!listed && <option>{project}</option>}
        <ProjectOptions />
        {others.length > 0 && (
          <optgroup label="Other folders">
            {others.map(({ dir, cwd }) => (
              <option key={dir} value={dir}>
                {cwd || dir}
              </option>
            ))}
          </optgroup>
        )}
      </Select>
      {project && (
        <Checkbox
          label="With worktrees"
          checked={worktrees}
          onChange={(event) => set({ worktrees: event.target.checked ? undefined : "0" })}
        />
      )}
      <Select aria-label="Agent" value={agent} onChange={(event) => set({ agent: event.target.value })}>
        <option value="">All agents</option>
        {agent && !agents.some(({ name }) => name === agent) && <option>{agent}</option>}
        {agents.map(({ name, title }) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </Select>
    </>
  );
}

/** Long enough that a date is not refused while it is being typed. */
const DATE_PAUSE_MS = 700;

function DateFilter({ name, label, example }: { name: string; label: string; example: string }) {
  const { get, set } = useQueryParams();
  const typed = useTyped(get(name) ?? "", (text) => set({ [name]: text }), DATE_PAUSE_MS);
  const commit = () => set({ [name]: typed.value });
  return (
    <label className="date-filter">
      <span className="faint">{label}</span>
      <Input
        placeholder={example}
        title="Such as 2026-12-01, Dec 1, 7d or yesterday"
        maxLength={64}
        {...typed}
        onBlur={commit}
        onKeyDown={(event) => isEnter(event) && commit()}
      />
    </label>
  );
}

export const DateFilters = () => (
  <div className="date-filters">
    <DateFilter name="from" label="From" example="7d, Dec 1…" />
    <DateFilter name="to" label="To" example="today" />
  </div>
);

/** Those of the address's parameters that narrow a view. */
const FILTERS = ["project", "worktrees", "agent", "role", "from", "to"];

/** For an empty view: the button that takes its filters off. Without any, it shows its children. */
export function ClearFilters({ children }: { children?: ReactNode }) {
  const { get, set } = useQueryParams();
  if (!FILTERS.some(get)) return children;
  const unset = Object.fromEntries(FILTERS.map((name) => [name, undefined]));
  return <Button onClick={() => set(unset)}>Clear the filters</Button>;
}
