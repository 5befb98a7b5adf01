import { Fragment } from "react";
import type { Schemas } from "../api/types";
import { formatNumber, joinFacts } from "../lib/format";
import { readable } from "../messages/text";

export type Hit = Schemas["SearchHit"];

export const roles = { user: "Prompt", assistant: "Agent", system: "Event", tool: "Output", title: "Title" };

/** Where a hit is, beyond the kind of text. */
export const whereIs = ({ subagent, tool, line = 0 }: Hit) =>
  joinFacts([subagent && "Subagent", tool && readable(tool), line > 1 && `line ${formatNumber(line)}`]);

/** A hit's text, with its matches marked. */
export function Snippet({ hit: { snippet, ranges } }: { hit: Hit }) {
  const part = (from?: number, to?: number) => readable(snippet.slice(from, to));
  return (
    <span className="snippet">
      {ranges.map(([start, end], i) => (
        <Fragment key={i}>
          {part(ranges[i - 1]?.[1], start)}
          <mark>{part(start, end)}</mark>
        </Fragment>
      ))}
      {part(ranges.at(-1)?.[1])}
    </span>
  );
}
