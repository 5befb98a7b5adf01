import { checkView, expect, terminal, test } from "./fixtures";
import { control, startSession, submit, writeFiles } from "./server";

test.beforeEach(async () => {
  await control("stop");
  await control("start", "--keep-agents=1h");
});

// The other tests expect a server whose agents end with it.
test.afterEach(async () => {
  await control("stop");
  await control("start");
});

test("a terminal comes back by itself after a crash, with what was printed meanwhile", async ({ page, project }) => {
  const session = await startSession(project);
  await page.goto(`/sessions/${session.id}`);
  await submit(session, "kept=$((6*7)); echo set-$kept; until [ -e go ]; do sleep 0.1; done; echo gap-$kept");
  await expect(terminal(page)).toContainText("set-42");

  await control("kill");
  await expect(page.getByRole("main").getByText("Reconnecting…")).toBeVisible();
  writeFiles(project.path, { go: "" });
  await control("start", "--keep-agents=1h");
  await expect(terminal(page)).toContainText(/set-42.*gap-42/s);
  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await page.keyboard.type("echo still-$kept\n");
  await expect(terminal(page)).toContainText("still-42");
});

test("the settings say which host holds a session, and shut the node down", async ({ page, project }) => {
  await startSession(project, { name: "Builder" });
  await page.goto("/settings");
  const rows = page.getByRole("region", { name: "Machines and accounts" }).getByRole("listitem");
  await expect(rows.filter({ hasText: "Holds Builder" })).toContainText(/version .*Current/);
  await checkView(page, "hosts");

  await page.getByRole("button", { name: /^Shut down/ }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Shut down" }).click();
  await expect(page.getByText("Parked 1 session.")).toBeVisible();
});
