import { expect, test } from "./support/fixtures.js";

const unread = async (user) => (await user.api("GET /counts")).total;

test("mark all read takes just the view, and is undone exactly", async ({ reader, ann }) => {
  await reader.node("Tech").click();
  await reader.row("Rust 2").click();
  await reader.press("A");
  await expect(reader.toast).toContainText("Marked 4 posts read.");
  expect(await unread(ann)).toBe(5);
  await reader.press("z");
  await expect(reader.total).toHaveText("9");
  await expect(reader.rows.filter({ has: reader.page.locator(".dot:visible") })).toHaveCount(4);
  await expect.poll(() => ann.titles("status=read")).toEqual(["Rust 2"]);
});

test("older posts alone can be marked read", async ({ reader, ann }) => {
  await reader.tool("List menu").click();
  await reader.choose("Mark read if older than a week");
  await expect(reader.toast).toContainText("Marked 1 post read.");
  expect(await ann.titles("status=read")).toEqual(["Letters 1"]);
});

for (const [name, action, left] of [
  ["Go", "Unsubscribe", ["Tech", "Languages", "Rust", "Home", "Garden", "Letters"]],
  ["Tech", "Delete folder, keep its feeds", ["Languages", "Rust", "Home", "Garden", "Go", "Letters"]],
  ["Tech", "Delete folder and unsubscribe", ["Home", "Garden", "Letters"]],
]) {
  test(`“${action}” offers Undo`, async ({ reader }) => {
    const before = await reader.names.allTextContents();
    await reader.node(name).click({ button: "right" });
    await reader.choose(action);
    await expect(reader.tool("Undo")).toBeVisible();
    await expect(reader.names).toHaveText(left);
    await reader.tool("Undo").click();
    await expect(reader.names).toHaveText(before);
    await expect(reader.rows).toHaveCount(10);
  });
}

test.describe("when the server refuses", () => {
  /** Holds every change, and all that could correct the page, until the refusal is sent. */
  async function refuse(page, status) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route("**/api/**", async (route) => {
      if (route.request().method() === "GET") return;
      await released;
      await route.fulfill({
        status,
        contentType: "application/problem+json",
        json: { detail: "The disk is full." },
      });
    });
    return release;
  }

  for (const status of [403, 500]) {
    test(`a mark shows at once and is rolled back on ${status}`, async ({ reader, page }) => {
      const release = await refuse(page, status);
      await reader.press("j", "s");
      await expect(reader.total).toHaveText("9");
      await expect(reader.row("Rust 1").locator(".star")).toBeVisible();
      release();
      await expect(reader.toast).toHaveText("Not saved. The disk is full.");
      await expect(reader.total).toHaveText("10");
      await expect(reader.row("Rust 1").locator(".star")).toBeHidden();
    });
  }

  test("mark all read is rolled back", async ({ reader, page }) => {
    const release = await refuse(page, 500);
    await reader.press("A");
    await expect(reader.total).toHaveText("");
    release();
    await expect(reader.toast).toHaveText("The disk is full.");
    await expect(reader.total).toHaveText("10");
  });

  test("an unsubscription is rolled back, with its posts", async ({ reader, page }) => {
    const release = await refuse(page, 500);
    await reader.node("Go").click({ button: "right" });
    await reader.choose("Unsubscribe");
    await expect(reader.node("Go")).toBeHidden();
    await expect(reader.rows).toHaveCount(8);
    await page.route("**/api/**", (route) =>
      route.request().method() === "GET" ? route.continue() : route.fallback(),
    );
    release();
    await expect(reader.toast).toHaveText("The disk is full.");
    await expect(reader.node("Go")).toBeVisible();
    await expect(reader.rows).toHaveCount(10);
  });

  test("a name that is taken is explained in its dialog", async ({ reader, page }) => {
    await reader.node("Home").click({ button: "right" });
    await reader.choose("Rename…");
    await page.getByLabel("Name", { exact: true }).fill("Tech");
    await reader.press("Enter");
    await expect(page.getByRole("alert")).toContainText(/already/);
    await reader.press("Escape");
    await expect(reader.node("Home")).toBeVisible();
  });
});
