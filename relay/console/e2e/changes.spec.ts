import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { checkView, expect, test } from "./fixtures";
import { addProject, api, body, git, startSession, testbed, writeFiles } from "./server";

test("a worktree session shows its changes, and its worktree goes with it only once they are safe @firefox", async ({
  page,
  project,
}) => {
  await page.goto("/");
  await page.getByRole("button", { name: `New session in ${project.name}` }).click();
  await page.getByRole("radio", { name: "Shell" }).check();
  await page.getByLabel("On a new branch").check();
  await page.getByRole("textbox", { name: "Branch" }).fill("main");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("main");
  await page.getByRole("textbox", { name: "Branch" }).fill("fix/login");
  await page.keyboard.press("Enter");
  const group = page.getByRole("group", { name: project.name }).getByRole("group");
  await expect(group.getByRole("link")).toHaveCount(1);
  const worktree = (await body(api.GET("/api/projects"))).projects.find((p) => p.parent)?.path ?? "";

  // The sidebar hears of the session before the dialog has closed and opened it.
  await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  await page.keyboard.press("Control+Shift+G");
  const panel = page.getByRole("region", { name: "Changes" });
  await expect(panel.getByText("No changes")).toBeVisible();
  writeFiles(worktree, { "src/login.ts": "export const attempts = 3;\n" });
  git(worktree, "add", ".");
  git(worktree, "commit", "-qm", "Limit attempts");
  writeFiles(worktree, {
    "README.md": "# Login\n<script>alert(1)</script>\n",
    "logo.png": Buffer.from([0, 1, 2]),
    "big.log": "a line of the log\n".repeat(30_000),
  });
  await expect(panel).toContainText("4 files");
  await expect(panel).toContainText("attempts = 3");
  await expect(panel.locator("ins[data-line='2']")).toHaveText("<script>alert(1)</script>");
  await expect(panel.getByText("A binary file.")).toBeVisible();
  await checkView(page, "changes");
  await panel.getByRole("radio", { name: "Uncommitted" }).check();
  await expect(panel).toContainText("3 files");
  await panel.getByRole("button", { name: "big.log" }).click();
  await expect(panel.locator("ins[data-line='1']", { hasText: "a line of the log" })).toBeVisible();
  await panel.getByRole("group", { name: "Diff" }).press("End");
  await expect(panel.getByText("A binary file.")).toBeVisible();

  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name: "Move to trash" }).click();
  await page.getByRole("button", { name: "Remove worktree" }).click();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText(/change/);
  await checkView(page, "remove-worktree");
  rmSync(join(worktree, "big.log"));
  git(worktree, "add", ".");
  git(worktree, "commit", "-qm", "Finish");
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await expect(group).toHaveCount(0);
  expect(existsSync(worktree)).toBe(false);
});

test("a folder that is not a repository says so, as does one with no commits", async ({ page }) => {
  const dir = join(testbed("HOME"), "plain");
  mkdirSync(dir, { recursive: true });
  await page.goto(`/sessions/${(await startSession(await addProject(dir))).id}?changes=1`);
  await expect(page.getByRole("heading", { name: "Not a git repository" })).toBeVisible();
  git(dir, "init", "-q");
  writeFiles(dir, { "first.txt": "hello\n" });
  await expect(page.getByRole("region", { name: "Changes" })).toContainText(/no commits yet.*first\.txt/);
});

test("a large untracked folder is one row, and an unchanged tree is not sent again", async ({ page, project }) => {
  const modules = Array.from({ length: 700 }, (_, i) => [`node_modules/p${i % 20}/${i}.js`, "module\n"] as const);
  writeFiles(project.path, { ...Object.fromEntries(modules), "src/x.go": "package x\n" });
  await page.goto(`/sessions/${(await startSession(project)).id}?changes=1`);
  const panel = page.getByRole("region", { name: "Changes" });
  await expect(panel).toContainText("1 file and 1 large folder");
  await page.waitForResponse(
    async (reply) => reply.url().includes("since=") && (await reply.text()).includes('"unchanged":true'),
  );
  await expect(panel).toContainText("package x");
  await checkView(page, "changes-folder");

  await panel.getByRole("button", { name: "node_modules/" }).click();
  await expect(panel).toContainText("700 untracked files");
  await panel.getByRole("button", { name: "p0/0.js" }).click();
  await expect(panel.locator("ins", { hasText: "module" })).toBeVisible();
  await panel.getByRole("button", { name: "node_modules/ Large" }).click();
  writeFiles(project.path, { "src/x.go": "package y\n" });
  await expect(panel).toContainText("package y");
});
