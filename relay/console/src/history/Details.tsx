import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, body, cursors } from "../api/client";
import { formatBytes, formatCost, formatCount, formatTime, joinFacts, plural } from "../lib/format";
import { readable } from "../messages/text";
import { useAgent } from "../ui/agents";
import { More } from "../ui/More";
import { Loaded } from "../ui/states";
import { bySid, readerPath, readMessages, usePlaceName, type Conversation } from "./conversation";

function describeCost(costUsd: number | null | undefined, unpricedModels: string[]): string {
  if (costUsd == null) return "No price is known";
  return `${formatCost(costUsd)}${unpricedModels.length > 0 ? " or more" : ""} at API prices`;
}

export function Details({ conversation }: { conversation: Conversation }) {
  const { id, agent, model, cwd, dir, project, gitBranch, node, account } = conversation;
  const { firstTs, userPrompts, toolUses, sizeBytes, contextTokens, forkedFrom, continuedIn } = conversation;
  const agentTitle = useAgent(agent).title;
  const placeName = usePlaceName();
  const usage = useQuery({
    queryKey: ["conversation", id, "usage"],
    queryFn: () => body(api.GET("/api/claude-sessions/{sid}/usage", bySid({ id }))),
  }).data;
  const facts: [string, ReactNode][] = [
    [
      "Project",
      <Link key="project" href={`/history?project=${encodeURIComponent(project ?? dir)}`} title={cwd}>
        {placeName(conversation) || dir}
      </Link>,
    ],
    ["Branch", gitBranch],
    ["Agent", joinFacts([agentTitle, model])],
    ["Machine", node],
    ["Account", account],
    ["Started", formatTime(firstTs)],
    ["Length", `${plural(userPrompts, "prompt")}, ${plural(toolUses, "tool call")}`],
    ["Size", formatBytes(sizeBytes) + (contextTokens > 0 ? `, ${formatCount(contextTokens)} in context` : "")],
    ["Cost", usage?.available && describeCost(usage.costUsd, usage.unpricedModels)],
    ["Fork of", forkedFrom && <Link href={readerPath({ id: forkedFrom })}>{forkedFrom.slice(0, 8)}</Link>],
    ["Goes on in", continuedIn && <Link href={readerPath({ id: continuedIn })}>{continuedIn.slice(0, 8)}</Link>],
  ];
  return (
    <dl className="facts">
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** The prompts, as a table of contents. */
export function Prompts({
  conversation,
  current,
  onPick,
}: {
  conversation: Conversation;
  current?: string;
  onPick: (messageId: string) => void;
}) {
  const query = useInfiniteQuery({
    queryKey: ["prompts", conversation.id, conversation.copy, conversation.userPrompts],
    async queryFn({ pageParam: cursor }) {
      const { messages, nextCursor } = await readMessages(conversation, { detail: "plain", cursor });
      return {
        nextCursor,
        prompts: messages
          .filter(({ role }) => role === "user")
          .map(({ messageId, text, abandoned }) => ({ messageId, abandoned, text: readable(text.slice(0, 200)) })),
      };
    },
    staleTime: Infinity,
    placeholderData: (previous) => previous,
    ...cursors,
  });
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <ol className="outline">
            {pages
              .flatMap((page) => page.prompts)
              .map(({ messageId, text, abandoned }, i) => (
                <li key={i}>
                  <button
                    type="button"
                    aria-current={messageId === current || undefined}
                    onClick={() => onPick(messageId)}
                  >
                    <span className="snippet">{abandoned ? <s>{text}</s> : text.trim() || "An image"}</span>
                  </button>
                </li>
              ))}
          </ol>
          <More query={query} />
        </>
      )}
    </Loaded>
  );
}
