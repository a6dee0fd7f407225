import { expect, readerOn, test } from "./support/fixtures.js";
import { numbered, opml } from "./support/publisher.js";
import { PASSWORD } from "./support/server.js";

const file = (text) => ({ name: "feeds.opml", mimeType: "text/xml", buffer: Buffer.from(text) });

test("the printed link leads to an account, an import and a first post", async ({
  page,
  server,
  publisher,
}) => {
  const reader = readerOn(page);
  await page.goto(server.url);
  await expect(page.getByText("Open the set-up link")).toBeVisible();

  await page.goto(await server.printed(/(http\S+#\/setup\S+)\n/));
  await page.getByLabel("Name").fill("ann");
  await page.getByLabel("Password").fill(PASSWORD);
  await reader.tool("Create account").click();
  await page.getByRole("link", { name: "Import OPML" }).click();
  expect(page.url()).not.toContain("secret");

  await page.getByLabel("File to import").setInputFiles(file("<html><body>Hello</body></html>"));
  await expect(page.getByRole("alert")).toContainText(/web page|HTML/);

  const feeds = {
    Tech: { Languages: { Rust: publisher.feed("Rust", numbered("Rust", 3)) } },
    Broken: `${publisher.url}missing.xml`,
    Odd: "ftp://example.com/feed",
  };
  await page.getByLabel("File to import").setInputFiles(file(opml(feeds)));
  await expect(page.getByText("Added 2 feeds and 2 folders")).toBeVisible();
  await expect(page.getByText("Fetched 2 of 2 feeds.")).toBeVisible();
  await expect(page.locator(".items bdi")).toHaveText(["Odd", "Broken"]);
  await expect(reader.names).toHaveText(["Tech", "Languages", "Rust", "Broken"]);
  await expect(reader.node("Broken").getByRole("img", { name: "failing" })).toBeVisible();

  await page.getByRole("link", { name: "Start reading" }).click();
  await reader.row("Rust 2").click();
  await expect(page.locator("article")).toContainText("The text of Rust 2.");
  await expect(reader.node("Tech").locator(".count")).toHaveText("2");
});

test("logging in keeps the address, and a wrong password says so", async ({ page, server, ann }) => {
  const reader = readerOn(page);
  await page.goto(`${server.url}#/all?order=oldest`);
  await page.getByLabel("Name").fill(ann.name);
  await page.getByLabel("Password").fill("not the password");
  await reader.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/password/);
  await page.getByLabel("Password").fill(PASSWORD);
  await reader.press("Enter");
  await expect(reader.titles.first()).toHaveText("Letters 1");
});
