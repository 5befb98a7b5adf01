import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { RelayNode } from "../src/api/types";
import { checkView, expect, onPhone, signedIn, terminal, test } from "./fixtures";
import { api, byId, getSession, startSession, testbed } from "./server";
import { bugFix, scanned, Transcript } from "./transcripts";

test("health shows the node, and a flood whose policy is one click away", async ({ page }) => {
  const runs = Array.from({ length: 205 }, (_, n) =>
    new Transcript("/srv/nightly-evals").user(`Grade sample ${n}`).says("Pass.").write(),
  );
  await scanned();
  await page.setViewportSize({ width: 1360, height: 1000 });
  await page.goto("/history");
  await page.getByRole("link", { name: "Review" }).click();
  await expect(page.getByRole("region", { name: "Machines and accounts" })).toContainText(testbed("CLAUDE_ROOT"));
  await expect(page.getByRole("region", { name: "Transcript kinds" })).toContainText("with subagents");
  const floods = page.getByRole("region", { name: "Flood alerts" });
  await expect(floods).toContainText("205 conversations in 24 hours");
  await checkView(page, "settings-health");

  await floods.getByRole("button", { name: "Scan policy" }).press("Enter");
  await page.keyboard.type("3");
  await page.keyboard.press("Enter");
  await expect(floods).toContainText("Newest 3");
  await floods.getByRole("link").click();
  await expect(page.locator(".conversation")).toHaveCount(3);
  await expect(page.getByText("flooding in")).toBeHidden();
  await page.getByLabel("Show the archive (202)").check();
  await page.getByRole("button", { name: "Show more" }).scrollIntoViewIfNeeded();
  await expect(page.locator(".conversation")).toHaveCount(100);

  await page.goto("/settings/storage");
  await expect(page.getByRole("region", { name: "Disk use" })).toContainText("before compression");
  await checkView(page, "settings-storage");
  await page.getByLabel("Filter folders").fill("nightly");
  await page.getByRole("button", { name: "Scan policy" }).click();
  await page.getByLabel("Exclude this folder").check();
  await expect(page.getByRole("dialog")).toContainText("lost when the agent deletes them");
  await checkView(page, "settings-policy");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("region", { name: "Folders" })).toContainText("Excluded");
  rmSync(dirname(runs[0]?.path ?? ""), { recursive: true });
  await scanned();
});

test("a root that has gone is reported in History and Health", async ({ page }) => {
  const root = testbed("CODEX_ROOT");
  renameSync(root, `${root}.away`);
  try {
    await scanned();
    await page.goto("/history");
    await page
      .getByRole("status")
      .filter({ hasText: "1 account cannot be read" })
      .getByRole("link", { name: "Review" })
      .click();
    await expect(page.getByRole("listitem").filter({ hasText: root })).toContainText("Missing");
    await checkView(page, "settings-missing-root");
  } finally {
    renameSync(`${root}.away`, root);
  }
  await page.getByRole("button", { name: "Rescan" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: root })).toContainText("Watched");
});

test("indexing shows its progress until it is done", async ({ page }) => {
  // A real scan is over too soon to be seen.
  await page.route("**/api/nodes", async (route) => {
    const { nodes } = (await (await route.fetch()).json()) as { nodes: RelayNode[] };
    await route.fulfill({ json: { nodes: nodes.map((node) => ({ ...node, indexing: { done: 1200, total: 4000 } })) } });
  });
  await page.goto("/history");
  await expect(page.getByText("2,800 files to go")).toBeVisible();
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByText("Indexed 1,200 of 4,000 files")).toBeVisible();
  await checkView(page, "settings-indexing");
  await page.unrouteAll({ behavior: "wait" });
  await expect(page.getByText("The index is up to date.")).toBeVisible();
});

test("a session whose conversation is lost is listed before it is reset", async ({ page, project }) => {
  const session = await startSession(project, { agent: "claude", name: "Lost its transcript" });
  const lost = randomUUID();
  await api.POST("/api/sessions/{id}/stop", byId(session.id));
  await api.PATCH("/api/sessions/{id}", { ...byId(session.id), body: { claude_session_id: lost } });
  await page.goto("/settings");
  const section = page.getByRole("region", { name: "Lost conversations" });
  await section.getByRole("button", { name: "Look for them" }).click();
  await section.getByText("Lost its transcript").scrollIntoViewIfNeeded();
  expect((await getSession(session)).claude_session_id).toBe(lost);
  await checkView(page, "settings-reconcile");
  await section.getByRole("button", { name: "Reset 1 session" }).click();
  await expect(section).toContainText("Reset 1 session.");
  expect((await getSession(session)).claude_session_id).toBeNull();
});

test("a trashed conversation is restored, or deleted for good after a question", async ({ page, project }) => {
  const [kept, doomed] = [
    bugFix(project.path),
    new Transcript(project.path).user("A scratch question").says("A scratch answer.").write(),
  ];
  await scanned();
  for (const { id } of [kept, doomed])
    await api.DELETE("/api/claude-sessions/{sid}", { params: { path: { sid: id } } });
  await page.goto("/settings/trash");
  await expect(page.getByRole("link", { name: "A scratch question" })).toBeVisible();
  await checkView(page, "settings-trash");
  await page.getByRole("button", { name: "Restore Stop shipping" }).click();
  await page.getByRole("button", { name: "Delete A scratch question" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No conversation is in the trash.")).toBeVisible();
  expect([existsSync(kept.path), existsSync(doomed.path)]).toEqual([true, false]);
});

test("a token is made, sees only what it may, and is revoked @firefox", async ({ page, browser }) => {
  await page.goto("/settings/access");
  await page.getByRole("button", { name: "New token" }).press("Enter");
  await page.keyboard.type("Wall display");
  await page.getByLabel("Read, search and export conversations").uncheck();
  await checkView(page, "settings-new-token");
  await page.getByLabel("Name").press("Enter");
  const token = await page.getByLabel("The new token").inputValue();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Make a sign-in link" }).click();
  await expect(page.getByRole("textbox", { name: "Sign-in link" })).toHaveValue(/#code=/);
  await checkView(page, "settings-access");

  const viewer = await browser.newPage({ storageState: signedIn(token) });
  await viewer.goto(`${testbed("URL")}/settings`);
  await expect(viewer.getByRole("region", { name: "Machines and accounts" })).toContainText("Up");
  await expect(viewer.getByRole("button", { name: /Rescan|Look for them/ })).toHaveCount(0);
  await viewer.getByRole("link", { name: "History" }).click();
  await expect(viewer.locator(".conversation").first()).toBeVisible();
  await expect(viewer.getByRole("searchbox")).toHaveCount(0);

  await page.getByRole("button", { name: "Revoke Wall display" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("Wall display")).toHaveCount(0);
  await expect(viewer.getByRole("button", { name: "Sign in" })).toBeVisible();
  await viewer.close();
});

test("the terminal follows the preferences", async ({ page, project }) => {
  await startSession(project, { name: "logs" });
  await page.goto("/settings/preferences");
  await page.getByLabel("Terminal text size").selectOption("16");
  await page.getByRole("switch", { name: "Screen reader mode" }).check();
  await checkView(page, "settings-preferences");
  await page.getByRole("link", { name: "logs" }).click();
  await expect(terminal(page)).toHaveCSS("font-size", "16px");
  await expect(page.locator(".xterm-accessibility")).toBeAttached();
});

test.describe("on a phone", () => {
  test.use(onPhone);
  test("settings and usage fit, and the theme is kept", async ({ page }) => {
    await page.goto("/usage?days=all");
    await expect(page.getByRole("slider")).toBeVisible();
    await checkView(page, "phone-usage");
    await page.getByRole("link", { name: "Settings" }).tap();
    await expect(page.getByText("Watched").first()).toBeVisible();
    await checkView(page, "phone-settings");
    await page.getByRole("link", { name: "Preferences" }).tap();
    await checkView(page, "phone-preferences");
    await page.getByRole("radio", { name: "Light" }).check();
    await page.reload();
    await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
  });
});
