import { useQueries } from "@tanstack/react-query";
import { createContext, use, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type CustomItemComponentProps, type VirtualizerHandle } from "virtua";
import { useStore } from "../lib/store";
import "./changes.css";
import { DiffContext, notesByPath, type Diff } from "./context";
import { parseEditing, placeStore } from "./editor";
import { FileFoot } from "./FileFoot";
import { FileHead } from "./FileHead";
import { CHUNK, isViewed, itemsOf, marksByPath, rowsOfFile, type Alone, type Item } from "./items";
import { Lines } from "./Lines";
import { locate } from "./patch";
import { aloneQuery, type Base, type File, type Review } from "./queries";

/** The item that sticks to the top: the head of the file that is there. */
const StuckContext = createContext(0);

function Slot({ index, style, ref, children }: CustomItemComponentProps) {
  const stuck = use(StuckContext) === index;
  return (
    <div ref={ref} style={stuck ? { ...style, position: "sticky", top: 0, zIndex: 1 } : style}>
      {children}
    </div>
  );
}

function drawItem(item: Item, index: number) {
  switch (item.kind) {
    case "head":
      return <FileHead key={item.key} file={item.file} open={item.open} index={index} />;
    case "lines":
      return <Lines key={item.key} file={item.patched} start={item.start} />;
    case "foot":
      return <FileFoot key={item.key} file={item.file} patched={item.patched} alone={item.alone} />;
  }
}

/** Reads on demand what the list of changes had no room for, and the lines that did not change. */
function useAlone(sessionId: string, base: Base, files: File[]) {
  const [wanted, setWanted] = useState<File[]>([]);
  const [whole, setWhole] = useState<ReadonlySet<string>>(new Set());
  const current = useMemo(
    () => wanted.map((asked) => files.find((file) => file.path === asked.path) ?? asked),
    [wanted, files],
  );
  const alone = useQueries({
    queries: current.map((file) => aloneQuery(sessionId, base, file, whole.has(file.path))),
    combine: useCallback(
      (results: Alone[]) => new Map(results.map(({ data, error }, i) => [current[i]?.path ?? "", { data, error }])),
      [current],
    ),
  });
  const want = useCallback(
    (file: File) => setWanted((all) => (all.some(({ path }) => path === file.path) ? all : [...all, file])),
    [],
  );
  const showWhole = useCallback(
    (file: File, on: boolean) => {
      want(file);
      setWhole((all) => new Set(on ? [...all, file.path] : [...all].filter((path) => path !== file.path)));
    },
    [want],
  );
  return { alone, want, whole, showWhole };
}

interface Props {
  sessionId: string;
  base: Base;
  files: File[];
  /** Without it, the diff is only read. */
  review?: Review;
}

/** A diff of any size. It fills its parent, and scrolls. */
export function DiffView({ sessionId, base, files, review }: Props) {
  const list = useRef<VirtualizerHandle>(null);
  const [chosen, setChosen] = useState(new Map<string, boolean>());
  const [topHead, setTopHead] = useState(0);
  const { alone, want, whole, showWhole } = useAlone(sessionId, base, files);
  const savedPlace = useStore(placeStore(sessionId));
  const drafts = review?.drafts;
  const editing = useMemo(() => drafts && parseEditing(savedPlace), [drafts, savedPlace]);
  const marks = review?.viewed;
  const viewed = useMemo(() => marksByPath(marks), [marks]);

  const items = useMemo(() => {
    function choice(file: File) {
      if (chosen.has(file.path)) return chosen.get(file.path);
      if (file.path === editing?.path) return true;
      return isViewed(file, viewed) ? false : undefined;
    }
    return itemsOf(files, choice, alone);
  }, [files, chosen, viewed, alone, editing?.path]);

  const choose = useCallback((file: File, open: boolean | undefined, head: number) => {
    setChosen((all) => {
      const next = new Map(all);
      if (open === undefined) next.delete(file.path);
      else next.set(file.path, open);
      return next;
    });
    // A file that is folded from its stuck head would otherwise leave the view far below it.
    const start = list.current?.getItemOffset(head) ?? 0;
    if (start < (list.current?.scrollOffset ?? 0)) list.current?.scrollTo(start);
  }, []);

  const diff = useMemo<Diff>(
    () => ({ sessionId, base, viewed, choose, want, whole, showWhole, notes: drafts && notesByPath(drafts, editing) }),
    [sessionId, base, viewed, choose, want, whole, showWhole, drafts, editing],
  );

  const followTop = () => setTopHead(items[list.current?.findItemIndex(list.current.scrollOffset) ?? 0]?.head ?? 0);
  useEffect(followTop, [items]);

  // The editor stays mounted, so that it keeps the focus while its user scrolls to look at something.
  const editorAt = useMemo(() => {
    const first = items.findIndex((item) => item.kind === "lines" && item.file.path === editing?.path);
    const item = items[first];
    const span = item?.kind === "lines" && editing && locate(editing, rowsOfFile(item.patched));
    return span ? first + Math.floor(span.last / CHUNK) : undefined;
  }, [items, editing]);
  const kept = [topHead, editorAt].filter((index): index is number => index !== undefined && index < items.length);

  return (
    <div className="diff-view" tabIndex={0} role="group" aria-label="Diff">
      <DiffContext value={diff}>
        <StuckContext value={topHead}>
          <Virtualizer ref={list} data={items} item={Slot} keepMounted={kept} bufferSize={400} onScroll={followTop}>
            {drawItem}
          </Virtualizer>
        </StuckContext>
      </DiffContext>
    </div>
  );
}
