import { expect, test } from "./support/fixtures.js";

test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

async function swipe(target, distance) {
  const { y } = await target.boundingBox();
  const devtools = await target.page().context().newCDPSession(target.page());
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 195, y: y + 10 });
  for (const part of [0.3, 0.6, 1]) await touch("touchMove", { x: 195 + distance * part, y: y + 10 });
  await touch("touchEnd");
}

test("one pane shows at a time, and Back retraces them", async ({ reader, page, server }) => {
  const panes = () => page.locator(".pane:visible").evaluateAll((all) => all.map(({ id }) => id));
  await page.goto(`${server.url}#/`);
  await expect.poll(panes).toEqual(["tree-pane"]);
  await reader.node("Garden").tap();
  await expect.poll(panes).toEqual(["list-pane"]);
  await reader.row("Garden 2").tap();
  await reader.tool("Next post").tap();
  await expect(reader.heading).toHaveText("Garden 3");
  await expect.poll(panes).toEqual(["article-pane"]);
  const { y, height } = await reader.tool("Star").boundingBox();
  expect(y).toBeGreaterThan(760);
  expect(height).toBeGreaterThanOrEqual(44);

  await reader.tool("Back to the list").tap();
  await expect.poll(panes).toEqual(["list-pane"]);
  await expect(reader.rows).toHaveCount(4);
  await page.goBack();
  await expect.poll(panes).toEqual(["tree-pane"]);
  await reader.node("Home").locator(".more").tap();
  await reader.choose("Move up");
  await expect(reader.names.first()).toHaveText("Home");
});

test("swipes mark rows and turn posts", async ({ reader, ann }) => {
  await reader.row("Rust 1").tap();
  await swipe(reader.heading, -150);
  await expect(reader.heading).toHaveText("Rust 2");
  await swipe(reader.heading, 150);
  await expect(reader.heading).toHaveText("Rust 1");
  await reader.page.goBack();
  await expect(reader.row("Go 1")).toBeVisible();
  await swipe(reader.row("Go 1"), 150);
  await swipe(reader.row("Go 2"), -150);
  await expect.poll(() => ann.titles("status=read")).toEqual(["Rust 1", "Rust 2", "Go 1"]);
  await expect.poll(() => ann.titles("starred=true")).toEqual(["Go 2"]);
});
