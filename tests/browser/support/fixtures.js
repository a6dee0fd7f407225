import { test as base, expect } from "@playwright/test";
import { startProxy } from "./proxy.js";
import { numbered, opml, startPublisher } from "./publisher.js";
import { logIn, Server } from "./server.js";

export { expect };

/** The parts of the reader that tests keep coming back to. */
export function readerOn(page) {
  const rows = page.locator("#list li");
  return {
    page,
    rows,
    titles: rows.locator("strong"),
    row: (title) => rows.filter({ has: page.getByText(title, { exact: true }) }),
    node: (name) => page.getByRole("treeitem").filter({ has: page.getByText(name, { exact: true }) }),
    names: page.getByRole("treeitem").locator(".name"),
    heading: page.locator("article > header h1"),
    total: page.locator("#total"),
    toast: page.locator("#toast"),
    tool: (name) => page.getByRole("button", { name }).filter({ visible: true }).first(),
    choose: (name) => page.getByRole("menu").getByText(name, { exact: true }).click(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Sends a dialog's form. Until the server has answered, the page behind it takes no input. */
    async submit() {
      await page.keyboard.press("Enter");
      await expect(page.locator("dialog")).toHaveCount(0);
    },
  };
}

/** Imports feeds and waits for their first fetch. */
export async function follow(user, tree) {
  await user.api("POST /opml", opml(tree));
  const pending = async () =>
    (await user.api("GET /subscriptions")).subscriptions.filter(({ last_poll }) => !last_poll);
  await expect.poll(pending).toEqual([]);
}

/** Opens the reader, and waits until it has caught up with the server's events. */
export async function visit(page, address) {
  const caughtUp = page.waitForResponse(/posts\?status=unread&limit=125/);
  await page.goto(address);
  await caughtUp;
  return readerOn(page);
}

const stopping = (start) => async (use) => {
  const resource = await start();
  await use(resource);
  await resource.stop();
};

export const test = base.extend({
  serverArgs: [[], { option: true }],
  server: ({ serverArgs }, use) => stopping(() => Server.start({ args: serverArgs }))(use),
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from its pattern
  publisher: ({}, use) => stopping(startPublisher)(use),
  gateway: ({ server }, use) => stopping(() => startProxy(server.url))(use),

  /** Every test also fails on an uncaught fault in the page, or a breach of its security policy. */
  context: async ({ context }, use) => {
    const faults = [];
    context.on(
      "weberror",
      (event) =>
        /(Type|Reference|Range|Syntax)Error/.test(event.error().name) && faults.push(event.error().stack),
    );
    context.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    await use(context);
    expect(faults).toEqual([]);
  },

  /** An admin with ten unread posts: Rust 1–3, Go 1–2, Garden 1–4 and Letters 1, newest first. */
  ann: async ({ server, publisher }, use) => {
    const ann = await server.addUser("ann", "--admin");
    const feed = (name, length, hoursAgo) => publisher.feed(name, numbered(name, length, hoursAgo));
    await follow(ann, {
      Tech: { Languages: { Rust: feed("Rust", 3, 1) }, Go: feed("Go", 2, 10) },
      Home: { Garden: feed("Garden", 4, 50) },
      Letters: feed("Letters", 1, 300),
    });
    await use(ann);
  },

  /** Ann's reader, showing all her unread posts. */
  reader: async ({ page, context, server, ann }, use) => {
    await logIn(context, server.url, ann);
    const reader = await visit(page, `${server.url}#/all`);
    await expect(reader.total).toHaveText("10");
    await use(reader);
  },
});
