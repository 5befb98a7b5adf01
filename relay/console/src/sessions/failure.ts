// Words for why a turn failed, and for what is left of an account's limits.
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";
import { formatTime, plural } from "../lib/format";

type TurnError = Schemas["TurnError"];
export type Allowance = Schemas["Allowance"];

/** The bound that turning automatic tries on gives them. */
export const USUAL_TRIES = 3;

const failureNames: Record<TurnError["kind"], string> = {
  usage_limit: "Usage limit",
  overloaded: "Overloaded",
  sign_in: "Sign-in needed",
  context_full: "Context full",
  other: "Failed",
};

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const NEAR_MS = 20 * 60 * 60 * 1000;

/** A coming time, with its day unless it is near. */
export const formatClock = (time: string) =>
  Date.parse(time) - Date.now() < NEAR_MS ? timeOfDay.format(new Date(time)) : formatTime(time);

export const isComing = (time?: string): time is string => !!time && Date.parse(time) > Date.now();

export function failureLabel({ kind, resetsAt }: TurnError, carryOnAt?: string | null) {
  if (carryOnAt) return `${failureNames[kind]}, carries on ${formatClock(carryOnAt)}`;
  return failureNames[kind] + (isComing(resetsAt) ? `, resets ${formatClock(resetsAt)}` : "");
}

export const percentLeft = ({ usedPercent }: Allowance) => Math.max(0, Math.round(100 - usedPercent));

export const periodOf = ({ minutes }: Allowance) =>
  minutes % (24 * 60) ? plural(minutes / 60, "hour") : plural(minutes / (24 * 60), "day");

export const useAccounts = (enabled: boolean) =>
  useQuery({
    queryKey: ["accounts"],
    queryFn: async () => (await body(api.GET("/api/accounts"))).accounts,
    staleTime: 0,
    enabled,
  }).data ?? [];
