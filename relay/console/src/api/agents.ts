import { queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { savedStore, useStore } from "../lib/store";
import { api, body } from "./client";
import { useProjects } from "./queries";
import type { Schemas } from "./types";

export type AgentList = Omit<Schemas["Agents"], "node">;

/** What the nodes have said of their agents. It is saved, because History names them while every node is down. */
export const knownAgents = savedStore<AgentList>("agents", { default: "", agents: [], problems: [] });

function remember(list: AgentList) {
  const before = knownAgents.get();
  const elsewhere = before.agents.filter(({ name }) => !list.agents.some((agent) => agent.name === name));
  const after = { default: list.default, agents: [...list.agents, ...elsewhere], problems: [] };
  if (JSON.stringify(after) !== JSON.stringify(before)) knownAgents.set(after);
}

/** Without a node, any that is up answers. */
export const agentsQuery = (node?: string) =>
  queryOptions({
    queryKey: ["agents", node],
    staleTime: 0, // a form shows what was installed a moment ago
    retry: false,
    async queryFn() {
      const list = await body(api.GET("/api/agents", { params: { query: { node, quick: true } } }));
      remember(list);
      return list;
    },
  });

/** A node's agents, or while it has not answered, all that are known. */
export function useAgentsOf(node?: string): AgentList {
  const known = useStore(knownAgents);
  return useQuery(agentsQuery(node)).data ?? known;
}

/** The installed agents that can be given a prompt, and so can attempt a task. */
export const usePromptableAgents = (node?: string) =>
  useAgentsOf(node).agents.filter(({ installed, can }) => installed && can.prompt);

/** Learns the agents of every node that has a project. */
export function useLearnAgents() {
  const nodes = new Set(useProjects().data?.map((project) => project.node));
  const asked = nodes.size > 1 ? [undefined, ...nodes] : [undefined];
  useQueries({ queries: asked.map((node) => ({ ...agentsQuery(node), notifyOnChangeProps: [] })) });
}
