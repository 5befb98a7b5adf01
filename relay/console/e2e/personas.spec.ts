import { checkView, choose, expect, terminal, test } from "./fixtures";
import { api, body, byId, listSessions } from "./server";

test.afterEach(async ({ project }) => {
  await api.PATCH("/api/projects/{id}", { ...byId(project.id), body: { defaults: {} } });
  const { personas } = await body(api.GET("/api/personas"));
  for (const { name } of personas) await api.DELETE("/api/personas/{name}", { params: { path: { name } } });
});

test("a persona is made in Settings, and its secrets reach a session but never the page", async ({ page, project }) => {
  await page.goto("/settings/personas");
  await page.getByRole("button", { name: "New persona" }).click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name", { exact: true }).fill("deployer");
  await form.getByLabel("Agent", { exact: true }).selectOption("shell");
  await form.getByLabel("Instructions").fill("Be brief.");
  await form.getByRole("textbox", { name: "Variables" }).fill("STAGE=north-hunter2\nOLD=hunter2");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(form).toContainText("takes no instructions");
  await form.getByLabel("Instructions").clear();
  await form.getByRole("button", { name: "Save" }).click();
  await expect(form).toBeHidden();
  await checkView(page, "personas-list");

  await page.getByRole("button", { name: "Edit deployer" }).click();
  await form.getByLabel("Keep OLD").uncheck();
  expect(await page.content()).not.toContain("hunter2");
  await checkView(page, "personas-edit");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Shell · STAGE", { exact: true })).toBeVisible();

  await page.getByRole("button", { name: `New session in ${project.name}` }).click();
  await form.getByLabel("Persona").selectOption("deployer");
  await expect(form.getByRole("radio", { name: "Shell" })).toBeChecked();
  await checkView(page, "personas-session");
  await form.getByRole("button", { name: "Start", exact: true }).click();
  await expect(terminal(page)).toContainText(/\S/);
  await page.keyboard.type('echo "at ${STAGE%-*}${OLD}."\n');
  await expect(terminal(page)).toContainText("at north.");

  await page.goto("/settings/personas");
  await page.getByRole("button", { name: "Delete deployer" }).click();
  await form.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("There is no persona yet.")).toBeVisible();
});

test("a project and an attempt each take a persona", async ({ page, project }) => {
  await api.POST("/api/personas", { body: { name: "planner", agent: "codex", surface: "chat", model: "small" } });
  await api.POST("/api/personas", { body: { name: "builder", agent: "claude", model: "haiku" } });
  await page.goto("/");
  const form = page.getByRole("dialog");
  await choose(page, `Actions for project ${project.name}`, "Project settings…");
  await form.getByLabel("Persona").selectOption("planner");
  await form.getByRole("button", { name: "Save" }).click();

  await page.getByRole("button", { name: `New session in ${project.name}` }).click();
  await expect(form.getByLabel("Persona")).toContainText("Default (planner)");
  await form.getByRole("button", { name: "Start blank" }).click();
  await expect.poll(listSessions).toMatchObject([{ agent: "codex", surface: "chat", persona: "planner" }]);

  await choose(page, `Actions for project ${project.name}`, "New task…");
  await form.getByLabel("Prompt").fill("hello");
  await form.getByLabel("Persona").selectOption("builder");
  await expect(form.getByLabel("Agent")).toHaveValue("claude");
  await checkView(page, "personas-task");
  await form.getByRole("button", { name: "Start", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("builder");
  await expect.poll(listSessions).toMatchObject([{}, { agent: "claude", persona: "builder" }]);
});
