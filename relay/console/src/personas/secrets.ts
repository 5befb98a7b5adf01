import type { Schemas } from "../api/types";
import { isRecord } from "../lib/record";

type Servers = Record<string, Schemas["MCPServer"]>;

/** Reads lines of NAME=value. An error never quotes the text, which is secret. */
export function parseVariables(text: string): Record<string, string> {
  const entries = text.split("\n").flatMap((line, i) => {
    if (!line.trim()) return [];
    const equals = line.indexOf("=");
    if (equals < 1) throw new Error(`line ${i + 1} of the variables is not NAME=value`);
    return [[line.slice(0, equals).trim(), line.slice(equals + 1)] as const];
  });
  return Object.fromEntries(entries);
}

/** Reads servers by name, alone or under `mcpServers` as the agents' files have them. The node checks each one. */
export function parseServers(text: string): Servers {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text.trim() || "{}");
  } catch {
    throw new Error("the MCP servers are not valid JSON");
  }
  const servers = isRecord(parsed) ? (parsed.mcpServers ?? parsed) : parsed;
  if (!isRecord(servers) || !Object.values(servers).every(isRecord))
    throw new Error('the MCP servers must be an object such as {"docs": {"command": "docs-server"}}');
  return servers as Servers;
}

/** The part of an edit that takes the names out. */
export const removals = (names: string[]) => Object.fromEntries(names.map((name) => [name, null]));
