import { expect, follow, readerOn, test } from "./support/fixtures.js";
import { numbered } from "./support/publisher.js";
import { logIn } from "./support/server.js";

test("an account moves in, and its download moves on to somebody else", async ({
  page,
  context,
  server,
  publisher,
}) => {
  const [old, bea, cal] = [
    await server.addUser("old"),
    await server.addUser("bea"),
    await server.addUser("cal"),
  ];
  await follow(old, { Tech: { Languages: { Rust: publisher.feed("Rust", numbered("Rust", 3)) } } });
  const { posts } = await old.api("GET /posts");
  const { id } = posts.find(({ title }) => title === "Rust 2");
  await old.api("POST /posts/state", { ids: [id], read: true, starred: true });
  const token = await server.cli(["token", "create", "--user", "old"]);

  const reader = readerOn(page);
  await logIn(context, server.url, bea);
  await page.goto(`${server.url}#/import`);
  await page.getByLabel("Address").fill(server.url);
  await page.getByLabel("Name", { exact: true }).fill("old");
  await page.getByLabel("Password").fill("not the token");
  await reader.tool("Import account").click();
  await expect(page.getByRole("alert")).toContainText("refuses this name and password");

  await page.getByLabel("Password").fill(token);
  await reader.tool("Import account").click();
  await expect(page.getByText("Imported 3 posts, 1 of them starred.")).toBeVisible();
  await expect(page.getByLabel("Password")).toHaveValue("");
  await expect(reader.names).toHaveText(["Tech", "Languages", "Rust"]);
  await expect(reader.node("Tech").locator(".count")).toHaveText("2");

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download everything" }).click();
  const file = await (await download).path();

  await logIn(context, server.url, cal);
  await page.reload();
  await page.getByRole("link", { name: "Import OPML" }).click();
  await page.getByLabel("File to import").setInputFiles(file);
  await expect(page.getByText("Added 1 feed and 2 folders")).toBeVisible();
  expect(await cal.titles("starred=true&status=read")).toEqual(["Rust 2"]);
});
