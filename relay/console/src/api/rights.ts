import type { Schemas } from "./types";

export type Grant = Pick<Schemas["Token"], "scope" | "features">;

/** What a token may do, by the rules of shared/auth. */
export function rightsOf(grant?: Grant) {
  const { scope, features = [] } = grant ?? {};
  const list = !!scope && scope !== "sweep" && scope !== "session";
  return {
    watch: scope === "full" || scope === "viewer",
    control: scope === "full" && features.includes("session-manager"),
    admin: scope === "full" && features.includes("admin"),
    transcripts: list && (features.includes("transcript-search") || features.includes("session-manager")),
  };
}

/** All that a token may do, in words, with what it may not. That is more than its features' names suggest. */
export function abilitiesOf(grant: Grant): { text: string; allowed: boolean }[] {
  const { watch, control, admin, transcripts } = rightsOf(grant);
  const onlySweeps = grant.scope === "sweep";
  return [
    {
      text: "See projects, sessions and usage, with each conversation’s title and the start of its newest reply",
      allowed: !onlySweeps,
    },
    { text: "Watch every terminal and chat, with its history and its changes", allowed: watch },
    { text: "Open, search and download every conversation", allowed: transcripts },
    { text: "Run commands on your machines through sessions, and delete conversations", allowed: control },
    { text: "Make and revoke tokens, and change projects, personas, machines, alerts and policies", allowed: admin },
    { text: "Run the sweep", allowed: admin || onlySweeps },
  ];
}
