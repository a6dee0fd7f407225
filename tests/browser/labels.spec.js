import { expect, follow, test } from "./support/fixtures.js";

test("labels are added, read by, renamed, removed and deleted", async ({ reader, page, ann }) => {
  const link = (name) => page.locator("#labels").getByRole("link", { name });
  await reader.press("j", "l");
  await page.getByLabel("New label").fill("<b>to do</b>");
  await reader.submit();
  await expect(page.locator("article .labels")).toHaveText("<b>to do</b>");
  await expect(reader.row("Rust 1").locator(".tag")).toHaveText("<b>to do</b>");
  await reader.row("Go 1").click();
  await reader.tool("Post menu").click();
  await reader.choose("Labels…");
  await page.getByLabel("<b>to do</b>").check();
  await reader.tool(/^Save$/).click();
  await expect(page.locator("dialog")).toHaveCount(0);

  await link("<b>to do</b>").click();
  await expect(reader.titles).toHaveText(["Rust 1", "Go 1"]);
  await reader.tool("List menu").click();
  await reader.choose("Rename label…");
  await page.getByLabel("Name", { exact: true }).fill("Later");
  await reader.submit();
  await expect(page.locator("#list-title")).toHaveText("Later");
  await expect(reader.rows.locator(".tag")).toHaveText(["Later", "Later"]);

  await reader.row("Rust 1").click();
  await reader.press("l");
  await page.getByRole("dialog").getByLabel("Later").uncheck();
  await reader.submit();
  await expect.poll(() => ann.titles("label=Later")).toEqual(["Go 1"]);
  await page.reload();
  await expect(reader.titles).toHaveText(["Go 1"]);

  await reader.tool("List menu").click();
  await reader.choose("Delete label");
  await expect(link("Later")).toBeHidden();
  await reader.tool("Undo").click();
  await link("Later").click();
  await expect(reader.titles).toHaveText(["Go 1"]);
});

test("a starred post that was edited still has the text that was saved", async ({
  reader,
  page,
  ann,
  publisher,
  server,
}) => {
  const publish = (content) => publisher.feed("News", [{ title: "Claim", content }]);
  await follow(ann, { News: publish("<p>As first written.</p>") });
  await reader.row("Claim").click();
  await reader.press("s");
  await expect.poll(() => ann.titles("starred=true")).toEqual(["Claim"]);
  publish("<p>As corrected.</p>");
  await server.cli(["refresh"]);
  await page.reload();
  await expect(page.locator(".body")).toHaveText("As corrected.");
  await reader.tool("Show what you saved").click();
  await expect(page.locator(".body")).toHaveText("As first written.");
  await reader.tool("Show the current text").click();
  await expect(page.locator(".body")).toHaveText("As corrected.");
});
