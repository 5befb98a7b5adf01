// The service worker shows alerts while the page is closed. It caches nothing, so it never holds an old console.
export {};
declare const self: ServiceWorkerGlobalScope;

interface Alert {
  event: "waiting" | "done" | "failed" | "test" | "schedule_failed" | "schedule_paused";
  sessionId?: string | null;
  scheduleId?: string;
  title: string;
  body: string;
}

const OFFLINE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="refresh" content="3">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="dark light">
<title>Commander</title>
<main style="margin:35vh 24px 0;font:15px/1.5 system-ui;text-align:center">
  <h1 style="font-size:17px">Cannot reach Commander</h1>
  <p>Check your connection, or start it with <code>commander up</code>. This page keeps trying.</p>
</main>`;

/** The full address of one of the console's paths. The worker's scope is the console's top, with a final slash. */
const addressOf = (path: string) => self.registration.scope + path.slice(1);

self.addEventListener("install", () => void self.skipWaiting());

// An installed app has no address bar and no reload button to get out of the browser's own error page.
self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.url.startsWith(addressOf("/api/"))) return;
  event.respondWith(
    fetch(event.request).catch(() => new Response(OFFLINE, { status: 503, headers: { "Content-Type": "text/html" } })),
  );
});

function pathOf({ event, sessionId, scheduleId }: Alert) {
  if (scheduleId) return `/schedules/${scheduleId}`;
  return event !== "test" && sessionId ? `/sessions/${sessionId}` : "/";
}

self.addEventListener("push", (push) => {
  const alert = push.data?.json() as Alert;
  const { title, body } = alert;
  const path = pathOf(alert);
  // A session's new alert replaces its last, and still sounds.
  const options = { body, icon: addressOf("/icon-192.png"), tag: path, renotify: true, data: path };
  push.waitUntil(self.registration.showNotification(title, options));
});

async function show(path: string) {
  const pages = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const page = pages.find(({ url }) => url.startsWith(addressOf("/"))); // the host may have other apps
  page?.postMessage({ navigate: path });
  await (page ? page.focus() : self.clients.openWindow(addressOf(path)));
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data as string));
});
