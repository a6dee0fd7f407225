import { expect, follow, test } from "./support/fixtures.js";
import { numbered, silence } from "./support/publisher.js";

test("keys read, go back, mark and star", async ({ reader, ann, page }) => {
  await reader.press("j", "j", "j", "k");
  await expect(reader.heading).toHaveText("Rust 2");
  await expect(reader.total).toHaveText("7");
  await expect(page).toHaveTitle("(7) All posts · Roarfeed");

  await reader.press("s", "m", "n", "n");
  await expect(reader.heading).toHaveText("Rust 2");
  await reader.press("Enter");
  await expect(reader.heading).toHaveText("Go 1");
  await reader.press("Escape");
  await expect(reader.row("Go 1").getByRole("link")).toBeFocused();
  await expect.poll(() => ann.titles("status=read")).toEqual(["Rust 1", "Rust 3", "Go 1"]);
  await expect.poll(() => ann.titles("starred=true")).toEqual(["Rust 2"]);

  await reader.press("g", "s");
  await expect(reader.titles).toHaveText(["Rust 2"]);
  await reader.press("g", "r");
  await expect(reader.titles.first()).toHaveText("Go 1");
  await reader.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next unread, across feeds");
});

test("the next post opens without the network", async ({ reader, page }) => {
  await page.route("**/api/**", () => {});
  await reader.press("j", "j");
  await expect(page.locator("article .body")).toHaveText("The text of Rust 2.");
});

test("next unread crosses feeds, and the palette jumps to one", async ({ reader, page }) => {
  await reader.press("t");
  await page.getByRole("combobox").fill("gö");
  await reader.press("Enter");
  await expect(reader.titles).toHaveText(["Go 1", "Go 2"]);
  for (const title of ["Go 1", "Go 2", "Garden 1"]) {
    await reader.press("N");
    await expect(reader.heading).toHaveText(title);
  }
  await reader.press("J");
  await expect(reader.titles).toHaveText(["Letters 1"]);
});

test("a view survives a reload, and reading goes on from the open post", async ({ reader, page, ann }) => {
  await reader.node("Tech").click();
  await reader.tool("Order").click();
  await reader.choose("Oldest first");
  await reader.row("Go 1").click();
  await expect.poll(() => ann.titles("status=read")).toEqual(["Go 1"]);
  await page.reload();
  await expect(reader.heading).toHaveText("Go 1");
  await expect(reader.titles).toHaveText(["Go 2", "Go 1", "Rust 3", "Rust 2", "Rust 1"]);
  await reader.press("j");
  await expect(reader.heading).toHaveText("Rust 3");
  await page.goBack();
  await expect(reader.heading).toBeHidden();
});

test("a shuffle is the server's, by the seed in the address", async ({ reader, page, ann }) => {
  await reader.tool("Order").click();
  await reader.choose("Shuffled");
  await expect(page).toHaveURL(/seed=\d+/);
  await expect(reader.titles).toHaveText(await ann.titles(`status=unread&${page.url().split("?")[1]}`));
});

test("a long list scrolls to its end with few rows, marking them if asked", async ({
  reader,
  page,
  ann,
  publisher,
}) => {
  await follow(ann, { Long: publisher.feed("Long", numbered("Long", 300)) });
  await reader.node("Long").click();
  const scroller = page.locator("#list-scroller");
  await expect(async () => {
    await scroller.evaluate((element) => (element.scrollTop = element.scrollHeight));
    expect(await reader.titles.last().textContent()).toBe("Long 300");
  }).toPass({ intervals: [50] });
  expect(await reader.rows.count()).toBeLessThan(30);
  await expect(reader.total).toHaveText("310");

  await reader.tool("List menu").click();
  await reader.choose("Mark read while scrolling");
  await scroller.evaluate((element) => (element.scrollTop = 0));
  await expect(reader.row("Long 1")).toBeInViewport();
  await scroller.evaluate((element) => (element.scrollTop = element.querySelector("li").offsetHeight * 3.5));
  await expect.poll(() => ann.titles("status=read")).toEqual(["Long 1", "Long 2", "Long 3"]);
});

test("a podcast plays on while other things are read", async ({ reader, page, ann, publisher }) => {
  const attachments = [{ url: publisher.serve("one.wav", "audio/wav", silence()), mime_type: "audio/wav" }];
  await follow(ann, { Radio: publisher.feed("Radio", [{ title: "Episode", attachments }]) });
  await reader.row("Episode").click();
  await reader.tool("Play episode").click();
  const position = () => page.locator(".player audio").evaluate((audio) => audio.currentTime);
  await expect.poll(position).toBeGreaterThan(0);
  await reader.node("Garden").click();
  await reader.row("Garden 1").click();
  await expect.poll(position).toBeGreaterThan(await position());
});

test("theme and text size are remembered", async ({ reader, page }) => {
  await reader.press("j", "+", "+");
  await reader.tool("Text and theme").click();
  await reader.choose("Dark");
  await page.reload();
  await expect(page.locator("article")).toHaveCSS("font-size", "20px");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("a list leaves out a post whose mark is still on its way", async ({ reader, page }) => {
  await page.route("**/posts/state", () => {});
  await reader.row("Rust 2").click();
  await reader.node("Rust").click();
  await expect(reader.titles).toHaveText(["Rust 1", "Rust 3"]);
});
