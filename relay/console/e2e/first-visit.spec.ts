import { checkView, expect, test } from "./fixtures";
import { clear, makeRepository } from "./server";
import { bugFix, scanned } from "./transcripts";

test("a first visit offers the repositories that history names, and one leads to a task", async ({ page }) => {
  const repository = makeRepository("remembered");
  bugFix(repository);
  bugFix(`${repository}-gone`);
  await scanned();

  await page.goto("/");
  const offers = page.getByRole("region", { name: "Start a task where your agents have worked" });
  await expect(offers.getByRole("button", { name: /^remembered/ })).toHaveCount(1);
  await checkView(page, "first-visit");
  await offers.getByRole("button", { name: /^remembered/ }).click();
  await expect(page.getByRole("dialog", { name: "New task" })).toContainText("remembered");
});

test("a task or a schedule that needs a first project goes on once it has one", async ({ page }) => {
  const repository = makeRepository("first");
  const views = [
    { path: "/tasks", button: "New task", form: "New task" },
    { path: "/schedules", button: "Make a schedule", form: "New schedule" },
  ];
  for (const { path, button, form } of views) {
    await page.goto(path);
    await page.getByRole("button", { name: button }).click();
    const folder = page.getByRole("textbox", { name: "Folder" });
    const add = page.getByRole("button", { name: "Add this folder" });
    await folder.fill(`${repository}-mistyped`);
    await add.press("Enter");
    await expect(page.getByRole("alert")).toBeVisible();
    await expect(add).toBeFocused();
    await folder.fill(repository);
    await add.click();
    await expect(page.getByRole("dialog", { name: form })).toContainText("first");
    await clear();
  }
});
