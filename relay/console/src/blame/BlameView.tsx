import { FileQuestion, LoaderCircle } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import { cx, formatNumber, plural } from "../lib/format";
import { Highlighted, languageOf } from "../messages/Code";
import { exact } from "../messages/text";
import { Empty, Loaded, Notice } from "../ui/states";
import { blocksOf, type Block } from "./blocks";
import { useBlame, type Blame, type Origin } from "./queries";
import { Source } from "./Source";

export function BlameView({ origin, path }: { origin: Origin; path: string }) {
  return <Loaded query={useBlame(origin, path)}>{(blame) => <Lines blame={blame} />}</Loaded>;
}

function Lines({ blame }: { blame: Blame }) {
  const blocks = useMemo(() => blocksOf(blame.lines), [blame]);
  const list = useRef<VListHandle>(null);
  const named = blocks.findIndex((block) => block.lines.some(({ line }) => line === blame.line));
  useEffect(() => {
    if (named >= 0) list.current?.scrollToIndex(named, { align: "center" });
  }, [named]);

  if (blame.total === 0) return <Empty icon={FileQuestion} title="This file is empty" />;
  const known = blame.lines.filter((line) => line.sid).length;
  const authors = plural(new Set(blame.conversations.map(({ sid }) => sid)).size, "conversation");
  return (
    <>
      <p className="faint" role="status">
        {known === 0
          ? "No agent is known to have written any of its lines."
          : `${authors} wrote ${formatNumber(known)} of its ${plural(blame.total, "line")}.`}
        {blame.lines.some((line) => line.text === undefined) && " Your token shows only the lines that agents wrote."}
      </p>
      {!blame.complete && (
        <Notice icon={LoaderCircle}>Not every edit could be read yet, so more lines may have a known author.</Notice>
      )}
      <VList ref={list} className="blame" role="group" aria-label="Lines" tabIndex={0} data={blocks}>
        {(block) => <Stretch key={block.first.line} block={block} blame={blame} />}
      </VList>
    </>
  );
}

function Stretch({ block: { first, lines, continued }, blame }: { block: Block; blame: Blame }) {
  const conversation = blame.conversations.find(({ sid }) => sid === first.sid);
  const isNamed = (line: number) => line >= (blame.line ?? 0) && line <= (blame.lastLine ?? 0);
  const language = languageOf(blame.path);
  return (
    <div className={cx("blame-block", conversation && "blame-known", continued && "blame-continued")}>
      <div className="blame-source">
        {!continued && !conversation && <p className="faint">Not known</p>}
        {!continued && conversation && (
          <Source
            conversation={conversation}
            messageId={first.messageId ?? ""}
            subagent={first.subagent}
            prompt={first.prompt ?? ""}
            ts={first.ts ?? ""}
          />
        )}
      </div>
      <pre>
        {lines.map(({ line, text = "…" }) => (
          <span key={line} className="blame-line" data-line={line} aria-current={isNamed(line) || undefined}>
            <Highlighted code={exact(text)} language={language} />
            {"\n"}
          </span>
        ))}
      </pre>
    </div>
  );
}
