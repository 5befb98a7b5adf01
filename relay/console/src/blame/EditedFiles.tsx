import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body, cursors } from "../api/client";
import type { Conversation } from "../history/conversation";
import { plural } from "../lib/format";
import { exact } from "../messages/text";
import { More } from "../ui/More";
import "./blame.css";
import { filePath } from "./queries";

const PAGE = 200;
/** A longer list starts folded, so that the prompts below it stay in reach. */
const FEW_FILES = 8;

/** The files that a conversation and its subagents edited, each leading to its history. */
export function EditedFiles({ conversation: { id, copy, cwd, node } }: { conversation: Conversation }) {
  const query = useInfiniteQuery({
    queryKey: ["conversation", id, "files", copy],
    queryFn: ({ pageParam: cursor }) =>
      body(
        api.GET("/api/claude-sessions/{sid}/files", {
          params: { path: { sid: id }, query: { copy, cursor, limit: PAGE } },
        }),
      ),
    ...cursors,
  });
  const files = query.data?.pages.flatMap((page) => page.files) ?? [];
  if (files.length === 0) return null;
  return (
    <details className="edited-files" open={files.length <= FEW_FILES}>
      <summary className="period">
        Edited {query.hasNextPage && "over "}
        {plural(files.length, "file")}
      </summary>
      <ul>
        {files.map(({ path, edits, deleted }) => (
          <li key={path} className="row">
            <Link className="grow" href={filePath({ path, node, view: "edits" })}>
              {exact(path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path)}
            </Link>
            <span className="faint">{deleted ? "deleted" : plural(edits, "edit")}</span>
          </li>
        ))}
      </ul>
      <More query={query} />
    </details>
  );
}
