import { mediaStore } from "../lib/device";
import { createStore, savedStore } from "../lib/store";

/** What the user chose. */
export const themeChoice = savedStore<"system" | "light" | "dark">("theme", "system");
/** What is on screen. */
export const theme = createStore<"light" | "dark">("dark");

const systemDark = mediaStore("(prefers-color-scheme: dark)");

function apply() {
  const choice = themeChoice.get();
  const system = systemDark.get() ? "dark" : "light";
  const shown = choice === "system" ? system : choice;
  document.documentElement.dataset.theme = shown;
  document
    .querySelector("meta[name=theme-color]")
    ?.setAttribute("content", getComputedStyle(document.body).backgroundColor);
  theme.set(shown);
}

themeChoice.subscribe(apply);
systemDark.subscribe(apply);
apply();
