import { messageOf } from "../lib/format";
import { ApiError, token } from "./client";
import { awaitComeback } from "./comeback";

export type Connection =
  | { state: "connecting" | "open" }
  | { state: "reconnecting"; reason?: string }
  /** Trying again would not help. */
  | { state: "refused"; reason: string };

interface Options<In> {
  /** Called for each attempt. */
  url: () => string;
  onFrame: (frame: In) => void;
  onConnection: (connection: Connection) => void;
  /**
   * A browser is not told why a socket was refused, so this asks the REST API,
   * and rejects with the reason if there is one. A 4xx ends the attempts.
   */
  diagnose: () => Promise<unknown>;
}

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 5000;
/** So many attempts may fail for no known reason before the user is told what to check. */
const MAX_UNEXPLAINED = 3;
const CONNECT_TIMEOUT_MS = 20_000;
const TICK_MS = 5000;
/**
 * After this long without a tick the page has slept, and the server may have dropped
 * a socket that still looks open. A desktop ticks once a minute in a hidden tab.
 */
const AWAY_MS = matchMedia("(hover: none)").matches ? 15_000 : 90_000;

/** A socket of JSON frames that comes back by itself: after a drop, a sleep or a change of network. */
export class Socket<In, Out = never> {
  #ws?: WebSocket;
  #failures = 0;
  #unexplained = 0;
  #timer?: ReturnType<typeof setTimeout>;
  readonly #options: Options<In>;
  readonly #closed = new AbortController();

  constructor(options: Options<In>) {
    this.#options = options;
    this.#watchForWaking();
    options.onConnection({ state: "connecting" });
    this.reconnect();
  }

  /** Reports whether the frame left. Nothing is queued: old keystrokes must not reach a new screen. */
  send(frame: Out): boolean {
    if (this.#ws?.readyState !== WebSocket.OPEN) return false;
    this.#ws.send(JSON.stringify(frame));
    return true;
  }

  /** Replaces the connection now. */
  reconnect() {
    this.#drop();
    const url = this.#options.url();
    if (!URL.canParse(url)) {
      this.#retry(); // no node is up
      return;
    }
    const ws = new WebSocket(url, ["commander.v1", `bearer.${token.get()}`]);
    this.#ws = ws;
    this.#timer = setTimeout(() => this.#retry(), CONNECT_TIMEOUT_MS);
    ws.onopen = () => {
      clearTimeout(this.#timer);
      this.#failures = 0;
      this.#unexplained = 0;
      this.#options.onConnection({ state: "open" });
    };
    ws.onmessage = (event: MessageEvent<string>) => this.#options.onFrame(JSON.parse(event.data) as In);
    ws.onclose = () => this.#retry();
  }

  close() {
    this.#closed.abort();
    this.#drop();
  }

  #drop() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#ws) return;
    this.#ws.onopen = this.#ws.onmessage = this.#ws.onclose = null;
    this.#ws.close();
    this.#ws = undefined;
  }

  #retry() {
    this.#drop();
    const { onConnection, diagnose } = this.#options;
    if (this.#failures === 0) {
      onConnection({ state: "reconnecting" });
      void awaitComeback().then((isBack) => {
        if (isBack && !this.#ws && !this.#closed.signal.aborted) this.reconnect();
      });
    }
    const backOff = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** this.#failures);
    // The jitter keeps a page's sockets from all trying at once.
    const delay = backOff * (0.75 + Math.random() / 2);
    this.#failures++;
    this.#timer = setTimeout(() => this.reconnect(), delay);
    const explain = (error: unknown) => {
      if (this.#closed.signal.aborted || this.#ws?.readyState === WebSocket.OPEN) return;
      const refused = error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 429;
      if (refused) this.#drop();
      onConnection({ state: refused ? "refused" : "reconnecting", reason: messageOf(error) });
    };
    diagnose().then(() => {
      // The page's policy names only the nodes that there were when it was loaded.
      this.#unexplained++;
      if (this.#unexplained > MAX_UNEXPLAINED)
        explain(
          "Commander answers, but sends no live updates. Reload this page, and check that any proxy allows WebSockets",
        );
    }, explain);
  }

  #watchForWaking() {
    const { signal } = this.#closed;
    let seenAt = Date.now();
    const check = (eager: boolean) => {
      const away = Date.now() - seenAt > AWAY_MS;
      seenAt = Date.now();
      if (away || (eager && !this.#ws)) this.reconnect();
    };
    const ticker = setInterval(() => check(false), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticker));
    document.addEventListener("visibilitychange", () => check(!document.hidden), { signal });
    addEventListener("online", () => this.reconnect(), { signal });
  }
}
