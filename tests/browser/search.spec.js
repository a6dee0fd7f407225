import { expect, follow, test } from "./support/fixtures.js";

const box = (page) => page.getByRole("textbox", { name: "Search", exact: true }).first();

test("results come while typing, highlighted, and keep their address", async ({
  reader,
  page,
  ann,
  publisher,
}) => {
  const content = "<p>Nobody at the café had seen a Zeppelin, or an antizeppelin gun.</p>";
  await follow(ann, { Sky: publisher.feed("Sky", [{ title: "Zeppelin <b>days</b>", content }]) });
  await reader.press("/");
  await page.keyboard.type("cafe zepp");
  await expect(reader.rows.locator("mark")).toHaveText(["Zeppelin", "café", "Zeppelin"]);
  await expect(reader.titles).toHaveText(["Zeppelin <b>days</b>"]);
  await expect(box(page)).toHaveValue("cafe zepp");

  await reader.press("Enter");
  await expect(reader.rows.getByRole("link")).toBeFocused();
  await reader.press("Enter");
  await expect(page.locator(".body mark")).toHaveText(["café", "Zeppelin"]);

  // The post is read by now, and a search still finds it.
  await page.reload();
  await expect(box(page)).toHaveValue("cafe zepp*");
  await expect(reader.rows.locator("mark")).toHaveCount(3);
  await expect(page.locator(".body mark")).toHaveCount(2);
  await reader.press("Escape", "Escape");
  await expect(box(page)).toBeHidden();
  await expect(reader.rows).toHaveCount(10);
});

test("a search stays in its folder until widened, and marks only its results", async ({
  reader,
  page,
  ann,
}) => {
  await reader.node("Tech").click();
  await reader.press("/");
  await page.keyboard.type("title:2 ");
  await expect(reader.titles).toHaveText(["Rust 2", "Go 2"]);
  await reader.tool(/^Everything/).click();
  await expect(reader.titles).toHaveText(["Rust 2", "Go 2", "Garden 2"]);
  await page.locator("#scope").getByRole("button", { name: "Tech" }).click();
  await expect(reader.rows).toHaveCount(2);
  await reader.tool("Mark all read").click();
  await expect(reader.toast).toContainText("Marked 2 posts read.");
  expect(await ann.titles("status=read")).toEqual(["Rust 2", "Go 2"]);

  await box(page).fill("garden");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.locator("#list-end").getByRole("button", { name: "Search everything" }).click();
  await expect(reader.rows).toHaveCount(4);
});

test("a fault is pointed at, and goes when it is mended", async ({ reader, page }) => {
  await reader.press("/");
  await page.keyboard.type("𝒜 OR (rust OR go");
  await expect(page.locator(".fault")).toHaveText("𝒜 OR (rust OR go");
  await expect(page.getByRole("alert")).toContainText("“(” at character 6 is never closed.");
  await expect(page.locator(".fault mark")).toHaveText("(");
  await expect(box(page)).toHaveAttribute("aria-invalid", "true");
  await page.keyboard.type(")");
  await expect(reader.rows).toHaveCount(5);
  await expect(box(page)).toHaveAttribute("aria-invalid", "false");
});

test("a saved search is counted, marked read, edited, moved and deleted", async ({ reader, page, ann }) => {
  const menu = async (name, action) => {
    await reader.node(name).click({ button: "right" });
    await reader.choose(action);
  };
  await reader.node("Tech").click();
  await reader.press("/");
  await page.keyboard.type("-title:1");
  await expect(reader.rows).toHaveCount(3);
  await reader.tool("Save, make a rule").click();
  await reader.choose("Save this search…");
  await expect(page.getByRole("dialog").getByLabel("Search")).toHaveValue('folder:"Tech" -title:1');
  await page.getByLabel("Name", { exact: true }).fill("<i>Older</i>");
  await reader.submit();
  await expect(page.locator("#list-title")).toHaveText("<i>Older</i>");
  await expect(reader.node("<i>Older</i>").locator(".count")).toHaveText("3");
  await reader.row("Rust 2").click();
  await expect(reader.node("<i>Older</i>").locator(".count")).toHaveText("2");

  await menu("<i>Older</i>", "Mark all read");
  await expect(reader.node("<i>Older</i>").locator(".count")).toHaveText("");
  expect(await ann.titles("status=read")).toEqual(["Rust 2", "Rust 3", "Go 2"]);

  await menu("<i>Older</i>", "Rename or edit…");
  await page.getByLabel("Name", { exact: true }).fill("Plants");
  await page.getByRole("dialog").getByLabel("Search").fill("garden");
  await reader.submit();
  await expect(reader.titles).toHaveText(["Garden 1", "Garden 2", "Garden 3", "Garden 4"]);
  await reader.node("Plants").dragTo(reader.node("Home"));
  await expect(reader.node("Plants")).toHaveAttribute("aria-level", "2");
  await expect.poll(async () => (await ann.api("GET /searches")).searches[0].parent_id).not.toBeNull();
  await page.reload();
  await expect(reader.rows).toHaveCount(4);

  await menu("Plants", "Delete search");
  await expect(reader.node("Plants")).toBeHidden();
  await reader.tool("Undo").click();
  await expect(reader.node("Plants")).toHaveAttribute("aria-level", "2");
});
