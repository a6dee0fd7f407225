import { AxeBuilder } from "@axe-core/playwright";
import { PAGES } from "../../web/pages/registry.js";
import { expect, follow, readerOn, test } from "./support/fixtures.js";
import { numbered, silence } from "./support/publisher.js";

const LAYOUTS = {
  desktop: { viewport: { width: 1440, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
};

const RICH = `<p>Text with <a href="/link">a link</a> and <code>code</code>.</p><h4>A deep heading</h4>
  <pre>${"a long line ".repeat(30)}</pre><blockquote>A quotation</blockquote><img src="/missing.png">
  <table><tr>${"<th>Heading</th>".repeat(20)}</tr><tr>${"<td>Cell</td>".repeat(20)}</tr></table><p>نص من اليمين إلى اليسار</p>`;

const SHED =
  "<p>After a wet winter, every spade and saw had a coat of rust. Vinegar and patience took it off.</p>";

/** Checks what is on screen in both themes, and that nothing spills sideways. */
async function audit(page, name) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
  const spilling = (all) =>
    all.filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth).map(({ id }) => id);
  expect.soft(await page.locator(".scroller:visible").evaluateAll(spilling), name).toEqual([]);
}

for (const [layout, options] of Object.entries(LAYOUTS)) {
  test.describe(layout, () => {
    test.use(options);

    test("set-up, the empty reader and login", async ({ page, server }) => {
      await page.goto(await server.printed(/(http\S+#\/setup\S+)\n/));
      await page.getByLabel("Name").fill("ann");
      await page.getByLabel("Password").fill("long enough");
      await audit(page, "set-up");
      await readerOn(page).press("Enter");
      await expect(page.getByRole("link", { name: "Import OPML" })).toBeVisible();
      await audit(page, "empty");
      await page.context().clearCookies();
      await page.reload();
      await expect(page.getByText("Log in to Roarfeed")).toBeVisible();
      await audit(page, "login");
    });

    test("reading, with its menus and dialogs", async ({ reader, page, ann, publisher, server }) => {
      const attachments = [
        { url: publisher.serve("one.wav", "audio/wav", silence()), mime_type: "audio/wav" },
      ];
      await follow(ann, { Rich: publisher.feed("Rich", [{ title: "Rich 1", content: RICH, attachments }]) });
      await reader.row("Rich 1").click();
      await reader.tool("Play episode").click();
      await expect(page.locator(".player")).toBeVisible();
      await audit(page, "post");
      await reader.press("s", "Escape", "A");
      await expect(reader.tool("Undo")).toBeVisible();
      await audit(page, "list");
      await page.goto(`${server.url}#/`);
      await reader.tool("Main menu").click();
      await expect(page.getByRole("menu")).toBeVisible();
      await audit(page, "tree and menu");
      await reader.choose("New folder…");
      for (const next of ["?", "t", undefined]) {
        await expect(page.getByRole("dialog")).toBeVisible();
        await audit(page, await page.getByRole("dialog").getAttribute("aria-label"));
        await reader.press("Escape");
        await expect(page.locator("dialog")).toHaveCount(0);
        if (next) await reader.press(next);
      }
    });

    test("searches, labels, rules and apps", async ({ reader, page, ann, publisher, server }) => {
      const story = { title: "Rust reaches the garden shed", url: `${publisher.url}shed`, content: SHED };
      await follow(ann, { Wire: publisher.feed("Wire", [story]), Digest: publisher.feed("Digest", [story]) });
      const ids = (await ann.api("GET /posts?q=shed")).posts.map(({ id }) => id);
      await ann.api("POST /posts/state", { ids, add_labels: ["Later", "Tools"] });
      await ann.api("POST /searches", { name: "About Rust", q: "rust" });
      await ann.api("POST /rules", { q: "title:sponsored OR feed:letters", action: "label", label: "Later" });
      await page.goto(`${server.url}#/`);
      await reader.node("Tech").click();
      await reader.press("/");
      await page.keyboard.type("(rust");
      await expect(page.locator(".fault")).toBeVisible();
      await audit(page, "faulty search");
      await page.keyboard.type(")");
      await reader.tool(/^Everything/).click();
      await expect(reader.rows.locator(".tag").first()).toBeVisible();
      await audit(page, "search");
      await reader.tool("Save, make a rule").click();
      await reader.choose("Search tips");
      await audit(page, "search tips");
      await reader.press("Escape");
      await reader.rows.first().click();
      await reader.press("d");
      await expect(reader.tool("Try again")).toBeVisible();
      await audit(page, "found post");
      await reader.press("l");
      await expect(page.getByRole("dialog")).toBeVisible();
      await audit(page, "labels");
      await reader.press("Escape");
      await page.goto(`${server.url}#/rules?q=rust`);
      await expect(page.locator(".matches li").first()).toBeVisible();
      await audit(page, "rules");
      await page.goto(`${server.url}#/apps`);
      await reader.tool("Make a password").click();
      await ann.api("POST /posts/mark-read", {});
      await expect(reader.toast).toContainText("marked");
      await audit(page, "apps");
    });

    test("groups", async ({ reader, page, ann, server }) => {
      const bob = await server.addUser("bob");
      const [tech] = (await ann.api("GET /folders")).folders;
      const { id } = await ann.api("POST /groups", {
        name: "Team",
        folder_id: tech.id,
        visibility: "listed",
      });
      await bob.api(`POST /groups/${id}/join`);
      const [post] = (await bob.api("GET /posts")).posts;
      await bob.api(`POST /groups/${id}/recommendations`, {
        post_id: post.id,
        note: "The last part is worth it.",
      });
      const folder = await bob.api("POST /folders", { name: "Recipes" });
      const family = await bob.api("POST /groups", { name: "Family", folder_id: folder.id });
      await bob.api(`PUT /groups/${family.id}/members/ann`, { role: "editor" });
      await ann.api("POST /searches", { name: "About Rust", q: "rust" });
      await ann.api("POST /posts/state", {
        ids: [(await ann.api("GET /posts")).posts[1].id],
        add_labels: ["Later"],
      });
      await page.goto(`${server.url}#/`);
      await expect(page.getByRole("link", { name: "Later" }).first()).toBeVisible();
      await audit(page, "tree with groups");
      await page.getByRole("link", { name: "Recommended in Team" }).click();
      await expect(reader.rows.locator(".new")).toBeVisible();
      await audit(page, "recommendations");
      await reader.press("j", "c");
      await expect(page.getByRole("dialog")).toBeVisible();
      await audit(page, "recommending");
      await reader.press("Escape");
      await page.goto(`${server.url}#/groups`);
      await expect(reader.tool("Accept")).toBeVisible();
      await audit(page, "groups");
      await page.getByRole("link", { name: "Members: Team" }).click();
      await expect(reader.tool("Invite")).toBeVisible();
      await audit(page, "group");
    });

    test("every page", async ({ reader, page, ann, publisher, server }) => {
      await follow(ann, { Broken: `${publisher.url}missing.xml` });
      for (const [name, { title }] of Object.entries(PAGES)) {
        await page.goto(`${server.url}#/${name}`);
        await expect(page.locator(".sheet:has(h1 + *) h1")).toHaveText(title);
        if (name === "add") {
          await page.getByRole("textbox").fill(publisher.feed("Birds", numbered("Birds", 2)));
          await reader.press("Enter");
          await expect(reader.tool("Subscribe")).toBeVisible();
        }
        await audit(page, title);
      }
    });
  });
}
