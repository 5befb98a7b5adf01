import { useMutation, useQuery } from "@tanstack/react-query";
import { BellRing, Smartphone, Trash2, Webhook } from "lucide-react";
import { useState } from "react";
import { deviceName, useRights } from "../api/auth";
import { api, body, byId } from "../api/client";
import { refetch } from "../api/queries";
import type { Schemas } from "../api/types";
import { formatAgo, sentence } from "../lib/format";
import { savedStore, useStore } from "../lib/store";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Section } from "../ui/Page";
import { ErrorNotice, Loaded, Notice } from "../ui/states";
import { toast, toastError } from "../ui/toast";
import "./alerts.css";
import { currentPush, pushSupported, startPush, stopPush } from "./worker";

/** The server never gives a subscription back, so this is how the browser knows its own. */
const ownTarget = savedStore("pushTarget", "");

const refresh = () => refetch({ queryKey: ["alerts"] });

async function turnOnPush() {
  // First, because Safari asks only as the direct result of a tap.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("this browser blocks notifications from Commander; allow them in its site settings");
  }
  const { publicKey } = await body(api.GET("/api/alert-targets/push-key"));
  const subscription = (await startPush(publicKey)).toJSON() as Schemas["PushSubscription"];
  const request = { kind: "webpush", name: deviceName(), subscription } as const;
  const target = await body(api.POST("/api/alert-targets", { body: request }));
  ownTarget.set(target.id);
}

export function AlertSettings() {
  return useRights().admin ? <Targets /> : null;
}

function Targets() {
  const own = useStore(ownTarget);
  const [adding, setAdding] = useState(false);
  const query = useQuery({
    queryKey: ["alerts"],
    queryFn: async () => ({ ...(await body(api.GET("/api/alert-targets"))), subscribed: !!(await currentPush()) }),
    refetchInterval: 15_000,
  });
  const push = useMutation({ mutationFn: turnOnPush, onSettled: refresh });
  return (
    <Section
      title="Alerts"
      hint={
        <>
          Sent when a session waits, finishes or fails while nobody is watching it. They carry names and states, never
          what was said. Mute a project from its menu.
        </>
      }
    >
      <Loaded query={query}>
        {({ targets, subscribed }) => (
          <>
            <ul className="card list">
              {targets.length === 0 && <li className="muted">No alerts are sent yet.</li>}
              {targets.map((target) => (
                <Target key={target.id} target={target} own={target.id === own} />
              ))}
            </ul>
            <div className="row row-wrapping">
              {pushSupported && !(subscribed && targets.some((t) => t.id === own)) && (
                <Button variant="primary" icon={BellRing} busy={push.isPending} onClick={() => push.mutate()}>
                  Notify this device
                </Button>
              )}
              <Button icon={Webhook} onClick={() => setAdding(true)}>
                Add a webhook
              </Button>
            </div>
          </>
        )}
      </Loaded>
      <ErrorNotice error={push.error} />
      {!pushSupported && (
        <Notice>
          {isSecureContext
            ? "This browser cannot be notified. On an iPhone or iPad, add Commander to the Home Screen, and open that."
            : "To notify this device, open Commander over HTTPS."}
        </Notice>
      )}
      {adding && <AddWebhook onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Target({
  target: { id, kind, name, host, lastSentAt, lastError, lastErrorAt },
  own,
}: {
  target: Schemas["AlertTarget"];
  own: boolean;
}) {
  const test = useMutation({
    mutationFn: () => api.POST("/api/alert-targets/{id}/test", byId(id)),
    onSuccess: () => toast(`Sent a test to ${name}`),
    onError: toastError,
    onSettled: refresh,
  });
  const remove = useMutation({
    async mutationFn() {
      await api.DELETE("/api/alert-targets/{id}", byId(id));
      if (own) await stopPush();
    },
    onError: toastError,
    onSettled: refresh,
  });
  return (
    <li>
      {kind === "webhook" ? <Webhook /> : <Smartphone />}
      <div className="grow">
        <div className="row">
          <span className="truncate">{name}</span>
          {own && <Badge tone="accent">This device</Badge>}
        </div>
        <div className="faint truncate">
          {host} · {lastSentAt ? `last sent ${formatAgo(lastSentAt)}` : "nothing sent yet"}
        </div>
        {lastError && (
          <p className="faint alert-error">
            Failed {lastErrorAt && formatAgo(lastErrorAt)}. {sentence(lastError)}
          </p>
        )}
      </div>
      <Button aria-label={`Test ${name}`} busy={test.isPending} onClick={() => test.mutate()}>
        Test
      </Button>
      <IconButton icon={Trash2} label={`Remove ${name}`} busy={remove.isPending} onClick={() => remove.mutate()} />
    </li>
  );
}

function AddWebhook({ onClose }: { onClose: () => void }) {
  const [url, setUrl] = useState("");
  const [name, setName] = useState("");
  const add = useMutation({
    mutationFn: () => api.POST("/api/alert-targets", { body: { kind: "webhook", url, name } }),
    onSuccess: () => refresh().then(onClose),
  });
  return (
    <FormDialog title="Add a webhook" onClose={onClose} onSubmit={() => add.mutate()} verb="Add" action={add}>
      <Field
        label="URL"
        hint="A Slack or Discord webhook, an ntfy topic, or anything that takes JSON. It is not shown again."
      >
        <Input
          data-autofocus
          required
          inputMode="url"
          placeholder="https://ntfy.sh/your-topic"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
      </Field>
      <Field label="Name">
        <Input placeholder="Optional" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
