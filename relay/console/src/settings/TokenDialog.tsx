import { useMutation } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState } from "react";
import { useConfig } from "../api/auth";
import { api, body } from "../api/client";
import { refetch } from "../api/queries";
import { abilitiesOf, type Grant } from "../api/rights";
import type { Schemas } from "../api/types";
import { Button } from "../ui/Button";
import { CopyField } from "../ui/CopyField";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field, Input, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

type Token = Schemas["Token"];
/** Only Commander makes a session's token. */
type Scope = Exclude<Token["scope"], "session">;
type Feature = Token["features"][number];

const DAY_MS = 86_400_000;

const features: Record<Feature, string> = {
  "transcript-search": "Read, search and export conversations",
  "session-manager": "Start, type into and change sessions",
  admin: "Manage tokens, projects, machines and policies",
};

/** Each with the features that mean something in it. */
const scopes: Record<Scope, { label: string; hint: string; features: Feature[] }> = {
  viewer: { label: "Viewer", hint: "Watches terminals and chats, and cannot type.", features: ["transcript-search"] },
  full: {
    label: "Full",
    hint: "Whoever may type into a session has a shell on its machine.",
    features: ["transcript-search", "session-manager", "admin"],
  },
  embedded: {
    label: "Embedded",
    hint: "Lists and usage, with no access to terminals.",
    features: ["transcript-search"],
  },
  sweep: { label: "Sweep", hint: "Runs the scheduled sweep, and nothing else.", features: [] },
};

function Abilities({ grant }: { grant: Grant }) {
  const all = abilitiesOf(grant);
  return [true, false].map((allowed) => {
    const title = allowed ? "It will be able to" : "It will not be able to";
    const Icon = allowed ? Check : X;
    const items = all.filter((ability) => ability.allowed === allowed);
    return (
      items.length > 0 && (
        <div key={title} className={allowed ? "abilities" : "abilities muted"}>
          <strong>{title}</strong>
          <ul aria-label={title}>
            {items.map(({ text }) => (
              <li key={text}>
                <Icon /> {text}
              </li>
            ))}
          </ul>
        </div>
      )
    );
  });
}

export function TokenDialog({ onClose }: { onClose: () => void }) {
  const own = useConfig()?.token;
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("viewer");
  const [ticked, setTicked] = useState<Feature[]>(["transcript-search", "session-manager"]);
  const [days, setDays] = useState(0);
  const offered = scopes[scope].features.filter((feature) => own?.features.includes(feature));
  const grant = { scope, features: offered.filter((feature) => ticked.includes(feature)) };
  // Whoever may type can read the files, so the server does not pretend otherwise.
  const implied = (feature: Feature) => feature === "transcript-search" && grant.features.includes("session-manager");
  const create = useMutation({
    mutationFn() {
      const expiresAt = days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined;
      return body(
        api.POST("/api/tokens", {
          body: { name, ...grant, expiresAt },
        }),
      );
    },
    onSuccess: () => refetch({ queryKey: ["tokens"] }),
    gcTime: 0,
  });
  if (create.data) {
    return (
      <Dialog title={`Token “${create.data.name}”`} onClose={onClose} footer={<Button onClick={onClose}>Done</Button>}>
        <p>Copy it now. It is stored only as a hash, and cannot be shown again.</p>
        <CopyField label="The new token" value={create.data.token} />
      </Dialog>
    );
  }
  return (
    <FormDialog title="New token" onClose={onClose} onSubmit={() => create.mutate()} verb="Create" action={create}>
      <Field label="Name">
        <Input
          data-autofocus
          required
          maxLength={200}
          placeholder="Who or what will use it"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Scope" hint={scopes[scope].hint}>
        <Select value={scope} onChange={(event) => setScope(event.target.value as Scope)}>
          {Object.entries(scopes).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {offered.length > 0 && (
        <div role="group" aria-label="Rights">
          {offered.map((feature) => (
            <Checkbox
              key={feature}
              label={features[feature] + (implied(feature) ? " (comes with sessions)" : "")}
              checked={ticked.includes(feature) || implied(feature)}
              disabled={implied(feature)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, feature] : ticked.filter((f) => f !== feature))
              }
            />
          ))}
        </div>
      )}
      <Abilities grant={grant} />
      <Field label="Expires">
        <Select value={days} onChange={(event) => setDays(Number(event.target.value))}>
          <option value={0}>{own?.expiresAt ? "With my own token" : "Never"}</option>
          {[1, 7, 30, 90, 365].map((n) => (
            <option key={n} value={n}>
              {n === 1 ? "In a day" : `In ${n} days`}
            </option>
          ))}
        </Select>
      </Field>
    </FormDialog>
  );
}
