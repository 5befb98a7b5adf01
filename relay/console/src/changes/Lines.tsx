import { Fragment, memo, useDeferredValue, useMemo, type KeyboardEvent, type MouseEvent } from "react";
import { touch } from "../lib/device";
import { cx } from "../lib/format";
import { useStore } from "../lib/store";
import { Highlighted, languageOf } from "../messages/Code";
import { lineTags } from "../messages/DiffLines";
import { exact } from "../messages/text";
import { useDiff } from "./context";
import { CHUNK, rowsOfFile } from "./items";
import { NoteView } from "./Notes";
import { locate, spanBetween, type Row } from "./patch";
import type { File } from "./queries";
import { beginDrag, drag, dragOver, pickRow } from "./selection";

/** Colouring a longer line, as of minified code, could take more than a frame. */
const MAX_COLOURED = 500;

interface LineProps {
  row: Row;
  index: number;
  language?: string;
  marked: boolean;
  commentable: boolean;
}

const Line = memo(function Line({ row, index, language, marked, commentable }: LineProps) {
  const Tag = lineTags[row.kind];
  const number = row.next ?? row.old;
  const coloured = row.kind !== "hunk" && row.text.length <= MAX_COLOURED;
  return (
    <Tag
      className={cx(`diff-line diff-${row.kind}`, marked && "diff-marked")}
      data-line={number}
      data-row={number === undefined ? undefined : index}
    >
      {commentable && number !== undefined && (
        <button
          type="button"
          className="diff-comment"
          // Tab stops at a file's first line, and the arrows go on from there.
          tabIndex={index === 1 ? 0 : -1}
          aria-label={`Comment on ${row.kind === "removed" ? "removed " : ""}line ${number}`}
        />
      )}
      <Highlighted code={exact(row.text)} language={coloured ? language : undefined} />
      {"\n"}
    </Tag>
  );
});

/** The row that an event happened in, and whether that was on its button. */
function targetOf({ target }: MouseEvent) {
  const element = target as Element;
  const row = element.closest<HTMLElement>("[data-row]")?.dataset.row;
  return row === undefined ? undefined : { row: Number(row), onButton: element.matches(".diff-comment") };
}

function stepThroughLines(event: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const from = event.target as HTMLElement;
  if (!step || !from.matches(".diff-comment")) return;
  event.preventDefault();
  const buttons = [...(from.closest(".diff-view")?.querySelectorAll<HTMLElement>(".diff-comment") ?? [])];
  const next = buttons[buttons.indexOf(from) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** A few rows of a file, with the comments that end on them. */
export const Lines = memo(function Lines({ file, start }: { file: File; start: number }) {
  const { sessionId, notes } = useDiff();
  const rows = rowsOfFile(file);
  const own = notes?.get(file.path);
  const placed = useMemo(() => (own ?? []).map((note) => ({ note, span: locate(note.place, rows) })), [own, rows]);
  const dragged = useStore(drag);
  const spans = [...placed.map(({ span }) => span), dragged?.file === file && spanBetween(dragged.from, dragged.to)];
  // The text is painted first, and coloured when there is time.
  const language = useDeferredValue<string | undefined>(languageOf(file.path), "");

  const picking = notes && {
    onClick(event: MouseEvent) {
      const target = targetOf(event);
      // A finger can neither drag nor hold Shift, so its second tap makes the range.
      const extendsRange = event.shiftKey || touch.get();
      if (target?.onButton) pickRow(sessionId, file, target.row, extendsRange);
    },
    onMouseDown(event: MouseEvent) {
      const target = targetOf(event);
      if (!target?.onButton || event.button !== 0) return;
      event.preventDefault(); // which would select text, and take the focus from the editor
      beginDrag(sessionId, file, target.row);
    },
    onMouseOver(event: MouseEvent) {
      const target = targetOf(event);
      if (target) dragOver(file, target.row);
    },
    onKeyDown: stepThroughLines,
  };

  const notesAt = (index?: number) =>
    placed
      .filter(({ span }) => span?.last === index)
      .map(({ note }) => <NoteView key={note.place.id ?? ""} note={note} adrift={index === undefined} />);

  return (
    <div className="change-lines" {...picking}>
      {start === 0 && notesAt(undefined)}
      {rows.slice(start, start + CHUNK).map((row, i) => {
        const index = start + i;
        const marked = spans.some((span) => span && span.first <= index && index <= span.last);
        return (
          <Fragment key={index}>
            <Line row={row} index={index} language={language} marked={marked} commentable={!!notes} />
            {notesAt(index)}
          </Fragment>
        );
      })}
    </div>
  );
});
