import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Project } from "../src/api/types";
import { checkView, choose, expect, onPhone, test } from "./fixtures";
import { api, body, byId, getSession, git, lastRequest, startSession, writeFiles } from "./server";

const before = "export function login(user: string) {\n  check(user);\n  return open(user);\n}\n";
const after =
  "export function login(user: string) {\n  let tries = 0;\n  while (tries < 3) tries++;\n  return open(user);\n}\n";

async function changedSession(page: Page, project: Project) {
  writeFiles(project.path, { "src/login.ts": before });
  git(project.path, "add", ".");
  git(project.path, "commit", "-qm", "Add the login");
  writeFiles(project.path, { "src/login.ts": after, "README.md": "# Shop\n", "notes.txt": "scratch\n" });
  const session = await startSession(project, { agent: "claude", surface: "chat" });
  await page.goto(`/sessions/${session.id}?changes=1`);
  return page.getByRole("region", { name: "Changes" });
}

const line = (page: Page, name: string) => page.getByRole("button", { name: `Comment on ${name}`, exact: true }).last();
const lastPrompt = async () => (await lastRequest())?.history.at(-1);

test("comments survive a reload, reach the agent as one prompt, and begin the next review @firefox", async ({
  page,
  project,
}) => {
  const panel = await changedSession(page, project);
  const comment = panel.getByRole("textbox", { name: "Comment" });
  await line(page, "line 2").hover();
  await page.mouse.down();
  await line(page, "line 3").hover();
  await page.mouse.up();
  await page.keyboard.type("Use the <b>limiter</b>");
  await page.keyboard.press("Control+Enter");
  await expect(panel.getByRole("note", { name: "Comment on lines 2–3" })).toContainText("Use the <b>limiter</b>");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await comment.fill("Keep the check");
  const readme = panel.getByRole("group", { name: "README.md" });
  await readme.getByLabel("Viewed").check();
  await expect(panel).not.toContainText("# Shop");
  await checkView(page, "review");

  await page.reload();
  await expect(comment).toHaveValue("Keep the check");
  await expect(readme.getByLabel("Viewed")).toBeChecked();
  await panel.getByRole("button", { name: "Send 1 comment" }).click();
  await page.getByLabel("About the changes as a whole").fill("Nearly there.");
  await checkView(page, "review-send");
  await page.getByRole("dialog").getByRole("button", { name: "Send 2 comments" }).click();
  await expect.poll(lastPrompt).toContain("Nearly there.");
  expect(await lastPrompt()).toContain("src/login.ts:2 (before the changes)\n>   check(user);\n\nKeep the check");
  expect(await lastPrompt()).toContain("src/login.ts:2-3\n>   let tries = 0;\n>   while (tries < 3) tries++;\n");
  await expect(panel.getByRole("note")).toHaveCount(0);

  writeFiles(project.path, { "README.md": "# Shop\nNow with a limit.\n" });
  await panel.getByRole("radio", { name: "Since review" }).check();
  await expect(panel).toContainText("1 file");
  await expect(readme).toContainText("Changed since viewed");
  await expect(panel.locator(".diff-added")).toHaveText(["Now with a limit."]);
});

test("the whole file is shown on request, and any of its lines takes a comment", async ({ page, project }) => {
  const lines = Array.from({ length: 20 }, (_, i) => `line ${i + 1}\n`).join("");
  writeFiles(project.path, { "README.md": lines });
  git(project.path, "commit", "-qam", "Write more");
  writeFiles(project.path, { "README.md": `${lines}the end\n` });
  const session = await startSession(project);
  await page.goto(`/sessions/${session.id}?changes=1`);
  await expect(line(page, "line 21")).toBeVisible();
  await expect(line(page, "line 2")).toBeHidden();
  await choose(page, "File actions", "Show the whole file");
  await line(page, "line 2").click();
  await page.getByRole("textbox", { name: "Comment" }).fill("This too");
  await page.getByRole("button", { name: "Add comment" }).click();
  const note = page.getByRole("note", { name: "Comment on line 2" });
  await expect(note).toContainText("This too");
  await choose(page, "File actions", "Show only the changes");
  await expect(line(page, "line 2")).toBeHidden();
  await expect(note.locator("pre")).toHaveText("line 2");
});

test.describe(() => {
  test.use(onPhone);

  test("a phone comments on a range, and reverts a file and brings it back", async ({ page, project }) => {
    const panel = await changedSession(page, project);
    await line(page, "line 2").tap();
    await line(page, "line 3").tap();
    await panel.getByRole("textbox", { name: "Comment" }).fill("Too clever");
    await checkView(page, "phone-review");
    await panel.getByRole("button", { name: "Add comment" }).tap();
    await expect(panel.getByRole("note", { name: "Comment on lines 2–3" })).toBeVisible();

    await choose(page, "File actions", "Revert to the last commit");
    await expect(panel).toContainText("2 files");
    expect(readFileSync(join(project.path, "README.md"), "utf8")).toBe("# Demo\n");
    await choose(page, "Review actions", "Reverted files…");
    await page.getByRole("dialog").getByRole("button", { name: "Restore" }).tap();
    await expect(page.getByRole("heading", { name: "No reverted files" })).toBeVisible();
    expect(readFileSync(join(project.path, "README.md"), "utf8")).toBe("# Shop\n");
  });
});

test("queued prompts are edited, moved and removed, and wait after a failed turn", async ({ page, project }) => {
  const session = await startSession(project, { agent: "claude", surface: "chat" });
  await page.goto(`/sessions/${session.id}`);
  await page.getByRole("button", { name: "Queue" }).click();
  const dialog = page.getByRole("dialog", { name: "Queue" });
  const items = dialog.getByRole("listitem");
  await dialog.getByRole("button", { name: "Pause" }).click();
  for (const text of ["Write the tests", "Never mind", "Fail now"]) {
    await dialog.getByRole("textbox", { name: "Prompt" }).fill(text);
    await page.keyboard.press("Enter");
    await expect(dialog.getByRole("textbox", { name: "Prompt" })).toHaveValue("");
  }
  await items.nth(1).getByRole("button", { name: "Remove" }).click();
  await expect(items).toHaveCount(2);
  await items.nth(1).getByRole("button", { name: "Move up" }).click();
  await expect(items).toContainText(["Fail now", "Write the tests"]);
  await items.nth(0).getByRole("button", { name: "Edit" }).click();
  await dialog.getByRole("textbox", { name: "Queued prompt" }).fill("[err400] Fail now");
  await checkView(page, "queue");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(items.nth(0).getByRole("button", { name: "[err400]" })).toBeVisible();
  await dialog.getByRole("button", { name: "Resume" }).click();
  await page.keyboard.press("Escape");

  await expect(page.getByText("The last turn failed, so the queue is paused.")).toBeVisible();
  await checkView(page, "queue-paused");
  await page.getByRole("button", { name: "Resume the queue" }).click();
  await expect.poll(lastPrompt).toContain("Write the tests");
  await expect.poll(async () => (await body(api.GET("/api/sessions/{id}/queue", byId(session.id)))).items).toEqual([]);
});

test("the inbox shows each reply and diff, and is worked through with single keys", async ({ page, project }) => {
  const start = (name: string, worktree?: string) =>
    startSession(project, { agent: "claude", surface: "chat", name, worktree, prompt: `RUN: seq 3 >${name}.txt` });
  const sessions = [await start("first"), await start("second"), await start("third", "side")];
  for (const session of sessions) await expect.poll(async () => (await getSession(session)).unread).toBe("done");
  await page.goto("/");
  const rows = page.getByRole("list", { name: "Sessions that need you" }).getByRole("listitem");
  await expect(rows).toContainText([/Done with the tools.*2 files\+6/, /second/, /third.*1 file\+3/]);
  await page.keyboard.press("j");
  await checkView(page, "inbox");
  await page.setViewportSize(onPhone.viewport);
  await checkView(page, "phone-inbox");

  await rows.first().getByRole("link").focus();
  await page.keyboard.press("e");
  await expect(rows).toHaveCount(2);
  await expect(rows.first().getByRole("link")).toBeFocused();
  await page.keyboard.press("r");
  await page.keyboard.type("[slow] keep going");
  await page.keyboard.press("Enter");
  await expect.poll(lastPrompt).toContain("[slow] keep going");
  await expect(rows.first().getByRole("link", { name: /third/ })).toBeFocused();
  await page.keyboard.press("v");
  await expect(page.getByRole("region", { name: "Changes" })).toContainText("third.txt");
  await checkView(page, "review-worktree");
  await page.setViewportSize({ width: 1280, height: 800 });
  await checkView(page, "review-worktree-desk");
});

test("a request is answered and a worktree is merged from their rows", async ({ page, project }) => {
  const prompt = "ESCALATE: touch limit.txt";
  await startSession(project, {
    agent: "claude",
    surface: "chat",
    worktree: "limit",
    permissionMode: "default",
    prompt,
  });
  await page.goto("/");
  const row = page.getByRole("list", { name: "Sessions that need you" }).getByRole("listitem");
  await expect(row).toContainText("touch limit.txt");
  await row.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(row).toContainText("1 file");
  await page.keyboard.press("j");
  await page.keyboard.press("m");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Merge/ })
    .click();
  await expect.poll(() => existsSync(join(project.path, "limit.txt"))).toBe(true);
});

test("the inbox has an attempt whose setup failed, and then its reply and its check", async ({ page, project }) => {
  const scripts = { setup: "false", check: "! echo Nobody says bye" };
  await api.PATCH("/api/projects/{id}", { ...byId(project.id), body: { scripts } });
  const prompt = "Greet with **joy**\n\n```ts\nconst joy = 1;\n```\nShall I?";
  const task = await body(
    api.POST("/api/tasks", { body: { project_id: project.id, prompt, attempts: [{ agent: "codex" }] } }),
  );
  await page.goto("/");
  const row = page.getByRole("list", { name: "Sessions that need you" }).getByRole("listitem");
  await expect(row).toContainText("Setup failed with exit status 1.");
  await expect(page).toHaveTitle(/^\(1\)/);
  await checkView(page, "inbox-setup");
  await row.getByRole("button", { name: "Skip setup" }).click();
  await expect(row.locator("strong")).toHaveText("joy");
  await expect(row).not.toContainText("`");

  const id = task.attempts[0]?.project_id ?? "";
  await api.POST("/api/projects/{id}/scripts/{script}/start", { params: { path: { id, script: "check" } } });
  await expect(row.getByRole("button", { name: "Check failed" })).toBeVisible();
  await page.setViewportSize(onPhone.viewport);
  await checkView(page, "phone-inbox-check");
  await row.getByRole("button", { name: "Send the failure to the agent" }).click();
  await expect(row.getByRole("group", { name: "Last reply" })).toContainText("Nobody says bye");
});
