import { checkView, expect, test } from "./fixtures";
import { testbed } from "./server";

test("the settings show the programs that a node's sessions would find", async ({ page }) => {
  await page.goto("/settings");
  const rows = page.getByRole("region", { name: "Machines and accounts" }).getByRole("listitem");
  await expect(rows.filter({ hasText: `${testbed("HOME")}/bin/claude` })).toContainText(/Claude Code.*Runs/);
  await checkView(page, "checkup");
});
