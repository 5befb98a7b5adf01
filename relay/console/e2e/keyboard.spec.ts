import type { Page } from "@playwright/test";
import { checkView, expect, terminal, test } from "./fixtures";
import { api, byId, getSession, startSession } from "./server";
import { scanned, Transcript } from "./transcripts";

async function run(page: Page, command: string) {
  await page.keyboard.press("Control+Shift+K");
  await page.keyboard.type(`${command}\n`);
}

test("a session is archived, trashed and brought back without the mouse @firefox", async ({ page, project }) => {
  const old = await startSession(project, { name: "archive of logs" });
  await api.PATCH("/api/sessions/{id}", { ...byId(old.id), body: { archived: true } });
  const session = await startSession(project, { name: "keyboard only" });
  const state = async () => (await getSession(session)).state;
  const input = page.locator(".pane[data-focused=true]").getByLabel("Terminal input");
  await page.goto(`/sessions/${session.id}`);
  await expect(input).toBeFocused();

  await page.keyboard.press("Control+Shift+K");
  await page.keyboard.type("archive");
  await expect(page.getByRole("option", { selected: true })).toHaveText("Archive");
  await checkView(page, "palette-archive");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Archived “keyboard only”")).toBeVisible();
  await page.keyboard.press("Control+Shift+Z");
  await expect(input).toBeFocused();
  expect(await state()).toBe("open");

  for (const wayBack of ["undo", "restore keyboard only"]) {
    await run(page, "move to trash");
    await expect(page.getByText("Trashed “keyboard only”")).toBeVisible();
    await run(page, wayBack);
    await expect(input).toBeFocused();
    await expect(page.getByRole("button", { name: "Undo" })).toBeHidden({ timeout: 3000 });
    expect(await state()).toBe("open");
  }

  await api.DELETE("/api/sessions/{id}", byId(session.id));
  await page.getByRole("button", { name: "Restore" }).press("Enter");
  await expect(input).toBeFocused();
  await expect(page.getByText("The shell was stopped.")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByText("The shell was stopped.")).toBeHidden();
  await page.keyboard.type("echo back-$((6*7))\n");
  await expect(terminal(page)).toContainText("back-42");

  await api.DELETE("/api/sessions/{id}", byId(old.id));
  await api.DELETE("/api/sessions/{id}", byId(session.id));
  await run(page, "go to the trash");
  await expect(page.getByRole("button", { name: "Restore archive of logs" }).first()).toBeVisible();
  await page.getByRole("button", { name: "Restore keyboard only" }).first().press("Enter");
  await expect.poll(state).toBe("open");
  await expect(page.getByRole("button", { name: "Restore archive of logs" }).first()).toBeFocused();
});

test("a key straight after typing a search goes to what was typed @firefox", async ({ page, project }) => {
  const [first, second] = [`ibex${Date.now()}`, `okapi${Date.now()}`];
  const both = new Transcript(project.path).user(`An ${first}.`).says("Noted.").user(`An ${second}.`).write();
  await scanned();
  const current = page.locator(".message[aria-current]");

  await page.goto(`/history?q=${first}`);
  await expect(page.getByRole("list", { name: "Results" })).toContainText(first);
  await page.getByRole("searchbox").fill(second);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator("[data-result]:focus")).toContainText(second);

  await page.goto(`/history/${both.id}?q=${first}`);
  await expect(page.getByText("1 found")).toBeVisible();
  await page.getByRole("searchbox").fill(second);
  await page.keyboard.press("Enter");
  await expect(current).toContainText(second);
});

test("the keyboard moves a tab, jumps over the sidebar, and comes back from a dialog", async ({ page, project }) => {
  for (const name of ["left", "right"]) {
    await page.goto(`/sessions/${(await startSession(project, { name })).id}`);
    await expect(terminal(page)).toBeVisible();
  }
  await run(page, "move tab left");
  await expect(page.getByRole("navigation", { name: "Tabs" }).getByRole("link")).toHaveText(["right", "left"]);

  await page.goto("/tasks");
  await expect(page.getByRole("heading", { name: "Tasks", exact: true })).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Tasks", exact: true })).toBeFocused();

  const menu = page.getByRole("button", { name: `Actions for project ${project.name}` });
  await menu.press("Enter");
  await page.getByRole("menuitem", { name: "Project settings…" }).press("Enter");
  await page.getByRole("button", { name: "Cancel" }).press("Enter");
  await expect(menu).toBeFocused();
});
