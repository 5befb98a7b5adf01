import { PHONE_QUERY } from "./phone";
import { createStore, useStore, type Store } from "./store";

export function mediaStore(query: string): Store<boolean> {
  const media = matchMedia(query);
  const store = createStore(media.matches);
  media.addEventListener("change", () => store.set(media.matches));
  return store;
}

export const phone = mediaStore(PHONE_QUERY);
export const usePhone = () => useStore(phone);

/** The screen is touched, and so the keyboard is on the screen too. */
export const touch = mediaStore("(pointer: coarse)");

export const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const pageVisible = createStore(!document.hidden);
document.addEventListener("visibilitychange", () => pageVisible.set(!document.hidden));
