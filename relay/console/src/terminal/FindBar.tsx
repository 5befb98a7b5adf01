import { SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { CaseSensitive, ChevronDown, ChevronUp, X } from "lucide-react";
import { useEffect, useState } from "react";
import { isEnter, isEscape } from "../lib/ime";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/Field";

const decorations = {
  matchBackground: "#7a5a14",
  activeMatchBackground: "#c2570c",
  matchOverviewRuler: "#7a5a14",
  activeMatchColorOverviewRuler: "#c2570c",
};

/** The index is negative when there are more matches than the addon counts. */
function describeResults(index: number, count: number): string {
  if (count === 0) return "No matches";
  return index < 0 ? `${count}+` : `${index + 1} of ${count}`;
}

export default function FindBar({ terminal, onClose }: { terminal: Terminal; onClose: () => void }) {
  const [search, setSearch] = useState<SearchAddon>();
  const [text, setText] = useState("");
  const [caseSensitive, setCaseSensitive] = useState(false);
  const [{ resultIndex, resultCount }, setResults] = useState({ resultIndex: -1, resultCount: 0 });

  useEffect(() => {
    const addon = new SearchAddon();
    terminal.loadAddon(addon);
    addon.onDidChangeResults(setResults);
    setSearch(addon);
    return () => addon.dispose();
  }, [terminal]);

  // The newest output is the likeliest, so a search goes upwards.
  useEffect(() => {
    search?.clearDecorations();
    search?.findPrevious(text, { caseSensitive, decorations });
  }, [search, text, caseSensitive]);

  const step = (down: boolean) => search?.[down ? "findNext" : "findPrevious"](text, { caseSensitive, decorations });
  return (
    <div className="terminal-float find-bar" role="search" onKeyDown={(event) => isEscape(event) && onClose()}>
      <Input
        autoFocus
        aria-label="Find in the terminal"
        placeholder="Find"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => isEnter(event) && step(event.shiftKey)}
      />
      <span className="faint" role="status">
        {text && describeResults(resultIndex, resultCount)}
      </span>
      <IconButton
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={caseSensitive}
        onClick={() => setCaseSensitive(!caseSensitive)}
      />
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => step(false)} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => step(true)} />
      <IconButton icon={X} label="Close find" onClick={onClose} />
    </div>
  );
}
