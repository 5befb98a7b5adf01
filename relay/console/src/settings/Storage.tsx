import { useQuery } from "@tanstack/react-query";
import { Download, Info, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import { exportZip } from "../history/exports";
import { useHistoryFolders, type HistoryFolder } from "../history/folders";
import { formatAgo, formatBytes, formatNumber, joinFacts, plural } from "../lib/format";
import { withQuery } from "../lib/query";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Input } from "../ui/Field";
import { Figures } from "../ui/Figures";
import { Menu } from "../ui/Menu";
import { Section } from "../ui/Page";
import { Loaded, Notice } from "../ui/states";
import { attempt } from "../ui/toast";
import { describePolicy, PolicyButton } from "./PolicyDialog";

const SHOWN = 50;

/** Folders whose paths differ only in punctuation or in letters outside ASCII are listed as one. */
const nameOf = ({ folders, dir }: HistoryFolder) => folders.join(" and ") || dir;

function DiskUse() {
  const { transcripts } = useRights();
  const storage = useQuery({ queryKey: ["storage"], queryFn: () => body(api.GET("/api/transcripts/storage")) });
  const excluded = useHistoryFolders().data?.filter((folder) => folder.excluded && folder.count > 0) ?? [];
  const exportAll = (
    <div className="row row-wrapping">
      <Button icon={Download} onClick={attempt(() => exportZip({}))}>
        Export everything
      </Button>
      <Button icon={ShieldCheck} onClick={attempt(() => exportZip({ redact: true }))}>
        Export with secrets masked
      </Button>
    </div>
  );
  return (
    <Section title="Disk use" hint="Commander keeps its own compressed copy of every transcript.">
      <Loaded query={storage}>
        {({ conversations, files, rawBytes, storedBytes, databaseBytes }) => (
          <Figures
            figures={[
              ["In all", formatBytes(storedBytes + databaseBytes), `for ${plural(conversations, "conversation")}`],
              [
                "Transcripts",
                formatBytes(storedBytes),
                `${plural(files, "file")}, ${formatBytes(rawBytes)} before compression`,
              ],
              ["Database", formatBytes(databaseBytes), "with the search index"],
            ]}
          />
        )}
      </Loaded>
      {transcripts && exportAll}
      {transcripts && excluded.length > 0 && (
        <Notice icon={Info}>
          “Export everything” leaves out what is excluded from scans: {excluded.map(nameOf).join(", ")}. Export each of
          those by itself, below.
        </Notice>
      )}
    </Section>
  );
}

function ExportButton({ folder: { dir, folders, count } }: { folder: HistoryFolder }) {
  if (folders.length > 1) {
    const items = folders.map((path) => ({
      label: `Export ${path}`,
      icon: Download,
      run: attempt(() => exportZip({ population: path })),
    }));
    return <Menu icon={Download} label="Export one folder" items={items} />;
  }
  if (count === 0) return null;
  return <IconButton icon={Download} label="Export as a zip" onClick={attempt(() => exportZip({ population: dir }))} />;
}

function FolderRow({ folder }: { folder: HistoryFolder }) {
  const { admin, transcripts } = useRights();
  const { dir, count, archive, sizeBytes, lastTs, excluded } = folder;
  const policy = describePolicy(folder);
  const facts = joinFacts([
    plural(count, "conversation"),
    archive > 0 && `${formatNumber(archive)} in the archive`,
    formatBytes(sizeBytes),
    lastTs && formatAgo(lastTs),
  ]);
  const history = withQuery("/history", { project: dir, excluded: excluded ? "1" : undefined });
  return (
    <li>
      <div className="grow">
        <Link className="quiet-link wrap" href={history}>
          {nameOf(folder)}
        </Link>
        <div className="faint">
          {facts} {policy && <Badge tone={excluded ? "warning" : "neutral"}>{policy}</Badge>}
        </div>
      </div>
      {transcripts && <ExportButton folder={folder} />}
      {admin && <PolicyButton dir={dir} />}
    </li>
  );
}

function Folders() {
  const [filter, setFilter] = useState("");
  const find = (
    <Input
      type="search"
      className="folder-filter"
      aria-label="Filter folders"
      placeholder="Filter"
      value={filter}
      onChange={(event) => setFilter(event.target.value)}
    />
  );
  return (
    <Section title="Folders" hint="Each folder that an agent has run in, largest first." actions={find}>
      <Loaded query={useHistoryFolders()}>
        {(all) => {
          const found = all
            .filter((folder) => nameOf(folder).toLowerCase().includes(filter.trim().toLowerCase()))
            .sort((a, b) => b.sizeBytes - a.sizeBytes);
          return (
            <ul className="card list">
              {found.length === 0 && (
                <li className="muted">
                  {all.length > 0 ? "No folder matches." : "No agent has run in any folder yet."}
                </li>
              )}
              {found.slice(0, SHOWN).map((folder) => (
                <FolderRow key={folder.dir} folder={folder} />
              ))}
              {found.length > SHOWN && (
                <li className="faint">Filter to find the other {formatNumber(found.length - SHOWN)}.</li>
              )}
            </ul>
          );
        }}
      </Loaded>
    </Section>
  );
}

export const Storage = () => (
  <>
    <DiskUse />
    <Folders />
  </>
);
