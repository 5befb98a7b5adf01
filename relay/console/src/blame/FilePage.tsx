import { useQueryParams } from "../filters/params";
import { lastList } from "../history/conversation";
import { ProjectOptions } from "../projects/ProjectOptions";
import { Select } from "../ui/Field";
import { Page } from "../ui/Page";
import { FileHistory, VIEWS } from "./FileHistory";

export default function FilePage() {
  const params = useQueryParams();

  const [project, node, path = ""] = ["project", "node", "path"].map(params.get);
  return (
    <Page title="File history" back={lastList.get()} fill>
      <FileHistory
        key={path}
        origin={{ project, node }}
        path={path}
        view={params.oneOf("view", VIEWS) ?? "blame"}
        onChange={params.set}
      >
        <Select
          aria-label="Project"
          value={project ?? ""}
          onChange={(event) => params.set({ project: event.target.value })}
        >
          <option value="">Any project</option>
          <ProjectOptions />
        </Select>
      </FileHistory>
    </Page>
  );
}
