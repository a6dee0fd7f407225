import { PAGES } from "../../web/pages/registry.js";
import { expect, follow, test } from "./support/fixtures.js";

const HOSTILE = `<img src=x onerror="window.hacked=1">'"&amp;`;

test("titles and names stay text on every page", async ({ reader, page, ann, publisher, server }) => {
  const content = `<p onclick="window.hacked=1">Text</p><script>window.hacked=1</script><a href="javascript:window.hacked=1">Link</a>`;
  await follow(ann, {
    Odd: publisher.feed("Odd", [{ title: "1 < 2 & <not a tag", content, url: "javascript:window.hacked=1" }]),
  });
  const { subscriptions } = await ann.api("GET /subscriptions");
  const folder = await ann.api("POST /folders", { name: HOSTILE });
  const { id } = subscriptions.find(({ title }) => title === "Odd");
  await ann.api(`PATCH /subscriptions/${id}`, { title: HOSTILE, folder_ids: [folder.id] });
  await ann.api("POST /tokens", { name: HOSTILE });

  await expect(reader.node(HOSTILE)).toHaveCount(2);
  await reader.row("1 < 2 & <not a tag").click();
  await expect(page.locator("article .source")).toHaveText(HOSTILE);
  await page.locator(".body").getByText("Text").click();
  await expect(page.locator("[href^='javascript:']")).toHaveCount(0);
  for (const name of ["feeds", "health", "account"]) {
    await page.goto(`${server.url}#/${name}`);
    await expect(page.locator(".sheet h1")).toHaveText(PAGES[name].title);
    await expect(page.locator(".items bdi").filter({ hasText: HOSTILE })).toHaveCount(1);
  }
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  expect(await page.evaluate(() => window.hacked)).toBeUndefined();
});

test("no referrer reaches a publisher", async ({ reader, page, context, ann, publisher }) => {
  await follow(ann, {
    Photos: publisher.feed("Photos", [{ title: "Photo", content: `<img src="${publisher.url}photo.png">` }]),
  });
  await reader.row("Photo").click();
  const opened = context.waitForEvent("page");
  await page.keyboard.press("v");
  await opened;
  const seen = () => publisher.requests.map(({ url }) => url);
  await expect.poll(seen).toEqual(expect.arrayContaining(["/photo.png", "/posts/Photo"]));
  expect(publisher.requests.filter(({ url, headers }) => url !== "/favicon.ico" && headers.referer)).toEqual(
    [],
  );
});

test("the page forbids inline script, and its assets are compressed and cached by hash", async ({
  server,
  request,
}) => {
  const page = await request.get(server.url);
  const { etag, "content-security-policy": policy } = page.headers();
  expect(policy).toContain("script-src 'self';");
  expect(policy).not.toContain("unsafe");
  expect((await request.get(server.url, { headers: { "If-None-Match": etag } })).status()).toBe(304);

  const [script] = (await page.text()).match(/assets\/\w+\/main\.js/);
  for (const [offer, coding] of [
    ["gzip, br", "br"],
    ["br;q=0, gzip", "gzip"],
    ["identity", undefined],
  ]) {
    const reply = await request.get(server.url + script, { headers: { "Accept-Encoding": offer } });
    expect(reply.headers()["content-encoding"]).toBe(coding);
    expect(reply.headers()["cache-control"]).toContain("immutable");
    expect(await reply.text()).toContain("startSession");
  }
  expect((await request.get(`${server.url}assets/000000000000/main.js`)).status()).toBe(404);
});

test("the first load is what the page names, and under 50 KB even with gzip", async ({
  reader,
  page,
  server,
}) => {
  const named = await page
    .locator("script, link[rel=modulepreload], link[rel=stylesheet]")
    .evaluateAll((all) => all.map(({ src, href }) => src || href));
  const loaded = await reader.page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  expect(loaded.filter((name) => /\.(js|css)$/.test(name)).sort()).toEqual(named.sort());
  let bytes = 0;
  for (const url of [server.url, ...named]) {
    bytes += Number(
      (await fetch(url, { method: "HEAD", headers: { "Accept-Encoding": "gzip" } })).headers.get(
        "Content-Length",
      ),
    );
  }
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(50_000);
});
