import type { ITheme } from "@xterm/xterm";
import type { Agent } from "../api/types";
import { useStore } from "../lib/store";
import { theme } from "../ui/theme";
import { darkAgents } from "./preferences";

export type Scheme = "light" | "dark";

/** The server tells programs that the screen is dark, and the agents choose their own colours to suit. */
export function useScheme(agent: Agent): Scheme {
  const page = useStore(theme);
  return useStore(darkAgents) && agent !== "shell" ? "dark" : page;
}

/** The 16 named colours, in the order of their numbers. */
const named = [
  { name: "black", dark: "#2b2d36", light: "#1b1c21" },
  { name: "red", dark: "#f47c7c", light: "#c0272f" },
  { name: "green", dark: "#6bd398", light: "#17753f" },
  { name: "yellow", dark: "#ecc06a", light: "#8a5a00" },
  { name: "blue", dark: "#7fa8ff", light: "#2456cf" },
  { name: "magenta", dark: "#cf9bf5", light: "#8b3fc4" },
  { name: "cyan", dark: "#62cfdd", light: "#0d7382" },
  { name: "white", dark: "#c9cbd4", light: "#b9bbc4" },
  { name: "brightBlack", dark: "#7d808d", light: "#626470" },
  { name: "brightRed", dark: "#ff9c9c", light: "#d63a42" },
  { name: "brightGreen", dark: "#8de6b3", light: "#1d8a4b" },
  { name: "brightYellow", dark: "#f7d58d", light: "#a06a00" },
  { name: "brightBlue", dark: "#a3c0ff", light: "#3869e0" },
  { name: "brightMagenta", dark: "#e0b8ff", light: "#a052db" },
  { name: "brightCyan", dark: "#8be3ee", light: "#12879a" },
  { name: "brightWhite", dark: "#ffffff", light: "#f2f2f5" },
];

/** The background and foreground are those of tokens.css. */
const base: Record<Scheme, ITheme> = {
  dark: {
    background: "#14151a",
    foreground: "#e8e9ed",
    cursor: "#e8e9ed",
    cursorAccent: "#14151a",
    selectionBackground: "#8083ff55",
  },
  light: {
    background: "#ffffff",
    foreground: "#1b1c21",
    cursor: "#1b1c21",
    cursorAccent: "#ffffff",
    selectionBackground: "#5558dd40",
  },
};

export const themeOf = (scheme: Scheme): ITheme => ({
  ...base[scheme],
  ...Object.fromEntries(named.map((colour) => [colour.name, colour[scheme]])),
});

/** One of the 256 numbered colours: 16 named, a 6×6×6 cube, then greys. */
export function paletteColour(index: number, scheme: Scheme): string {
  const level = (digit: number) => (digit % 6 ? 55 + 40 * (digit % 6) : 0);
  const channels =
    index >= 232
      ? Array<number>(3).fill(8 + 10 * (index - 232))
      : [36, 6, 1].map((place) => level(Math.floor((index - 16) / place)));
  return named[index]?.[scheme] ?? `rgb(${channels.join(" ")})`;
}
