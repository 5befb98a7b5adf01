import { ArchiveRestore } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Button } from "./Button";
import { attempt } from "./toast";

interface Props {
  name: string;
  /** Where the name leads, if it can still be looked at. */
  href?: string;
  facts: string;
  /** Unset if the token may not restore it. */
  restore?: () => Promise<unknown>;
  /** A button that goes beside Restore. */
  children?: ReactNode;
}

/** A conversation, session or worktree in the trash. */
export function TrashRow({ name, href, facts, restore, children }: Props) {
  return (
    <li>
      <div className="grow">
        {href ? (
          <Link className="quiet-link truncate" href={href}>
            {name}
          </Link>
        ) : (
          <div className="truncate">{name}</div>
        )}
        <div className="faint wrap">{facts}</div>
      </div>
      {restore && (
        <div className="row">
          <Button icon={ArchiveRestore} aria-label={`Restore ${name}`} onClick={attempt(restore)}>
            Restore
          </Button>
          {children}
        </div>
      )}
    </li>
  );
}
