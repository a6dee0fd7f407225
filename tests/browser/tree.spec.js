import { expect, test } from "./support/fixtures.js";

/** The server's tree, as paths in display order. */
async function paths(user) {
  const { folders, subscription_ids } = await user.api("GET /folders");
  const { subscriptions } = await user.api("GET /subscriptions");
  const below = (parent, ids, path) => [
    ...folders
      .filter(({ parent_id }) => parent_id === parent)
      .flatMap((folder) => below(folder.id, folder.subscription_ids, `${path}${folder.name}/`)),
    ...ids.map((id) => path + subscriptions.find((feed) => feed.id === id).title),
  ];
  return below(null, subscription_ids, "");
}

test("dragging moves and reorders feeds and folders", async ({ reader, ann, page }) => {
  const above = { targetPosition: { x: 100, y: 2 } };
  await reader.node("Letters").dragTo(reader.node("Home"));
  await expect
    .poll(() => paths(ann))
    .toEqual(["Tech/Languages/Rust", "Tech/Go", "Home/Garden", "Home/Letters"]);
  await reader.node("Go").dragTo(reader.node("Letters"), above);
  await expect
    .poll(() => paths(ann))
    .toEqual(["Tech/Languages/Rust", "Home/Garden", "Home/Go", "Home/Letters"]);
  await reader.node("Tech").dragTo(reader.node("Languages"));
  await reader.node("Languages").dragTo(reader.node("Tech"), above);
  await reader.node("Garden").dragTo(page.locator("#feeds-heading"));
  await expect.poll(() => paths(ann)).toEqual(["Languages/Rust", "Home/Go", "Home/Letters", "Garden"]);
  await expect(reader.names).toHaveText(["Languages", "Rust", "Tech", "Home", "Go", "Letters", "Garden"]);
  await expect(reader.node("Home").locator(".count")).toHaveText("3");
});

test("the keyboard does the same through the menu", async ({ reader, ann, page }) => {
  await reader.node("Tech").focus();
  await reader.press("ArrowLeft", "ArrowDown", ".");
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await reader.press("ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  await expect(reader.names).toHaveText(["Home", "Garden", "Tech", "Letters"]);
  await expect(reader.node("Home")).toBeFocused();

  await reader.press("End", ".");
  await reader.choose("Move to…");
  await page.getByLabel("Home", { exact: true }).check();
  await page.getByLabel("New folder").fill("Post");
  await reader.press("Enter");
  await expect
    .poll(() => paths(ann))
    .toEqual(["Home/Garden", "Home/Letters", "Tech/Languages/Rust", "Tech/Go", "Post/Letters"]);
  await expect(reader.total).toHaveText("10");
});

test("the tree remembers what is collapsed and can hide what is read", async ({ reader, page }) => {
  await reader.node("Tech").locator(".twisty").click();
  await reader.tool("Hide feeds that are fully read").click();
  await reader.row("Letters 1").click();
  await page.reload();
  await expect(reader.names).toHaveText(["Tech", "Home", "Garden"]);
});

test("a context menu outlasts the click that opened it, and closes on the next", async ({ reader, page }) => {
  await reader.node("Go").hover();
  await page.mouse.down({ button: "right" });
  await expect(page.getByRole("menu")).toBeVisible();
  await page.mouse.up({ button: "right" });
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await page.locator("#article-pane").click();
  await expect(page.getByRole("menu")).toBeHidden();
});

test("a long tree has few rows, and keys and scrolling reach them all", async ({ reader, page, ann }) => {
  for (let n = 1; n <= 120; n++) await ann.api("POST /folders", { name: `Folder ${n}` });
  await reader.node("Tech").focus();
  await expect(reader.node("Tech")).toHaveAttribute("aria-setsize", "123");
  await reader.press("End", "ArrowUp");
  await expect(reader.node("Folder 120")).toBeFocused();
  await expect(reader.node("Folder 110")).toBeInViewport();
  expect(await reader.names.count()).toBeLessThan(70);
  await page.locator("#tree-scroller").evaluate((element) => (element.scrollTop = 0));
  await expect(reader.node("Garden")).toBeInViewport();
});
