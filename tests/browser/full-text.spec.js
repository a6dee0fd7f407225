import { expect, follow, test } from "./support/fixtures.js";

const PROSE =
  "The tide went out further than anybody could remember, and the whole town walked on the sand. ";

const publishPage = (publisher, title) =>
  publisher.serve(
    `posts/${title}`,
    "text/html",
    `<!doctype html><title>${title}</title><nav>Home</nav><article>${`<p>${PROSE.repeat(4)}</p>`.repeat(4)}</article>`,
  );

test.beforeEach(async ({ reader, ann, publisher }) => {
  const posts = ["Ebb", "Flood", "Lost"].map((title, n) => ({
    title,
    hoursAgo: n,
    content: "<p>A teaser.</p>",
  }));
  publishPage(publisher, "Ebb");
  publishPage(publisher, "Flood");
  await follow(ann, { Tides: publisher.feed("Tides", posts) });
  await reader.node("Tides").click();
  await expect(reader.rows).toHaveCount(3);
});

test("d goes to the page's text and back, and says when it fails", async ({ reader, page }) => {
  const body = page.locator(".body");
  await reader.press("j", "d");
  await expect(body).toContainText(PROSE);
  await reader.press("d");
  await expect(body).toHaveText("A teaser.");

  await reader.row("Lost").click();
  await reader.press("d");
  await expect(page.locator("article").getByRole("status")).toContainText(
    /could not be fetched: .*(404|not found)/i,
  );
  await expect(body).toHaveText("A teaser.");
});

test("a subscription can always have it", async ({ reader, page }) => {
  const body = page.locator(".body");
  await reader.press("j");
  await reader.tool("Post menu").click();
  await reader.choose("Always full text for this feed");
  await expect(body).toContainText(PROSE);
  await reader.press("j");
  await expect(reader.heading).toHaveText("Flood");
  await expect(body).toContainText(PROSE);
  await page.reload();
  await expect(body).toContainText(PROSE);
  await reader.press("d");
  await expect(body).toHaveText("A teaser.");
  await reader.press("j");
  await expect(page.locator("article").getByRole("status")).toContainText("could not be fetched");
});
