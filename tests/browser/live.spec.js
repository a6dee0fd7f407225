import { expect, follow, test, visit } from "./support/fixtures.js";
import { numbered } from "./support/publisher.js";

test("two tabs follow each other", async ({ reader, context, server }) => {
  const other = await visit(await context.newPage(), `${server.url}#/starred`);
  await reader.press("j", "s");
  await expect(other.total).toHaveText("9");
  await expect(other.titles).toHaveText(["Rust 1"]);
  await other.press("n", "m");
  await expect(reader.row("Rust 1").locator(".dot")).toBeVisible();

  await other.node("Home").click({ button: "right" });
  await other.choose("Rename…");
  await other.page.getByLabel("Name", { exact: true }).fill("Outdoors");
  await other.press("Enter");
  await expect(reader.node("Outdoors")).toBeVisible();
});

test("posts that another process stores appear, and move nothing that is being read", async ({
  reader,
  page,
  ann,
  publisher,
  server,
}) => {
  const content = "<p>A paragraph.</p>".repeat(200);
  const posts = numbered("Long", 60).map((post) => ({ ...post, content }));
  await follow(ann, { Long: publisher.feed("Long", posts) });
  await reader.node("Long").click();
  await expect(reader.titles.first()).toHaveText("Long 1");
  await reader.press(...Array(20).fill("j"));
  await expect(reader.heading).toHaveText("Long 20");
  await page.locator("#article-scroller").evaluate((element) => (element.scrollTop = 900));
  const places = () =>
    Promise.all([reader.row("Long 20").boundingBox(), page.locator(".body p").nth(30).boundingBox()]);
  const before = await places();

  posts[19].content = `<h2>An edit</h2>${content}`;
  publisher.feed("Long", [{ title: "Fresh" }, ...posts]);
  await server.cli(["refresh"]);
  await expect(reader.tool("New posts")).toBeVisible();
  await expect(reader.node("Long").locator(".count")).toHaveText("41");
  expect(await places()).toEqual(before);
  await reader.tool("New posts").click();
  await expect(reader.row("Fresh")).toBeInViewport();
});

test("mark all read spares what the list has not shown", async ({ reader, page, ann, publisher, server }) => {
  await page.route("**/api/v1/posts?*", () => {});
  publisher.feed("Go", [{ title: "Unseen" }, ...numbered("Go", 2, 10)]);
  await server.cli(["refresh"]);
  await reader.press("A");
  await expect.poll(() => ann.titles("status=unread")).toEqual(["Unseen"]);
});
