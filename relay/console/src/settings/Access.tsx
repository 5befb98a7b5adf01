import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Link2, LogOut, MonitorSmartphone, Plus } from "lucide-react";
import { useState } from "react";
import { signOut, useConfig, useRights } from "../api/auth";
import { allPages, api, body, byId } from "../api/client";
import { refetch } from "../api/queries";
import type { Schemas } from "../api/types";
import { formatAgo, formatTime, joinFacts } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmButton } from "../ui/ConfirmButton";
import { CopyField } from "../ui/CopyField";
import { Section } from "../ui/Page";
import { ErrorNotice, Loaded } from "../ui/states";
import { TokenDialog } from "./TokenDialog";

type Token = Schemas["Token"];

const scopeNames: Record<Token["scope"], string> = {
  full: "Full",
  viewer: "Viewer",
  embedded: "Embedded",
  sweep: "Sweep",
  session: "Session",
};

const featureNames: Record<Token["features"][number], string> = {
  "transcript-search": "reads history",
  "session-manager": "runs sessions",
  admin: "manages settings",
};

function About({
  token: { name, scope, features, parent, createdAt, lastUsedAt, expiresAt },
  own,
  listed,
}: {
  token: Token;
  own?: boolean;
  /** It is a row of the list, which was read just now. */
  listed?: boolean;
}) {
  const expired = !!expiresAt && Date.parse(expiresAt) < Date.now();
  const use = lastUsedAt ? `last used ${formatAgo(lastUsedAt)}` : "no use recorded";
  const Icon = parent ? MonitorSmartphone : KeyRound;
  return (
    <>
      <Icon className="muted" />
      <div className="grow">
        <div className="row row-wrapping">
          {" "}
          <span className="truncate">{name}</span>
          <Badge>{scopeNames[scope]}</Badge>
          {own && <Badge tone="accent">This browser</Badge>}
          {expired && <Badge tone="warning">Expired</Badge>}
        </div>
        <div className="faint">
          {joinFacts([
            features.map((feature) => featureNames[feature]).join(", "),
            `made ${formatAgo(createdAt)}`,
            listed && use,
            expiresAt && `until ${formatTime(expiresAt)}`,
          ])}
        </div>
      </div>
    </>
  );
}

function ThisBrowser({ token }: { token: Token }) {
  const link = useMutation({ mutationFn: () => body(api.POST("/api/sign-in-links")), gcTime: 0 });
  return (
    <Section
      title="This browser"
      hint="A sign-in link gives one other browser the same rights, until this one signs out."
      actions={
        <Button icon={Link2} busy={link.isPending} onClick={() => link.mutate()}>
          Make a sign-in link
        </Button>
      }
    >
      <ErrorNotice error={link.error} />
      {link.data && (
        <div className="field">
          <CopyField label="Sign-in link" value={link.data.url} />
          <p>
            Or type the code <code>{link.data.code}</code>, as the app on an iPhone’s home screen needs.
          </p>
          <p className="faint">Either works once, until {formatTime(link.data.expiresAt)}.</p>
        </div>
      )}
      <ul className="card list">
        <li>
          <About token={token} />
          <Button icon={LogOut} onClick={signOut}>
            Sign out
          </Button>
        </li>
      </ul>
    </Section>
  );
}

async function revoke(id: string) {
  await api.DELETE("/api/tokens/{id}", byId(id));
  await refetch({ queryKey: ["tokens"] });
}

function Tokens({ own }: { own: Token }) {
  const [creating, setCreating] = useState(false);
  const query = useQuery({
    queryKey: ["tokens"],
    async queryFn() {
      const pages = await allPages((cursor) => body(api.GET("/api/tokens", { params: { query: { cursor } } })));
      return pages.flatMap((page) => page.tokens);
    },
  });
  const signsMeOut = (id?: string, from: Token | undefined = own): boolean => {
    const parent = query.data?.find((token) => token.id === from.parent);
    return from.id === id || (!!parent && signsMeOut(id, parent));
  };
  return (
    <Section
      title="Tokens"
      hint="For scripts, other people and other browsers."
      actions={
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={query}>
        {(tokens) => (
          <ul className="card list">
            {tokens.map((token) => (
              <li key={token.id}>
                <About token={token} own={token.id === own.id} listed />
                <ConfirmButton verb="Revoke" name={token.name} run={() => revoke(token.id)}>
                  It stops working at once, as does every browser that was signed in through it.{" "}
                  {signsMeOut(token.id) && <strong>That includes this one.</strong>}
                </ConfirmButton>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {creating && <TokenDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}

export function Access() {
  const { admin } = useRights();
  const own = useConfig()?.token;
  return (
    own && (
      <>
        <ThisBrowser token={own} />
        {admin && <Tokens own={own} />}
      </>
    )
  );
}
