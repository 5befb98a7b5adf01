import { rmSync } from "node:fs";
import { checkView, choose, downloaded, expect, onPhone, test } from "./fixtures";
import { api, body, lastRequest, listSessions, makeRepository, startSession, submit } from "./server";
import { bugFix, scanned, Transcript } from "./transcripts";

test("the list has badges, filters and a trash that can be undone", async ({ page, project }) => {
  const fix = bugFix(project.path);
  const deleted = new Transcript(project.path, { daysAgo: 40 })
    .user("Why is the cart page slow on phones?")
    .says("It loads every product image at full size.")
    .write();
  new Transcript(project.path, { daysAgo: 1 })
    .user("Upgrade the router to version 7")
    .fails(529, "API Error: 529 Overloaded")
    .write();
  await scanned();
  rmSync(deleted.path);
  await scanned();

  await page.goto("/history");
  await page.getByLabel("Project", { exact: true }).selectOption(project.id);
  const rows = page.locator(".conversation");
  await expect(rows).toHaveText([
    /Stop shipping an order twice/,
    /Upgrade the router.*API error 529/,
    /cart page.*Kept only by Commander/,
  ]);
  await rows.first().hover();
  await checkView(page, "history");

  const zip = await downloaded(page, () => choose(page, "Conversation actions", "Export its files as a zip"));
  expect(zip.data.includes(`${fix.id}.jsonl`) && !zip.data.includes(`${deleted.id}.jsonl`)).toBe(true);
  const markdown = await downloaded(page, () => choose(page, "Conversation actions", "Export as Markdown"));
  expect(markdown.data.toString()).toContain("## You\n\nSome customers got two parcels");

  await choose(page, "Conversation actions", "Move to trash");
  await expect(rows).toHaveCount(2);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(rows).toHaveCount(3);

  await page.getByLabel("Agent").selectOption("codex");
  await page.reload();
  await expect(page.getByText("No conversation matches these filters")).toBeVisible();
});

test("a search is typed, narrowed and followed to its message by keyboard @firefox", async ({ page, project }) => {
  bugFix(project.path);
  new Transcript(project.path, { daysAgo: 20 })
    .user("Send a webhook when stock runs low")
    .says("The webhook is sent once a day at most.")
    .write();
  await scanned();
  await page.goto(`/history?project=${project.id}`);
  const search = page.getByRole("searchbox");
  await expect(search).toBeFocused();
  await page.keyboard.type("webho");
  await expect(page.locator(".hits")).toHaveCount(2);
  await expect(page.locator("mark").first()).toHaveText(/^webho/i);
  await checkView(page, "history-search");

  await page.getByLabel("From").fill("01/02/2026");
  await expect(page.getByRole("alert")).toContainText("write 2026-01-02 or 2026-02-01");
  await page.getByLabel("From").fill("7d");
  await page.getByLabel("Search in").selectOption("user");
  await expect(page.locator(".hit")).toHaveText([/I suspect the payment webhook/]);

  await search.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.locator(".message[aria-current]")).toContainText("I suspect the payment webhook");
  await page.getByRole("link", { name: "Back" }).click();
  await expect(search).toHaveValue("webho");
  await search.fill("zzzunheardof");
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("a conversation is resumed, forked, and continued from a brief", async ({ page }) => {
  const { id } = bugFix(makeRepository("not-yet-a-project"));
  await scanned();
  const births = async () => (await listSessions()).map((session) => session.birth);

  await page.goto(`/history/${id}`);
  await page.getByRole("button", { name: "Resume", exact: true }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect(page).toHaveURL(/\/sessions\//);
  expect(await births()).toEqual([{ kind: "resume", from: id }]);

  await page.goto(`/history/${id}`);
  await expect(page.getByRole("button", { name: "Open session" })).toBeVisible();
  await choose(page, "Conversation actions", "Fork");
  await expect(page).toHaveURL(/\/sessions\//);
  expect(await births()).toContainEqual({ kind: "fork", from: id });

  await page.goto(`/history/${id}`);
  await choose(page, "Conversation actions", "Continue from a brief…");
  await expect(page.getByLabel("The brief")).toContainText("checkout/webhook.go");
  await page.getByLabel("What to do next").fill("Refund the duplicates now");
  await checkView(page, "history-brief");
  await page.getByRole("button", { name: "Start Claude" }).click();
  await expect
    .poll(async () => (await lastRequest())?.history, { timeout: 90_000 })
    .toEqual([expect.stringMatching(/two parcels[^]*Refund the duplicates now/)]);
});

test("a conversation that a background worker holds is attached to", async ({ page, project }) => {
  const shell = await startSession(project);
  await submit(shell, "claude --bg 'Tidy the changelog'");
  await page.goto(`/history?project=${project.id}`);
  const row = page.locator(".conversation", { hasText: "Background worker" });
  await row.hover({ timeout: 90_000 });
  await row.getByRole("button", { name: "Attach" }).click();
  await expect(page).toHaveURL(/\/sessions\//);
  const attached = (await listSessions()).find((session) => session.birth.kind === "attach");
  expect(attached).toBeDefined();
  await submit(shell, `claude stop ${attached?.birth.from?.slice(0, 8) ?? ""}`);
  await page.goBack();
  await expect(page.locator(".conversation")).toHaveCount(1);
  await expect(row).toHaveCount(0);
});

test("the reader shows Markdown, code, folded calls, diffs and an abandoned branch @firefox", async ({
  page,
  project,
}) => {
  const transcript = bugFix(project.path);
  await scanned();
  await page.goto(`/history/${transcript.id}`);
  await expect(page.getByRole("cell", { name: "ships again" })).toBeVisible();
  await expect(page.locator(".code-block .hljs-keyword").first()).toContainText("CREATE");
  await expect(page.getByText("shipped 2 parcels")).toBeHidden();
  await checkView(page, "reader");

  await page.getByRole("button", { name: /Bash.*Failed/ }).press("Enter");
  await expect(page.locator(".tool-result")).toHaveText(/shipped 2 parcels, want 1\s+FAIL$/);
  await page.getByRole("button", { name: /^Edit checkout\/webhook.go/ }).press("Enter");
  await expect(page.locator(".diff-removed")).toHaveText(["return h.ship(ctx, order)"]);
  await expect(page.locator(".diff-added")).toHaveCount(2);
  await checkView(page, "reader-calls");

  await page.getByLabel("Messages").press("End");
  await expect(page.locator("[data-abandoned]")).toHaveText([
    /Abandoned by a rewind.*Use Redis/,
    /lose them in a restart/,
  ]);
  transcript.user("One more thing").says("Written while it was being read.").write();
  await expect(page.getByLabel("Messages").getByText("Written while it was being read.")).toBeInViewport();
  await checkView(page, "reader-end");

  await page.goto(`/history/${transcript.id}?message=gone`);
  await expect(page.getByText("is not in this conversation")).toBeVisible();
  await page.goto("/history/00000000-0000-4000-8000-000000000001");
  await expect(page.getByText("There is no such conversation")).toBeVisible();
});

test("a subagent's transcript is a link away, and Codex's are read too", async ({ page }) => {
  await scanned();
  await page.goto("/history/aa000002-0000-4000-8000-000000000002");
  await page.getByRole("link", { name: "Read the subagent’s conversation" }).first().click();
  await expect(page.getByText("Task for the subagent")).toBeVisible();
  await checkView(page, "reader-subagent");

  const { sessions } = await body(api.GET("/api/claude-sessions", { params: { query: { agent: "codex" } } }));
  await page.goto(`/history/${sessions.toSorted((a, b) => b.toolUses - a.toolUses)[0]?.id ?? ""}`);
  await page.locator(".fold-head:has(.mono)").first().click();
  await expect(page.locator(".tool")).toBeVisible();
  await checkView(page, "reader-codex");
});

test("10,000 messages are scrolled, jumped in and searched with few of them drawn @firefox", async ({
  page,
  project,
}) => {
  const long = new Transcript(project.path);
  for (let i = 0; i < 2500; i++) {
    long.user(`Step ${i}.`).says(`Looking at **part ${i}**.\n\n\`\`\`go\nfunc step${i}() {}\n\`\`\``);
    long
      .calls("Bash", { command: `make part${i}` }, i === 1700 ? `${"noise\n".repeat(90)}a quokka appears` : "ok")
      .says(`Part ${i} is done.`);
  }
  long.write();
  await scanned();
  const messages = page.getByLabel("Messages");
  const shown = (text: string) => expect(messages.getByText(text, { exact: true })).toBeInViewport();
  await page.goto(`/history/${long.id}`);
  await shown("Step 0.");

  await messages.press("End");
  await shown("Part 2499 is done.");
  // Upwards across the edge of a page: whatever is added above, the view moves only as far as it is scrolled.
  const topStep = async () =>
    Number(
      (
        await messages
          .getByText(/^Step \d+\.$/)
          .first()
          .textContent()
      )?.slice("Step ".length),
    );
  await messages.hover();
  for (let before = await topStep(); before > 2400;) {
    await page.mouse.wheel(0, -2500);
    await expect.poll(topStep).toBeLessThan(before);
    const after = await topStep();
    // A page has 75 steps, and a turn of the wheel about 10. Two turns may show at once.
    expect(before - after).toBeLessThan(35);
    before = after;
  }
  expect(await page.locator(".message").count()).toBeLessThan(80);

  await page.keyboard.press("Control+f");
  await page.keyboard.type("quokka");
  await expect(page.getByText("1 found")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.locator(".message[aria-current]")).toContainText("a quokka appears");
  await shown("Part 1700 is done.");
  await checkView(page, "reader-search");

  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "Step 120.", exact: true }).click();
  await shown("Step 120.");
  await page.reload();
  await shown("Step 120.");
  await messages.press("Home");
  await shown("Step 0.");
});

test("markup, links, images, escapes and formulas in a transcript are inert @firefox", async ({
  page,
  project,
  browserName,
}) => {
  const markup = `<script>document.title="ran"</script><img src=x onerror="document.title='ran'">`;
  const hostile = `${markup}\n\n[click](javascript:document.title='ran') [api](/api/tokens) ![pixel](https://tracker.example/p.png) \x1b[31mred\x1b[0m \x1b]0;title\x07`;
  const { id } = new Transcript(project.path, { title: `=cmd("calc") ${markup}`, model: "@SUM(1)" })
    .user(hostile)
    .says(hostile)
    .calls("Bash", { command: "echo \x1b[;rm -rf x \u202e" }, hostile)
    .says(`${">".repeat(5000)} deep`)
    .write();
  await scanned();
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));

  await page.goto(`/history/${id}`);
  const messages = page.getByLabel("Messages");
  await messages.getByRole("button", { name: /^Bash/ }).click();
  await expect(messages.locator(".md").first()).toContainText(markup);
  await expect(messages.locator(".md").first()).toContainText("red ␛]0;title␇");
  await expect(messages.locator(".tool-command")).toHaveText("echo ␛[;rm -rf x <U+202E>");
  await expect(messages.locator(".md").last()).toContainText("deep");
  await expect(messages.locator("script, img")).toHaveCount(0);
  await expect(messages.locator("a")).toHaveAttribute("href", "https://tracker.example/p.png");
  await messages.getByText("click", { exact: true }).click();
  await expect(page).toHaveTitle(/^=cmd/);

  await page.goto(`/history?project=${project.id}&q=onerror`);
  await expect(page.locator(".hit").first()).toContainText("<img src=x");

  expect(requested.filter((url) => url.includes("tracker.example") || url.endsWith("/x"))).toEqual([]);

  // Playwright hears of no download in a stock Firefox.
  if (browserName === "chromium") {
    await page.goto(`/usage?project=${project.id}`);
    const csv = (await downloaded(page, () => choose(page, "Download CSV", "CSV by conversation"))).data.toString();
    expect(csv).toContain(`${id},"'=cmd(""calc"") <script>`);
    expect(csv).toContain(`,,"'@SUM(1)"`);
  }
});

test.describe("on a phone", () => {
  test.use(onPhone);
  test("history and the reader fit", async ({ page, project }) => {
    bugFix(project.path);
    await scanned();
    await page.goto("/history");
    const link = page.getByRole("link", { name: "Stop shipping an order twice" }).first();
    await expect(link).toBeVisible();
    await checkView(page, "phone-history");
    await link.tap();
    await expect(page.getByText("repeated delivery")).toBeInViewport({ ratio: 1 });
    await checkView(page, "phone-reader");
    await page.getByRole("button", { name: "Details and prompts" }).tap();
    await page.getByRole("button", { name: /^Keep Postgres/ }).tap();
    await expect(page.locator(".message[aria-current]")).toBeInViewport();
  });
});
