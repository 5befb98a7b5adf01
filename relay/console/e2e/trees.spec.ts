import { checkView, expect, test } from "./fixtures";
import { listSessions } from "./server";

test("an agent that is given the tools starts a child, and the tree is stopped in one step", async ({
  page,
  project,
}) => {
  await page.goto("/");
  await page.getByRole("button", { name: `New session in ${project.name}` }).click();
  const form = page.getByRole("dialog");
  const child = { name: "reviewer", worktree: "review", prompt: "Review the cart" };
  await form.getByLabel("First prompt").fill(`TOOL: mcp__commander__start_session ${JSON.stringify(child)}`);
  await form.getByText("More options").click();
  await form.getByLabel("Name", { exact: true }).fill("lead");
  await form.getByLabel("Commander’s tools").selectOption("sessions");
  await expect(form.getByLabel("History it may read")).toBeVisible();
  await checkView(page, "trees-form");
  await form.getByRole("button", { name: "Start blank" }).click();

  await expect(page.getByRole("region", { name: "Projects" })).toContainText("Done · from lead", { timeout: 60_000 });
  await page.getByRole("button", { name: /^Tree: 2 sessions, .*\$/ }).click();
  await expect(form.getByRole("listitem")).toContainText(["lead", "reviewer"]);
  await expect(form).toContainText(/The whole tree: .*\$/);
  await checkView(page, "trees-dialog");

  await form.getByRole("button", { name: "Stop the whole tree" }).click();
  await expect.poll(listSessions).toMatchObject([{ process: "exited" }, { process: "exited" }]);
  await expect(form.getByRole("button", { name: "Stop the whole tree" })).toBeDisabled();
});
