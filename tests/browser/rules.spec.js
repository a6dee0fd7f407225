import { expect, test } from "./support/fixtures.js";
import { numbered } from "./support/publisher.js";

test("a search becomes a rule, which is previewed, applied and undone", async ({
  reader,
  page,
  ann,
  publisher,
  server,
}) => {
  await reader.press("/");
  await page.keyboard.type("garden ");
  await expect(reader.rows).toHaveCount(4);
  await reader.tool("Save, make a rule").click();
  await reader.choose("Make a rule…");
  await expect(page.locator(".matches")).toContainText("It matches 4 posts so far, 4 unread.");
  await expect(page.locator(".matches mark")).toHaveCount(4);
  await page.getByLabel("Also apply it to existing posts").check();
  await reader.tool("Add rule").click();
  await expect(reader.toast).toContainText("The rule changed 4 posts.");
  await expect(reader.total).toHaveText("6");
  await reader.tool("Undo").click();
  await expect(reader.total).toHaveText("10");

  publisher.feed("Garden", [{ title: "Garden news" }, ...numbered("Garden", 4, 50)]);
  await server.cli(["refresh"]);
  expect(await ann.titles("status=read")).toEqual(["Garden news"]);
});

test("a rule is checked, changed, switched off and deleted", async ({ reader, page, ann, server }) => {
  const rules = async () => (await ann.api("GET /rules")).rules;
  await page.goto(`${server.url}#/rules`);
  await page.getByLabel("Posts that match").fill("rust is:shiny");
  await expect(page.locator(".fault mark")).toContainText("shiny");
  await page.getByLabel("Posts that match").fill("folder:Tech");
  await page.getByLabel("Action").selectOption("Label");
  await page.getByLabel("Label name").fill("<b>code</b>");
  await reader.tool("Add rule").click();
  await expect(page.locator(".items li")).toContainText("Label “<b>code</b>”");

  await reader.tool("Edit: folder:Tech").click();
  await reader.choose("Change…");
  await page.getByRole("dialog").getByLabel("Action").selectOption("Star");
  await reader.tool(/^Save$/).click();
  await reader.tool("Edit: folder:Tech").click();
  await reader.choose("Apply to existing posts");
  await expect(reader.toast).toContainText("The rule changed 5 posts.");
  expect(await ann.titles("starred=true")).toHaveLength(5);

  await page.getByLabel("Enabled: folder:Tech").uncheck();
  await expect.poll(rules).toMatchObject([{ action: "star", enabled: false }]);
  await reader.tool("Edit: folder:Tech").click();
  await reader.choose("Delete");
  await expect(reader.toast).toContainText("Deleted the rule.");
  expect(await rules()).toEqual([]);
  await reader.tool("Undo").click();
  await expect.poll(rules).toMatchObject([{ action: "star", enabled: false }]);

  const [tech] = (await ann.api("GET /folders")).folders;
  await ann.api(`PATCH /folders/${tech.id}`, { name: "Code" });
  await expect(page.locator(".items li")).toContainText("Not running");
});

test("a deleted rule comes back as it last was, whatever its row showed", async ({
  reader,
  page,
  ann,
  server,
}) => {
  const rules = async () => (await ann.api("GET /rules")).rules;
  const { id } = await ann.api("POST /rules", { q: "rust", action: "read" });
  await page.goto(`${server.url}#/rules`);
  await reader.tool("Edit: rust").click();
  await ann.api(`PATCH /rules/${id}`, { enabled: false });
  await reader.choose("Delete");
  await reader.tool("Undo").click();
  await expect.poll(rules).toMatchObject([{ enabled: false }]);
});
