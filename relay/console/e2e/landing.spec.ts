import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Project, Schemas } from "../src/api/types";
import { checkView, choose, expect, onPhone, test } from "./fixtures";
import { api, body, byId, getSession, git, lastRequest, startSession, writeFiles } from "./server";

const projects = async () => (await body(api.GET("/api/projects"))).projects;

async function worktreeNamed(name: string) {
  const worktree = (await projects()).find((p) => p.name === name);
  if (!worktree) throw new Error(`there is no worktree ${name}`);
  return worktree;
}

async function branch(project: Project, name: string, files: Record<string, string>) {
  await startSession(project, { worktree: name });
  const worktree = await worktreeNamed(name);
  writeFiles(worktree.path, files);
  return worktree;
}

async function open(page: Page, worktree: Project, action: string) {
  await page.getByText(worktree.name, { exact: true }).first().hover();
  await choose(page, `Actions for project ${worktree.name}`, action);
  return page.getByRole("dialog");
}

test("work is committed, merged past the user's own file, discarded and brought back @firefox", async ({
  page,
  project,
}) => {
  const worktree = await branch(project, "fix-login", { "login.ts": "export const attempts = 3;\n" });
  await page.goto("/");
  const dialog = await open(page, worktree, "Commit…");
  await expect(dialog.getByLabel("Message")).toHaveValue("Update login.ts");
  await checkView(page, "landing-commit");
  await dialog.getByLabel("Message").fill("Limit the attempts");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Committed 1 file on fix-login")).toBeVisible();

  writeFiles(project.path, { "login.ts": "mine\n" });
  await open(page, worktree, "Merge…");
  await expect(dialog).toContainText(/would touch your uncommitted files.*login\.ts/);
  await checkView(page, "landing-refused");
  rmSync(join(project.path, "login.ts"));
  await dialog.getByRole("button", { name: "Check again" }).click();
  await expect(dialog.getByLabel("Message")).toHaveValue("Limit the attempts");
  await dialog.getByRole("button", { name: "Merge", exact: true }).click();
  await dialog.getByRole("button", { name: "Keep everything" }).click();
  expect(git(project.path, "log", "--format=%s")).toBe("Limit the attempts\nStart\n");

  writeFiles(worktree.path, { "notes.txt": "not committed\n" });
  await open(page, worktree, "Discard…");
  await checkView(page, "landing-discard");
  await dialog.getByRole("button", { name: "Discard", exact: true }).click();
  await expect(page.getByText("Discarded “fix-login”")).toBeVisible();
  expect(existsSync(worktree.path)).toBe(false);
  await page.goto("/settings/trash");
  const restore = page.getByRole("button", { name: "Restore fix-login" });
  await expect(restore).toBeVisible();
  await checkView(page, "landing-trash");
  await restore.click();
  await expect(restore).toBeHidden();
  expect(readFileSync(join(worktree.path, "notes.txt"), "utf8")).toBe("not committed\n");
});

test("a pull request says what it lacks, shows its checks, and is cleared up once merged", async ({
  page,
  project,
}) => {
  const worktree = await branch(project, "add-cart", { "cart.ts": "export {};\n" });
  await page.goto("/");
  const dialog = await open(page, worktree, "Pull request…");
  await expect(dialog.getByRole("alert")).toContainText("git remote add origin URL");

  // The Go tests have the real gh behind this route.
  let pullRequest: Schemas["PullRequest"] | undefined;
  await page.route("**/pull-request", (route) => {
    if (route.request().method() === "GET") return route.fulfill({ json: { pullRequest } });
    const { title, draft } = route.request().postDataJSON() as { title: string; draft: boolean };
    pullRequest = {
      number: 7,
      title,
      url: "https://github.example/acme/shop/pull/7",
      state: draft ? "draft" : "open",
      base: "main",
      review: "review_required",
      checksState: "failed",
      checks: [
        { name: "build", state: "passed", url: "https://ci.example/1" },
        { name: "lint", state: "failed" },
      ],
    };
    return route.fulfill({ json: pullRequest });
  });
  await dialog.getByRole("button", { name: "Refresh" }).click();
  await expect(dialog.getByLabel("Title")).toHaveValue("Update cart.ts");
  await dialog.getByLabel("As a draft").check();
  await dialog.getByRole("button", { name: "Open pull request" }).click();
  await expect(dialog.getByRole("link", { name: "#7 Update cart.ts" })).toBeVisible();
  await expect(dialog).toContainText("Draft");
  await expect(dialog.getByRole("listitem")).toHaveText(["buildPassed", "lintFailed"]);
  await checkView(page, "landing-pull-request");

  if (pullRequest) pullRequest.state = "merged";
  await dialog.getByRole("button", { name: "Refresh" }).click();
  await expect(dialog.getByRole("button", { name: "Open another…" })).toBeVisible();
  await checkView(page, "landing-pull-request-merged");
  await dialog.getByRole("button", { name: "Clear up…" }).click();
  await expect(dialog).toContainText("#7 has been merged on GitHub.");
  await dialog.getByRole("button", { name: "Clear up", exact: true }).click();
  await expect(page.getByText("Discarded “add-cart”")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use(onPhone);

  test("the agent resolves a conflict, and the other attempt is cleared after the merge", async ({ page, project }) => {
    const attempts = [{ agent: "claude" }, { agent: "claude" }] as const;
    const request = { project_id: project.id, prompt: "Reword the readme", attempts: [...attempts] };
    const { id } = await body(api.POST("/api/tasks", { body: request }));
    const task = () => body(api.GET("/api/tasks/{id}", byId(id)));
    await expect.poll(async () => (await task()).attempts.map((a) => a.state)).toEqual(["ready", "ready"]);
    const [first, second] = (await task()).attempts;
    const session = { id: first?.session_id ?? "" };
    await expect.poll(() => getSession(session)).toMatchObject({ turns: 1, activity: "idle" });
    const [worktree, other] = [await worktreeNamed(first?.branch ?? ""), await worktreeNamed(second?.branch ?? "")];
    writeFiles(worktree.path, { "README.md": "theirs\n" });
    writeFiles(project.path, { "README.md": "mine\n" });
    git(project.path, "commit", "-qam", "Mine");

    await page.goto("/");
    const dialog = await open(page, worktree, "Merge…");
    await expect(dialog.getByRole("listitem")).toHaveText(["README.md"]);
    await checkView(page, "landing-conflict-phone");
    await dialog.getByRole("button", { name: "Ask the agent to resolve" }).tap();
    await expect(page).toHaveURL(new RegExp(session.id));
    await expect.poll(() => getSession(session)).toMatchObject({ turns: 2, activity: "idle" });
    expect((await lastRequest())?.history.join()).toContain("these files conflict");
    writeFiles(worktree.path, { "README.md": "both\n" });

    await page.goto("/");
    await open(page, worktree, "Merge…");
    await dialog.getByRole("button", { name: "Merge", exact: true }).tap();
    await expect(dialog.getByLabel("Discard the task’s 1 other attempt")).toBeChecked();
    expect(readFileSync(join(project.path, "README.md"), "utf8")).toBe("both\n");
    await checkView(page, "landing-merged-phone");
    await dialog.getByRole("button", { name: "Clear up" }).tap();
    await expect(page.getByText(`Discarded “${other.name}”`)).toBeVisible();
    expect(existsSync(other.path)).toBe(false);
    await page.getByRole("button", { name: "Undo" }).tap();
    await expect(page.getByText(`Restored “${other.name}”`)).toBeVisible();
    expect(existsSync(other.path)).toBe(true);
  });
});
