import { test as base, expect, visit } from "./support/fixtures.js";
import { logIn } from "./support/server.js";

const test = base.extend({
  /** A second person, with no feeds, in a browser of his own. */
  bob: async ({ browser, server }, use) => {
    const user = await server.addUser("bob");
    const context = await browser.newContext();
    await logIn(context, server.url, user);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    await use({ ...user, ...(await visit(page, `${server.url}#/all`)) });
    await context.close();
    expect(faults).toEqual([]);
  },

  /** Ann's folder Tech, shared with anybody. */
  group: async ({ ann }, use) => {
    const [tech] = (await ann.api("GET /folders")).folders;
    await use(await ann.api("POST /groups", { name: "Club", folder_id: tech.id, visibility: "listed" }));
  },
});

async function menuOf(reader, name) {
  await reader.node(name).click({ button: "right" });
  await expect(reader.page.getByRole("menu")).toBeVisible();
  const labels = await reader.page.getByRole("menu").locator("button").allTextContents();
  await reader.press("Escape");
  return labels;
}

test("a folder is shared, read apart, recommended from and left", async ({ reader, page, bob, server }) => {
  await reader.node("Tech").click({ button: "right" });
  await reader.choose("Share…");
  await page.getByLabel("Group name").fill("<b>Club</b>");
  await reader.press("Enter");
  await page.getByLabel("User name").fill("bob");
  await reader.tool("Invite").click();
  await expect(page.locator(".items li").last()).toContainText("Reader · invited");

  await bob.page.getByRole("link", { name: "Invitation to <b>Club</b>" }).click();
  await expect(bob.names).toHaveCount(0);
  await bob.tool("Accept: <b>Club</b>").click();
  await expect(bob.names).toHaveText(["Tech", "Languages", "Rust", "Go"]);
  await expect(bob.node("Tech").getByLabel("Shared in <b>Club</b>")).toBeVisible();
  await expect(page.locator(".items li").last()).not.toContainText("invited");

  await bob.node("Tech").click();
  await bob.row("Go 1").click();
  await expect(bob.total).toHaveText("4");
  await bob.press("s", "c");
  await bob.page.getByLabel("Note").fill("Read <i>this</i>");
  await bob.tool(/^Recommend$/).click();

  const recommended = page.getByRole("link", { name: "Recommended in <b>Club</b>" });
  await expect(recommended.locator(".count")).toHaveText("1");
  await expect(reader.total).toHaveText("10");
  await recommended.click();
  await expect(reader.row("Go 1")).toContainText("bob: Read <i>this</i>");
  await expect(recommended.locator(".count")).toHaveText("");
  await expect(reader.row("Go 1").locator(".new")).toBeVisible();
  await reader.press("j");
  await expect(page.locator(".recommendation")).toHaveText("bob: Read <i>this</i>");
  await reader.tool("Post menu").click();
  await reader.choose("Withdraw bob's recommendation");
  await expect(page.getByText("Nothing recommended yet")).toBeVisible();

  await bob.page.goto(`${server.url}#/groups`);
  await bob.page.getByRole("link", { name: "Members: <b>Club</b>" }).click();
  await bob.tool("Leave…").click();
  await bob.tool(/^Leave$/).click();
  await expect(bob.names).toHaveCount(0);
  await bob.page.getByRole("link", { name: "Starred" }).click();
  await expect(bob.titles).toHaveText(["Go 1"]);
});

test("a reader is offered no editing and no address, until made an editor", async ({
  reader,
  page,
  bob,
  group,
  server,
}) => {
  await bob.page.goto(`${server.url}#/groups`);
  await bob.tool("Join: Club").click();
  const check = "Check for new posts";
  expect(await menuOf(bob, "Tech")).toEqual([check, "Move to…", "The group's members"]);
  expect(await menuOf(bob, "Languages")).toEqual([check, "The group's members"]);
  expect(await menuOf(bob, "Go")).toEqual([
    check,
    "Rename…",
    "Open the site",
    "Always full text for this feed",
  ]);
  await bob.page.goto(`${server.url}#/feeds`);
  await expect(bob.page.getByLabel("Select Go")).toBeDisabled();
  await expect(bob.page.locator(".items li").last()).toContainText("Tech · through a group");
  await bob.page.goto(`${server.url}#/health`);
  await expect(bob.page.locator(".items button")).toHaveText(["Check", "Check"]);

  await page.goto(`${server.url}#/groups/${group.id}`);
  await reader.tool("Edit: bob").click();
  await reader.choose("Editor");
  await bob.tool("Remove for the group: Go").waitFor();
  await bob.node("Go").dragTo(bob.node("Languages"));
  await expect(reader.node("Go")).toHaveAttribute("aria-level", "3");

  await bob.node("Go").click({ button: "right" });
  await bob.choose("Move to…");
  await bob.page.getByRole("dialog").getByLabel("Tech › Languages").uncheck();
  await bob.tool(/^Move$/).click();
  await expect(bob.page.getByRole("alert")).toContainText("must stay");
});

test("an invitation is declined; a group is handed over and deleted", async ({
  reader,
  page,
  ann,
  bob,
  group,
  server,
}) => {
  await page.goto(`${server.url}#/groups/${group.id}`);
  await ann.api(`PUT /groups/${group.id}/members/bob`, { role: "editor" });
  await expect(page.locator(".items li")).toHaveCount(2);
  await bob.page.getByRole("link", { name: "Invitation to Club" }).click();
  await bob.tool("Decline: Club").click();
  await expect(page.locator(".items li")).toHaveCount(1);

  await bob.tool("Join: Club").click();
  await reader.tool("Edit: bob").click();
  await reader.choose("Hand the group over…");
  await reader.tool("Hand over").click();
  await expect(reader.tool("Leave…")).toBeVisible();
  await expect(page.getByLabel("User name")).toBeHidden();

  await bob.page.getByRole("link", { name: "Members: Club" }).click();
  await bob.tool("Delete…").click();
  await bob.tool("Delete group").click();
  await expect(page).toHaveURL(/#\/groups$/);
  await expect(reader.node("Tech")).toBeHidden();
  await expect(reader.total).toHaveText("10");
});

test("a member who is removed loses the recommendations on screen", async ({ ann, bob, group }) => {
  await bob.api(`POST /groups/${group.id}/join`);
  const [post] = (await ann.api("GET /posts")).posts;
  await bob.page.getByRole("link", { name: "Recommended in Club" }).click();
  await expect(bob.page.getByText("Nothing recommended yet")).toBeVisible();
  await ann.api(`POST /groups/${group.id}/recommendations`, { post_id: post.id });
  await expect(bob.row("Rust 1")).toContainText("ann recommends this.");
  await bob.page.reload();
  await expect(bob.titles).toHaveText(["Rust 1"]);
  await ann.api(`DELETE /groups/${group.id}/members/bob`);
  await expect(bob.page.getByText("Welcome to Roarfeed")).toBeVisible();
  await expect(bob.rows).toHaveCount(0);
});

test("an edit to a group that has changed overwrites nothing", async ({
  reader,
  page,
  ann,
  group,
  server,
}) => {
  const current = () => ann.api(`GET /groups/${group.id}`);
  await page.goto(`${server.url}#/groups/${group.id}`);
  await reader.tool("Edit…").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Mine");
  await ann.api(`PATCH /groups/${group.id}`, { name: "Theirs", visibility: "private" });
  await reader.press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("changed meanwhile");
  expect(await current()).toMatchObject({ name: "Theirs" });
  await reader.press("Enter");
  await expect.poll(current).toMatchObject({ name: "Mine", visibility: "private" });
});
