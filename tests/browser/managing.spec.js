import { expect, follow, test } from "./support/fixtures.js";
import { numbered } from "./support/publisher.js";
import { PASSWORD } from "./support/server.js";

const item = (page, name) => page.locator(".items li", { hasText: name });

test("the bookmarklet leads from a site to a preview and a subscription", async ({
  reader,
  page,
  context,
  publisher,
}) => {
  const feed = publisher.feed("Birds", numbered("Birds", 2));
  const site = publisher.serve(
    "birds",
    "text/html",
    `<!doctype html><html><link rel="alternate" type="application/feed+json" href="${feed}">`,
  );
  await reader.press("a");
  const bookmarklet = await page.getByRole("link", { name: "Add to Roarfeed" }).getAttribute("href");
  await page.goto(site);
  const opened = context.waitForEvent("page");
  await page.evaluate((address) => void (location.href = address), bookmarklet);
  const tab = await opened;
  await tab.getByRole("button", { name: "Find feeds" }).click();
  await expect(tab.locator(".preview .name")).toHaveText(["Birds 1", "Birds 2"]);
  await tab.getByLabel("Folder", { exact: false }).last().selectOption("Tech › Languages");
  await tab.getByRole("button", { name: "Subscribe" }).click();
  await expect(tab.locator("#list strong")).toHaveText(["Birds 1", "Birds 2"]);
  await expect(tab.getByRole("treeitem", { name: "Birds" })).toHaveAttribute("aria-level", "3");
});

test("feeds are renamed, and moved and unsubscribed in bulk", async ({ reader, page, server }) => {
  await page.goto(`${server.url}#/feeds`);
  await reader.tool("Rename: Go").click();
  await page.getByLabel("Name", { exact: true }).fill("Gophers");
  await reader.submit();
  await page.getByLabel("Select Gophers").check();
  await page.getByLabel("Select Letters").check();
  await reader.tool("Move…").click();
  await page.getByLabel("Home", { exact: true }).check();
  await reader.submit();
  await expect(reader.node("Home").locator(".count")).toHaveText("7");

  await page.getByLabel("Filter").fill("home");
  await page.getByLabel("2 selected").check();
  await reader.tool("Unsubscribe").click();
  await expect(reader.toast).toContainText("Unsubscribed from 3 feeds.");
  await expect(reader.names).toHaveText(["Tech", "Languages", "Rust", "Home"]);
});

test("feed health sorts feeds out, and a retry mends one", async ({
  reader,
  page,
  server,
  ann,
  publisher,
}) => {
  await follow(ann, {
    Broken: `${publisher.url}Broken.json`,
    Quiet: publisher.feed("Quiet", numbered("Quiet", 1, 5000)),
  });
  await page.goto(`${server.url}#/health`);
  await expect(page.locator(".sheet h2")).toHaveText(["Failing (1)", "Silent (1)", "Healthy (4)"]);
  await expect(item(page, "Broken")).toContainText("404");
  await expect(item(page, "Rust").getByRole("img")).toHaveAccessibleName(/[1-3]$/);
  publisher.feed("Broken", numbered("Mended", 1));
  await reader.tool("Retry: Broken").click();
  await expect(page.locator(".sheet h2")).toHaveText(["Silent (1)", "Healthy (5)"]);
});

test("tokens, the password and logins are managed", async ({ reader, page, server, browser }) => {
  const phone = await (await browser.newContext()).newPage();
  await phone.goto(server.url);
  await phone.getByLabel("Name").fill("ann");
  await phone.getByLabel("Password").fill(PASSWORD);
  await phone.keyboard.press("Enter");
  await expect(phone.locator("#total")).toHaveText("10");

  await page.goto(`${server.url}#/account`);
  await page.getByLabel("Name for a new token").fill("My script");
  await reader.press("Enter");
  const headers = {
    Authorization: `Bearer ${await page.getByLabel("New token", { exact: true }).inputValue()}`,
  };
  const status = async () => (await fetch(`${server.url}api/v1/counts`, { headers })).status;
  expect(await status()).toBe(200);
  await reader.tool("Revoke: My script").click();
  await expect.poll(status).toBe(401);

  await expect(reader.tool(/^End:/)).toBeVisible();
  await page.getByLabel("Current password").fill("a wrong guess");
  await page.getByLabel("New password").fill("battery staple");
  await reader.press("Enter");
  await expect(page.getByRole("alert")).toContainText("password");
  await page.getByLabel("Current password").fill(PASSWORD);
  await reader.press("Enter");
  await expect(reader.toast).toContainText("Your password is changed");
  await expect(phone.getByText("Log in to Roarfeed")).toBeVisible();
  await phone.context().close();
});

test("an admin adds, promotes and removes a user", async ({ reader, page, server, ann }) => {
  const users = async () => (await ann.api("GET /users")).users.map(({ name, admin }) => `${name} ${admin}`);
  await page.goto(`${server.url}#/users`);
  await page.getByLabel("Name").fill("bob");
  await page.getByLabel("Password").fill(PASSWORD);
  await reader.press("Enter");
  await reader.tool("Edit: bob").click();
  await reader.choose("Can manage users");
  await expect(item(page, "bob")).toContainText("Admin");
  expect(await users()).toEqual(["ann true", "bob true"]);
  await reader.tool("Edit: bob").click();
  await reader.choose("Remove…");
  await reader.tool("Remove user").click();
  await expect.poll(users).toEqual(["ann true"]);
});
