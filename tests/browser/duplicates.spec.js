import { expect, follow, test } from "./support/fixtures.js";

test.beforeEach(async ({ reader, page, ann, publisher }) => {
  const url = `${publisher.url}story`;
  await follow(ann, {
    Wire: publisher.feed("Wire", [{ title: "Comet", url }]),
    Digest: publisher.feed("Digest", [{ title: "Comet", url: `${url}?utm_source=digest`, hoursAgo: 0.5 }]),
  });
  await expect(reader.total).toHaveText("12");
  await expect(reader.row("Comet").locator(".name")).toHaveText(/^(Wire, Digest|Digest, Wire)$/);
  await page.reload();
});

test("a story is shown once, and reading it marks every source", async ({ reader, page, ann }) => {
  await reader.node("Digest").click();
  await expect(reader.rows).toHaveCount(1);
  await reader.row("Comet").click();
  await expect(page.locator(".twins")).toHaveText("Also in Wire");
  await expect(reader.total).toHaveText("10");
  await expect.poll(() => ann.titles("status=read")).toEqual(["Comet", "Comet"]);
  await reader.press("m");
  await expect(reader.total).toHaveText("12");
  await expect.poll(() => ann.titles("status=read")).toEqual([]);
});

test("folding can be switched off", async ({ reader, ann }) => {
  await reader.tool("List menu").click();
  await reader.choose("Show duplicates once");
  await expect(reader.row("Comet").locator(".name")).toHaveText(["Wire", "Digest"]);
  await reader.press("j");
  await expect.poll(() => ann.titles("status=read")).toEqual(["Comet"]);
});
