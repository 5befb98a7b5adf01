import { useProjects } from "../api/queries";
import type { Project } from "../api/types";
import { projectLabel } from "./tree";

/** The options of a Select of projects: all of them, or else those that are given. */
export function ProjectOptions({ projects }: { projects?: Project[] }) {
  const all = useProjects().data ?? [];
  return (projects ?? all).map((project) => (
    <option key={project.id} value={project.id}>
      {projectLabel(project, all)}
    </option>
  ));
}
