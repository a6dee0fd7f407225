import { chromium } from "@playwright/test";
import { launchOptions } from "./support/chromium.js";
import { expect, follow, readerOn, test, visit } from "./support/fixtures.js";
import { numbered } from "./support/publisher.js";
import { logIn, PASSWORD } from "./support/server.js";

test.use({ serviceWorkers: "allow" });

/** How many records each of the browser's databases has in a store. */
const stored = (page, store) =>
  page.evaluate(async (store) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const count = async ({ name }) => {
      const database = await done(indexedDB.open(name));
      return done(database.transaction(store).objectStore(store).count()).finally(() => database.close());
    };
    return Promise.all((await indexedDB.databases()).map(count));
  }, store);

async function prepare(context, gateway, user, posts) {
  await logIn(context, gateway.url, user);
  const reader = await visit(await context.newPage(), `${gateway.url}#/all`);
  await reader.page.waitForFunction(() => navigator.serviceWorker.controller);
  await expect.poll(() => stored(reader.page, "posts")).toEqual([posts]);
  return reader;
}

test("posts are read offline, and marks survive a restart and merge", async ({
  gateway,
  ann,
  publisher,
}, info) => {
  await follow(ann, { Long: publisher.feed("Long", numbered("Long", 600, 20)) });
  const { posts } = await ann.api("GET /posts?order=oldest&limit=1");
  await ann.api("POST /posts/state", { ids: [posts[0].id], read: true, starred: true });
  const launch = () => chromium.launchPersistentContext(info.outputPath("profile"), launchOptions);
  let browser = await launch();
  let reader = await prepare(browser, gateway, ann, 501);

  gateway.cut();
  await reader.page.reload();
  await expect(reader.titles.first()).toHaveText("Rust 1");
  await reader.press("j", "j", "s");
  await expect(reader.page.locator("#connection")).toHaveText("Offline · 3 changes waiting");
  await expect.poll(() => stored(reader.page, "outbox")).toEqual([3]);
  await browser.close();

  browser = await launch();
  reader = readerOn(await browser.newPage());
  await reader.page.goto(`${gateway.url}#/starred`);
  await expect(reader.titles).toHaveText(["Rust 2", "Long 600"]);
  await expect(reader.total).toHaveText("607");
  await reader.row("Long 600").click();
  await expect(reader.page.locator("article .body")).toHaveText("The text of Long 600.");
  const elsewhere = (await ann.api("GET /posts?limit=3")).posts;
  await ann.api("POST /posts/state", { ids: [elsewhere[0].id], starred: true });
  await ann.api("POST /posts/state", { ids: [elsewhere[2].id], read: true });

  gateway.mend();
  await expect(reader.titles).toHaveText(["Rust 1", "Rust 2", "Long 600"]);
  await expect(reader.total).toHaveText("606");
  await expect(reader.page.locator("#connection")).toBeEmpty();
  expect(await ann.titles("status=read")).toEqual(["Rust 1", "Rust 2", "Rust 3", "Long 600"]);
  expect(gateway.strays).toEqual([]);
  await browser.close();
});

test("a queued mark on a post that is gone does not hold back the others", async ({
  context,
  gateway,
  ann,
}) => {
  const reader = await prepare(context, gateway, ann, 10);
  gateway.cut();
  await expect(reader.page.locator("#connection")).toHaveText("Offline");
  await reader.press("A");
  const { subscriptions } = await ann.api("GET /subscriptions");
  await ann.api(`DELETE /subscriptions/${subscriptions.find(({ title }) => title === "Garden").id}`);
  gateway.mend();
  await expect.poll(() => stored(reader.page, "outbox")).toEqual([0]);
  await expect.poll(() => ann.titles("status=unread")).toEqual([]);
});

test("a queued mark waits for its own user", async ({ context, gateway, server, ann, publisher }) => {
  const bob = await server.addUser("bob");
  await follow(bob, { Rust: `${publisher.url}Rust.json` });
  const reader = await prepare(context, gateway, ann, 10);
  gateway.cut();
  await reader.press("j");
  await expect.poll(() => stored(reader.page, "outbox")).toEqual([1]);
  // Cookies ignore ports, so this replaces the login under the open tab.
  await logIn(context, server.url, bob);
  const { value } = (await context.cookies()).find(({ path }) => path.startsWith("/api"));
  await context.addCookies((await context.cookies()).map((cookie) => ({ ...cookie, value })));

  gateway.mend();
  await expect(reader.names).toHaveText(["Rust"]);
  await reader.tool("Main menu").click();
  await reader.choose("Log out bob");
  await reader.page.getByLabel("Name").fill("ann");
  expect(await stored(reader.page, "posts")).toEqual([0]);
  await reader.page.getByLabel("Password").fill(PASSWORD);
  await reader.press("Enter");
  await expect.poll(() => ann.titles("status=read")).toEqual(["Rust 1"]);
  expect(await bob.titles("status=read")).toEqual([]);
});

test("logging out clears everything, in every tab", async ({ context, gateway, ann }) => {
  const reader = await prepare(context, gateway, ann, 10);
  const other = await visit(await context.newPage(), gateway.url);
  await reader.tool("Main menu").click();
  await reader.choose("Log out ann");
  for (const { page } of [reader, other]) await expect(page.getByText("Log in to Roarfeed")).toBeVisible();
  expect(await stored(reader.page, "posts")).toEqual([]);
  expect(await reader.page.evaluate(() => JSON.stringify(localStorage))).not.toContain("ann");
  gateway.cut();
  await reader.page.reload();
  await expect(reader.page.getByText("Roarfeed could not start")).toBeVisible();
});

test("a new release replaces the cached app by itself", async ({ context, gateway, ann }) => {
  const reader = await prepare(context, gateway, ann, 10);
  const { page } = reader;
  gateway.cut();
  await expect(page.locator("#connection")).toHaveText("Offline");
  gateway.release("0123456789ab");
  gateway.mend();
  await expect
    .poll(() => page.evaluate(() => caches.keys()))
    .toEqual([expect.stringContaining("0123456789ab")]);
  gateway.cut();
  await expect(async () => {
    await reader.node("Garden").click();
    expect(await page.locator("script").getAttribute("src")).toContain("0123456789ab");
  }).toPass();
  await expect(reader.rows).toHaveCount(4);
});

test("the app is installable under a sub-path", async ({ context, gateway, ann }) => {
  const { page } = await prepare(context, gateway, ann, 10);
  const devtools = await context.newCDPSession(page);
  const { errors, manifest } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  expect(manifest.startUrl).toBe(gateway.url);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});
