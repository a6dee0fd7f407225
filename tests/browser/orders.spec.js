import { expect, test } from "./support/fixtures.js";

test("feeds take turns", async ({ reader }) => {
  await reader.tool("Order").click();
  await reader.choose("Feeds take turns");
  const turns = "Rust 1,Go 1,Garden 1,Letters 1,Rust 2,Go 2,Garden 2,Rust 3,Garden 3,Garden 4";
  await expect(reader.titles).toHaveText(turns.split(","));
});

test("a search can be shuffled, or take turns", async ({ reader, page, ann }) => {
  await reader.press("/");
  await page.keyboard.type("-letters");
  await expect(reader.rows).toHaveCount(9);
  for (const label of ["Shuffled", "Feeds take turns"]) {
    await reader.tool("Order").click();
    await reader.choose(label);
    await expect(reader.titles).toHaveText(await ann.titles(page.url().split("?")[1]));
  }
  await expect(reader.titles.nth(1)).toHaveText("Go 1");
});
