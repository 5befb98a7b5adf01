// Turns a screen that was drawn for a wide terminal into lines that a phone can wrap.
import type { IBufferCell, Terminal } from "@xterm/xterm";
import { paletteColour, type Scheme } from "./colours";

export interface Run {
  text: string;
  colour?: string;
  background?: string;
  bold: boolean;
  italic: boolean;
  inverse: boolean;
  dim: boolean;
}

export interface Line {
  /** Its row in the buffer. */
  row: number;
  runs: Run[];
  text: string;
  /** It is nothing but a horizontal border. */
  rule: boolean;
}

const MAX_ROWS = 400;
const MAX_INDENT = 8;
const BORDER = /[─━═╌╍┄┈▔▁]{12,}/g;
const ONLY_BORDER = /^[\s\u2500-\u257f▔▁▀▄]{20,}$/;

function colourOf(isDefault: boolean, isRgb: boolean, value: number, scheme: Scheme) {
  if (isDefault) return undefined;
  return isRgb ? `#${value.toString(16).padStart(6, "0")}` : paletteColour(value, scheme);
}

function runOf(cell: IBufferCell, scheme: Scheme): Run {
  return {
    text: "",
    colour: colourOf(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor(), scheme),
    background: colourOf(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor(), scheme),
    bold: !!cell.isBold(),
    italic: !!cell.isItalic(),
    inverse: !!cell.isInverse(),
    dim: !!cell.isDim(),
  };
}

/** A text that is the same for cells that look the same. */
function penOf(cell: IBufferCell): string {
  const colour = cell.getFgColorMode() + cell.getFgColor();
  const background = cell.getBgColorMode() + cell.getBgColor();
  return `${colour} ${background} ${cell.isBold()} ${cell.isItalic()} ${cell.isInverse()} ${cell.isDim()}`;
}

/** Shortens the borders and gaps in a run's text. An indent is kept, up to a limit. */
function shorten(text: string, startsLine: boolean): string {
  const withShortBorders = text.replace(BORDER, (border) => border.slice(0, 3));
  return withShortBorders.replace(/ {5,}/g, (gap, at: number) => {
    const isIndent = startsLine && at === 0 && gap.length <= 4 * MAX_INDENT;
    return isIndent ? gap.slice(0, MAX_INDENT) : "  ";
  });
}

/** Drops the padding and borders that only fill the width. */
function tighten(row: number, padded: Run[]): Line {
  // An inverse blank is a cursor that the program has drawn.
  const end = padded.findLastIndex((run) => run.inverse || run.text.trim());
  const runs = padded.slice(0, end + 1);
  const whole = runs.map((run) => run.text).join("");
  const tight = runs.map((run, i) => {
    const text = i === end && !run.inverse ? run.text.trimEnd() : run.text;
    return { ...run, text: shorten(text, i === 0) };
  });
  return {
    row,
    runs: tight,
    text: tight.map((run) => run.text).join(""),
    rule: !!whole.trim() && ONLY_BORDER.test(whole),
  };
}

export function readLines(terminal: Terminal, scheme: Scheme): Line[] {
  const buffer = terminal.buffer.active;
  const cell = buffer.getNullCell();
  const lines: { row: number; runs: Run[] }[] = [];
  let pen = "";
  for (let row = Math.max(0, buffer.length - MAX_ROWS); row < buffer.length; row++) {
    const source = buffer.getLine(row);
    const continued = source?.isWrapped ? lines.at(-1) : undefined;
    const runs = continued?.runs ?? [];
    if (!continued) lines.push({ row, runs });
    for (let x = 0; x < terminal.cols && source?.getCell(x, cell); x++) {
      if (cell.getWidth() === 0) continue;
      const next = penOf(cell);
      let run = runs.at(-1);
      if (!run || next !== pen) {
        run = runOf(cell, scheme);
        runs.push(run);
      }
      pen = next;
      run.text += (cell.isInvisible() ? "" : cell.getChars()) || " ";
    }
  }
  const tight = lines.map(({ row, runs }) => tighten(row, runs));
  const last = tight.findLastIndex((line) => line.text);
  return tight.filter((line, i) => i <= last && (line.text || tight[i - 1]?.text));
}
