import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { api, body } from "../api/client";
import {
  bySid,
  readerPath,
  refreshConversations,
  restoreConversation,
  titleOf,
  usePlaceName,
  type Entry,
} from "../history/conversation";
import { DiscardedWorktrees } from "../landing/DiscardedWorktrees";
import { formatAgo, formatTime, joinFacts, plural } from "../lib/format";
import { SessionTrash } from "../sessions/SessionTrash";
import { useAgent } from "../ui/agents";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { TrashRow } from "../ui/TrashRow";

function LeftByAgent({ agent }: { agent: string }) {
  return <strong>{useAgent(agent).leaves ?? "The agent may keep its own record of your prompts."}</strong>;
}

async function purge(entry: Entry) {
  await api.DELETE("/api/claude-sessions/{sid}", bySid(entry, { purge: true }));
  await refreshConversations();
}

function ConversationTrash() {
  const { control } = useRights();
  const placeName = usePlaceName();
  const index = useQuery({
    queryKey: ["conversations", "trash"],
    queryFn: () => body(api.GET("/api/claude-sessions", { params: { query: { limit: 1 } } })),
  });
  return (
    <Section
      title="Trashed conversations"
      hint={
        index.data &&
        `Each is deleted for good after ${plural(index.data.retentionDays, "day")}, with the agent’s transcript.`
      }
    >
      <Loaded query={index}>
        {({ trash }) => (
          <ul className="card list">
            {trash.length === 0 && (
              <li>
                <span className="grow muted">
                  No conversation is in the trash. Choose Move to trash in a conversation’s menu.
                </span>
                <Link href="/history" className="button">
                  Pick a conversation
                </Link>
              </li>
            )}
            {trash.map((entry) => (
              <TrashRow
                key={entry.copy}
                name={titleOf(entry)}
                href={readerPath(entry)}
                facts={joinFacts([
                  placeName(entry),
                  `trashed ${formatAgo(entry.trashedAt)}`,
                  `until ${formatTime(entry.purgeAt)}`,
                ])}
                restore={control ? () => restoreConversation(entry) : undefined}
              >
                <ConfirmButton verb="Delete" name={titleOf(entry)} run={() => purge(entry)}>
                  This deletes the transcript, here and from the agent’s folder, with its saved screens, brief and
                  uploads. It cannot be undone. Its usage stays in the totals, and forks and backups keep what they have
                  of it. <LeftByAgent agent={entry.agent} /> If it held a secret, change the secret.
                </ConfirmButton>
              </TrashRow>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

export const Trash = () => (
  <>
    <ConversationTrash />
    <SessionTrash />
    <DiscardedWorktrees />
  </>
);
