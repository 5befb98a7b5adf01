import { Copy, Link2 } from "lucide-react";
import { Link } from "wouter";
import { useRights } from "../api/auth";
import { readerPath, titleOf } from "../history/conversation";
import { formatAgo, formatTime, plural } from "../lib/format";
import { IconButton } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { copyText } from "../ui/toast";
import { revoke, useShares, type Share } from "./shares";

function Row({ share }: { share: Share }) {
  const title = titleOf(share);
  return (
    <li>
      <Link2 className="muted" />
      <div className="grow">
        <Link className="quiet-link truncate" href={readerPath({ id: share.sid })}>
          {title}
        </Link>
        <div className="faint">
          {plural(share.messages, "message")} · shared {formatAgo(share.createdAt)} · until{" "}
          {formatTime(share.expiresAt)}
        </div>
      </div>
      <IconButton icon={Copy} label={`Copy the link to ${title}`} onClick={() => copyText(share.url)} />
      <ConfirmButton verb="Revoke" name={title} run={() => revoke(share)}>
        The link stops working at once, and its snapshot is deleted. A copy that a reader has saved stays with them.
      </ConfirmButton>
    </li>
  );
}

function List() {
  return (
    <Loaded query={useShares()}>
      {(shares) => (
        <ul className="card list">
          {shares.length === 0 && (
            <li>
              <span className="grow muted">No conversation is shared. Choose Share in a conversation’s menu.</span>
              <Link href="/history" className="button">
                Pick a conversation
              </Link>
            </li>
          )}
          {shares.map((share) => (
            <Row key={share.id} share={share} />
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function Shares() {
  const { control } = useRights();
  return (
    <Section title="Shared conversations" hint="Anyone who has one of these links can read its masked snapshot.">
      {control ? <List /> : <p className="muted">Only a token that may change sessions sees the links.</p>}
    </Section>
  );
}
