import type { Page } from "@playwright/test";
import { checkView, choose, downloaded, expect, onPhone, test } from "./fixtures";
import { api, body, byId, getSession, startSession, submit, testbed } from "./server";
import { scanned, Transcript } from "./transcripts";

const signInButton = (page: Page) => page.getByRole("button", { name: "Sign in" });
const savedToken = async (page: Page) =>
  JSON.parse(await page.evaluate<string>(`localStorage.getItem("commander.token")`)) as string;

async function statusWith(token: string, path: string) {
  return (await fetch(testbed("URL") + path, { headers: { Authorization: `Bearer ${token}` } })).status;
}

test.describe("signed out at first", () => {
  test.use({ storageState: { cookies: [], origins: [] } });

  test("signing out revokes the token of every tab, and leaves no draft", async ({ page, context, project }) => {
    const tokens: string[] = [];
    const other = await context.newPage();
    for (const tab of [other, page]) {
      await tab.goto((await body(api.POST("/api/sign-in-links"))).url);
      await expect(tab.getByText("Connected")).toBeVisible();
      tokens.push(await savedToken(tab));
    }
    await other.getByRole("button", { name: `New session in ${project.name}` }).click();
    await other.getByLabel("First prompt").fill("a private thought");
    await page.goto("/settings/access");
    await expect(page.getByRole("region", { name: "Tokens" })).toContainText("last used");

    await page.getByRole("button", { name: "Sign out" }).click();
    for (const tab of [page, other]) await expect(signInButton(tab)).toBeVisible();
    for (const token of tokens) expect(await statusWith(token, "/api/sessions")).toBe(401);
    expect(await page.evaluate("JSON.stringify(localStorage)")).not.toMatch(/private|cmdr_/);
  });

  test("a sign-out that does not reach the server says that the token still works", async ({ page }) => {
    await page.addInitScript(`{
      const send = fetch;
      window.fetch = (request) => request.url.endsWith("/sign-out") ? Promise.reject(new TypeError()) : send(request);
    }`);
    await page.goto((await body(api.POST("/api/sign-in-links"))).url.replace("/#", "/settings/access#"));
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByRole("alert")).toContainText("its token still works");
  });

  test.describe("on a phone", () => {
    test.use(onPhone);

    test("a short code signs in, as it is typed", async ({ page }) => {
      const { code } = await body(api.POST("/api/sign-in-links"));
      await page.goto("/");
      await page.getByLabel("Code, sign-in link or token").fill("UUUU UUUU");
      await signInButton(page).click();
      await expect(page.getByRole("alert")).toContainText("code is wrong");
      await checkView(page, "sign-in-code");
      await page.getByLabel("Code, sign-in link or token").fill(code.toLowerCase().replace("-", " "));
      await signInButton(page).click();
      await expect(page.getByRole("heading", { name: "Welcome to Commander" })).toBeVisible();
    });
  });
});

test("the token dialog says what the server will allow", async ({ page }) => {
  await page.goto("/settings/access");
  await page.getByRole("button", { name: "New token" }).click();
  const able = page.getByRole("list", { name: "It will be able to" });
  const reading = page.getByLabel("Read, search and export conversations");
  await page.getByLabel("Name").fill("A script");
  await reading.uncheck();
  await expect(able).toContainText("the start of its newest reply");
  await expect(able).not.toContainText("every conversation");

  await page.getByLabel("Scope").selectOption("full");
  await expect(reading).toBeChecked();
  await expect(able).toContainText("every conversation");
  await checkView(page, "token-abilities");
  await page.getByRole("button", { name: "Create" }).click();
  const token = await page.getByLabel("The new token").inputValue();
  expect(await statusWith(token, "/api/transcripts/search?q=a")).toBe(200);
  expect(await statusWith(token, "/api/tokens")).toBe(403);
});

test("a purge empties what is open, and leaves no dead end", async ({ page, context, project }) => {
  const session = await startSession(project, { agent: "claude", surface: "chat" });
  await submit(session, "the password is xyzzy");
  await expect.poll(async () => (await getSession(session)).unread).toBe("done");
  await api.POST("/api/sessions/{id}/stop", byId(session.id));
  const sid = (await getSession(session)).claude_session_id ?? "";
  const reader = await context.newPage();
  await reader.goto(`/history/${sid}`);
  await page.goto(`/sessions/${session.id}`);
  for (const tab of [reader, page]) await expect(tab.getByRole("main")).toContainText("xyzzy");

  await api.DELETE("/api/claude-sessions/{sid}", { params: { path: { sid } } });
  const trash = await context.newPage();
  await trash.goto("/settings/trash");
  await trash
    .getByRole("region", { name: "Trashed conversations" })
    .getByRole("button", { name: /^Delete / })
    .first()
    .click();
  await expect(trash.getByRole("dialog")).toContainText("history.jsonl");
  await checkView(trash, "purge-dialog");
  await trash.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  for (const tab of [reader, page]) {
    await expect(tab.getByRole("main")).toContainText("deleted for good");
    await expect(tab.locator("body")).not.toContainText(/xyzzy|\/api\//);
  }
  await expect(page.getByRole("button", { name: "Resume" })).toHaveCount(0);
  await checkView(page, "purged-session");

  await reader.goto(`/usage?project=${encodeURIComponent(project.path)}`);
  await expect(reader.getByText("Deleted conversation")).toBeVisible();
  await expect(reader.getByRole("link", { name: "Deleted conversation" })).toHaveCount(0);

  await page.getByRole("button", { name: "Start blank" }).click();
  await expect.poll(async () => (await getSession(session)).process).toBe("live");
  await expect(page.getByText("deleted for good")).toHaveCount(0);

  await api.PATCH("/api/sessions/{id}", { ...byId(session.id), body: { name: "Spent" } });
  await api.DELETE("/api/sessions/{id}", byId(session.id));
  await trash.getByRole("button", { name: "Delete Spent" }).click();
  await trash.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(trash.getByText("Spent")).toHaveCount(0);
  await expect(getSession(session)).rejects.toThrow("404");
});

test("an export of everything names the folder that it leaves out", async ({ page }) => {
  const folder = "/srv/left-out";
  const exclude = (excluded: boolean) =>
    api.PUT("/api/transcripts/populations/{dir}/policy", { params: { path: { dir: folder } }, body: { excluded } });
  await exclude(true);
  new Transcript(folder).user("Grade this").says("Pass.").write();
  await scanned();
  await page.goto("/settings/storage");
  await expect(page.getByRole("region", { name: "Disk use" })).toContainText("srv-left-out");
  await downloaded(page, () => page.getByRole("button", { name: "Export everything" }).click());
  await expect(page.getByText("The export left out 1 transcript")).toBeVisible();
  await checkView(page, "export-left-out");
  await exclude(false);
});

test("a worktree that is muted through its repository offers to unmute that", async ({ page, project }) => {
  await startSession(project, { worktree: "quiet" });
  await api.PATCH("/api/projects/{id}", { ...byId(project.id), body: { muted: true } });
  await page.goto("/");
  await choose(page, "Actions for project quiet", `Unmute ${project.name} and its worktrees`);
  await expect.poll(async () => (await body(api.GET("/api/projects"))).projects.some((p) => p.muted)).toBe(false);
});
