import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { Session } from "../src/api/types";
import { checkView, expect, terminal, test } from "./fixtures";
import { api, body, control, listSessions, makeRepository, screenOf, startSession, submit, testbed } from "./server";

const allowClipboard = (page: Page) => page.context().grantPermissions(["clipboard-read", "clipboard-write"]);

async function open(page: Page, session: Session) {
  await page.goto(`/sessions/${session.id}`);
  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await expect(terminal(page)).toContainText(/[$#❯]/);
}

test("from a sign-in link to the real Claude's reply, which is still there after a reload @firefox", async ({
  browser,
}) => {
  makeRepository("first-project");
  const page = await browser.newPage({ storageState: { cookies: [], origins: [] } });
  await page.goto((await body(api.POST("/api/sign-in-links"))).url);
  await page.getByRole("button", { name: "Pick a folder" }).click();
  await page.getByRole("button", { name: "code", exact: true }).click();
  await expect(page.getByRole("button", { name: /first-project/ })).toBeVisible();
  await checkView(page, "add-project");
  await page.getByRole("button", { name: /first-project/ }).click();
  await page.getByRole("button", { name: "Add this folder" }).click();
  await expect(page.getByText("Starts blank")).toBeVisible();
  await page.getByRole("button", { name: "Start blank" }).click();

  await expect(terminal(page)).toContainText("❯");
  await expect.poll(async () => (await listSessions())[0]?.activity).toBe("idle");
  await page.keyboard.type("first line");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line");
  await expect(terminal(page)).toContainText("second line");
  await page.keyboard.press("Enter");
  await expect(terminal(page)).toContainText("Mock reply.");
  expect(await (await fetch(testbed("CLAUDE_LEDGER"))).text()).toContain(String.raw`first line\nsecond line`);

  await page.reload();
  await expect(terminal(page)).toContainText("Mock reply.");
  await checkView(page, "terminal");
  await page.close();
});

test("the process gets the pane's size, and keeps its screen across a reload @firefox", async ({ page, project }) => {
  const session = await startSession(project, { cols: 40, rows: 10 });
  await open(page, session);
  const screen = page.locator(".screen");
  await expect(screen).not.toHaveAttribute("data-size", "40x10");
  const wide = (await screen.getAttribute("data-size")) ?? "";
  await page.setViewportSize({ width: 1000, height: 600 });
  await expect(screen).not.toHaveAttribute("data-size", wide);
  await submit(session, String.raw`printf '\033[31m赤\033[m 🙂|'; stty size`);
  await expect(terminal(page)).toContainText(
    `|${(await screen.getAttribute("data-size"))?.split("x").reverse().join(" ") ?? ""}`,
  );
  await expect(terminal(page)).toContainText(/\|\d+ \d+.*[$#]/);
  const before = await terminal(page).innerText();
  await page.reload();
  await expect(terminal(page)).toHaveText(before, { useInnerText: true });

  await page.setViewportSize({ width: 1360, height: 820 }); // no pixel to spare
  await expect(screen).toHaveAttribute("data-size", wide);
  await expect
    .poll(() => page.locator(".terminal-host").evaluate((host) => host.scrollHeight - host.clientHeight))
    .toBe(0);
});

test("find, copy and paste; pasted text cannot end the paste early", async ({ page, project }) => {
  await allowClipboard(page);
  const session = await startSession(project);
  await open(page, session);
  await submit(session, "seq -f 'needle%g' 300");
  await expect(terminal(page)).toContainText("needle300");
  await page.keyboard.press("Control+Shift+F");
  await page.getByLabel("Find in the terminal").fill("needle17");
  await expect(page.getByRole("search")).toContainText("of 11");
  await checkView(page, "find");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Shift+C");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("needle17");

  await submit(session, String.raw`clear; printf '\033]52;c;aMOpbGxv\a\033[?2004hready\n'; cat -v`);
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("héllo");
  await page.evaluate(() => navigator.clipboard.writeText("one\x1b[201~two"));
  await page.keyboard.press("Control+Shift+V");
  await expect.poll(() => screenOf(session)).toContain("^[[200~one[201~two^[[201~");
});

test("a bar that cannot be fetched leaves the terminal working", async ({ page, project }) => {
  const session = await startSession(project);
  await open(page, session);
  await page.route("**/FindBar-*.js", (route) => route.abort());
  await page.keyboard.press("Control+Shift+F");
  await expect(page.getByText("That could not be opened")).toBeVisible();
  await submit(session, "echo $((6*7))");
  await expect(terminal(page)).toContainText("42");
});

test("only web links open", async ({ page, project, context }) => {
  const session = await startSession(project);
  await open(page, session);
  await submit(
    session,
    String.raw`clear; printf '\033]8;;javascript:alert(1)\atrap\033]8;;\a\n%s\n' ${testbed("URL")}/healthz`,
  );
  await expect(terminal(page)).toHaveText(/^trap\s*http/);
  const click = async (row: number) => {
    const { x = 0, y = 0 } = (await terminal(page).locator("> div").nth(row).boundingBox()) ?? {};
    await page.mouse.move(x + 20, y + 8, { steps: 3 });
    await page.mouse.click(x + 12, y + 8, { delay: 50 });
  };
  await click(0);
  const popup = context.waitForEvent("page");
  await click(1);
  await expect(await popup).toHaveURL(/healthz$/);
  expect(context.pages()).toHaveLength(2);
});

test("a dead process says how it ended, keeps its screen, and starts again @firefox", async ({ page, project }) => {
  await open(page, await startSession(project));
  await page.keyboard.type("echo last-$((6*7)); exit 3\n");
  await expect(page.getByText("The shell exited with code 3.")).toBeVisible();
  await page.reload();
  await expect(terminal(page)).toContainText("last-42");
  await checkView(page, "dead");
  await page.getByRole("button", { name: "Start again" }).click();
  await expect(page.getByText("exited with code")).toBeHidden();
  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await page.keyboard.type("echo back-$((6*7))\n");
  await expect(terminal(page)).toContainText("back-42");
});

test("a stopped server says what to do, and the terminal comes back with it @firefox", async ({ page, project }) => {
  const session = await startSession(project);
  await open(page, session);
  await control("stop");
  try {
    await expect(page.getByRole("main").getByText("commander up")).toBeVisible();
    await checkView(page, "offline");
  } finally {
    await control("start");
  }
  await expect(page.getByRole("main").getByText("Running", { exact: true })).toBeVisible();
  await expect(page.getByRole("main").getByText(/Reconnecting|parked/)).toBeHidden();
  await page.keyboard.type("echo again-$((6*7))\n");
  await expect(terminal(page)).toContainText("again-42");
});

test("a dropped or pasted image reaches the agent, and a file over the limit is refused", async ({ page, project }) => {
  await allowClipboard(page);
  const session = await startSession(project, { agent: "claude" });
  await open(page, session);
  await expect.poll(async () => (await listSessions())[0]?.activity).toBe("idle");
  const drop = async (bytes: number[] | number, name: string, type: string) => {
    const dataTransfer = await page.evaluateHandle(
      ([bytes, name, type]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes as number)], name, { type }));
        return data;
      },
      [bytes, name, type] as const,
    );
    await page.locator(".terminal-host").dispatchEvent("drop", { dataTransfer });
  };
  await drop([...readFileSync("public/icon-192.png")], "Screen Shot's.png", "image/png");
  await expect(terminal(page)).toContainText("[Image #1]");
  await page.evaluate(async () =>
    navigator.clipboard.write([new ClipboardItem({ "image/png": await (await fetch("/icon-192.png")).blob() })]),
  );
  await page.keyboard.press("Control+v");
  await expect(terminal(page)).toContainText("[Image #2]");
  await drop(5 << 20, "dump.bin", "");
  await expect(page.getByText("over the upload limit of 4 MiB")).toBeVisible();
});
