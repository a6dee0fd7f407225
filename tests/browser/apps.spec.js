import { expect, test, visit } from "./support/fixtures.js";

/** Logs in as a Google Reader app does, and gives its "mark all read". */
async function appAt(address, Email, Passwd) {
  const post = (path, fields, headers) =>
    fetch(`${address}/${path}`, { method: "POST", headers, body: new URLSearchParams(fields) });
  const [, auth] = (await (await post("accounts/ClientLogin", { Email, Passwd })).text()).match(/Auth=(.+)/);
  const headers = { Authorization: `GoogleLogin auth=${auth}` };
  return (s = "user/-/state/com.google/reading-list") =>
    post("reader/api/0/mark-all-as-read", { s }, headers);
}

const appChoice = (page) => page.getByRole("combobox", { name: "App" });

const annsApp = async ({ url }, ann) =>
  appAt(url.slice(0, -1), "ann", (await ann.api("POST /tokens", { name: "<b>Phone</b>" })).token);

test("an app logs in with what the page shows, and its mark all read is undone", async ({ reader, page }) => {
  await reader.tool("Main menu").click();
  await reader.choose("Settings");
  await page.locator(".sheet").getByRole("link", { name: "Connect an app" }).click();
  await appChoice(page).selectOption("Capy Reader");
  await reader.tool("Make a password").click();
  await expect(page.locator(".steps")).toContainText("FreshRSS");
  const shown = ["Address", "User name", "Password"].map((label) => page.getByLabel(label).inputValue());
  const markAllRead = await appAt(...(await Promise.all(shown)));

  await markAllRead();
  await expect(reader.total).toHaveText("");
  await expect(reader.toast).toContainText("“Capy Reader” marked 10 posts read.");
  await reader.toast.getByRole("button", { name: "Undo" }).click();
  await expect(reader.total).toHaveText("10");
});

test("Fever apps and newsboat get their own settings", async ({ reader, page, server }) => {
  await page.goto(`${server.url}#/apps`);
  await appChoice(page).selectOption("A Fever app");
  await reader.tool("Make a password").click();
  await expect(page.getByLabel("Address")).toHaveValue(`${server.url}fever/`);
  await appChoice(page).selectOption("newsboat");
  await reader.tool("Make a password").click();
  await expect(page.locator("pre")).toContainText(`feedhq-url "${server.url.slice(0, -1)}"`);
});

test("what an app did while the reader was closed can be undone", async ({ reader, page, server, ann }) => {
  await page.goto("about:blank");
  await (
    await annsApp(server, ann)
  )();
  await visit(page, server.url);
  await expect(reader.toast).toContainText("“<b>Phone</b>” marked 10 posts read.");

  await page.goto(`${server.url}#/apps`);
  await page.reload();
  await reader.tool("Undo: “<b>Phone</b>” marked 10 posts read").click();
  await expect(reader.total).toHaveText("10");
  await expect(page.locator(".items li")).toHaveCount(0);
});
