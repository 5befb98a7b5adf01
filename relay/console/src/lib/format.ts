const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** 12345 → "12,345" */
export const formatNumber = (n: number) => n.toLocaleString("en");

/** 12345 → "12.3K" */
export const formatCount = (n: number) => compact.format(n);

/** A model without a price costs null, which is not zero. */
export function formatCost(usd: number | null | undefined): string {
  if (usd == null) return "–";
  return usd > 0 && usd < 0.005 ? "<$0.01" : dollars.format(usd);
}

export const formatTime = (time: string) => dateTime.format(new Date(time));

export function formatAgo(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  if (minutes < 30 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d ago`;
  return date.format(new Date(time));
}

/** plural(2, "session") → "2 sessions" */
export const plural = (n: number, noun: string) => `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Makes a sentence of one of the server's messages, which start in lower case. */
export function sentence(text: string): string {
  if (!text) return "";
  const stop = /[.!?]$/.test(text) ? "" : ".";
  return text.charAt(0).toUpperCase() + text.slice(1) + stop;
}

export const messageOf = (error: unknown) => sentence(error instanceof Error ? error.message : String(error));

/** Joins the class names that are set. */
export const cx = (...names: (string | false | null | undefined)[]) => names.filter(Boolean).join(" ");

/** Joins the facts that are set into one line: "main · 3 prompts". */
export const joinFacts = (facts: (string | false | null | undefined)[]) => facts.filter(Boolean).join(" · ");

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

/** 1500000 → "1.5 MB" */
export function formatBytes(bytes: number): string {
  // Rounding comes first, so that 999,999 is "1 MB" and not "1000 kB".
  const rounded = Number(bytes.toPrecision(3));
  const thousands = Math.floor(Math.log10(Math.max(rounded, 1)) / 3);
  const power = Math.min(thousands, BYTE_UNITS.length - 1);
  return `${rounded / 1000 ** power} ${BYTE_UNITS[power] ?? ""}`;
}
