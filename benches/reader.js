// The web reader's benchmark: `node benches/reader.js --help`. docs/reader.md has the method.
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { opml, startPublisher } from "../tests/browser/support/publisher.js";
import { PASSWORD, Server } from "../tests/browser/support/server.js";
import { launch } from "./browser/devtools.js";

const DEFAULTS = {
  binary: "target/release/roarfeed",
  feeds: "1000",
  posts: "100",
  scroll: "5000",
  loads: "9",
};
const { values: options } = parseArgs({
  options: {
    help: { type: "boolean" },
    ...Object.fromEntries(
      Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]),
    ),
  },
});
if (options.help) {
  console.log("Options and their defaults:", DEFAULTS);
  process.exit();
}

/** For the browser to finish starting a tab, or the reader its offline copy. */
const SETTLE_MS = 700;
const PRESSES = 100;
const SLOW_LINK = { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 100_000 };

const publisher = await startPublisher();
const server = await Server.start({ binary: options.binary, args: ["--no-worker"] });
const browser = launch(join(server.directory, "profile"));
try {
  const cookie = await logIn(await seed());
  await measureLoads(cookie);
  await measureReading(cookie);
} finally {
  await browser.close();
  await server.stop();
  publisher.stop();
}

async function seed() {
  let state = 1;
  const random = (below) => (state = (state * 48271) % 2147483647) % below;
  const words = (length) =>
    Array.from({ length }, () => (1000 + random(random(50_000) + 1)).toString(36)).join(" ");
  const paragraphs = Array.from({ length: 2000 }, () => `<p>${words(120)}</p>`);
  const folders = {};
  for (let feed = 0; feed < options.feeds; feed++) {
    const posts = Array.from({ length: options.posts }, () => ({
      title: words(8),
      hoursAgo: random(120_000) / 100,
      content: Array.from({ length: 6 }, () => paragraphs[random(paragraphs.length)]).join(""),
    }));
    (folders[`Folder ${feed % 20}`] ??= {})[`Feed ${feed}`] = publisher.feed(`Feed ${feed}`, posts);
  }
  const user = await server.addUser("ann");
  await user.api("POST /opml", opml(folders));
  await server.cli(["refresh"]);
  console.log(`${options.feeds} subscriptions, ${(await user.api("GET /counts")).total} unread\n`);
  return user;
}

async function logIn({ name }) {
  const headers = { "Content-Type": "application/json", "X-Requested-With": "roarfeed" };
  const body = JSON.stringify({ name, password: PASSWORD });
  const response = await fetch(`${server.url}api/v1/session`, { method: "POST", headers, body });
  const [cookie, value] = response.headers.get("Set-Cookie").split(/[=;]/);
  return { name: cookie, value, url: server.url };
}

/** A tab that notes the frames that first show the list and the tree. */
function newTab(cookie) {
  return browser.newTab(cookie, () => {
    window.painted = () =>
      new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    const shown = (selector) =>
      new Promise((done) => {
        const observer = new MutationObserver(
          () => document.querySelector(selector) && (observer.disconnect(), done(window.painted())),
        );
        observer.observe(document, { childList: true, subtree: true });
      });
    window.shown = Promise.all([shown("#list li"), shown("[role=treeitem]")]);
  });
}

async function load(page) {
  await page.goto("about:blank");
  await pause(SETTLE_MS);
  await page.goto(server.url);
  const times = await page.evaluate(() => window.shown);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await pause(SETTLE_MS);
  return times;
}

async function measureLoads(cookie) {
  const [cold, warm] = [[], []];
  for (let run = 0; run < options.loads; run++) {
    const page = await newTab(cookie);
    cold.push(await load(page));
    if (!run) await measureSize(page);
    warm.push(await load(page));
    await page.close();
  }
  for (const [name, runs] of Object.entries({ "empty cache": cold, "repeat visit": warm })) {
    report(
      `List shown, ${name}`,
      runs.map(([list]) => list),
    );
    report(
      `Tree shown, ${name}`,
      runs.map(([, tree]) => tree),
    );
  }
}

async function measureSize(page) {
  const entries = await page.evaluate(() => performance.getEntries().map((entry) => entry.toJSON()));
  const files = entries.filter(
    ({ name, entryType }) => entryType === "navigation" || /\.(js|css)$/.test(name),
  );
  const sum = (sizes) => `${(sizes.reduce((a, b) => a + b) / 1000).toFixed(1)} KB`;
  const size = async (url, coding) =>
    Number(
      (await fetch(url, { method: "HEAD", headers: { "Accept-Encoding": coding } })).headers.get(
        "Content-Length",
      ),
    );
  const worker = await (await fetch(`${server.url}service-worker.js`)).text();
  const sets = {
    "First load": files.map(({ name }) => name),
    "All code, cached later for offline use": [
      server.url,
      ...worker.match(/assets\/\S+\.(js|css)/g).map((path) => server.url + path),
    ],
  };
  for (const [name, urls] of Object.entries(sets)) {
    const [brotli, gzip] = await Promise.all(
      ["br", "gzip"].map((coding) => Promise.all(urls.map((url) => size(url, coding)))),
    );
    console.log(`${name}: ${urls.length} files, ${sum(brotli)} with brotli, ${sum(gzip)} with gzip`);
  }
}

async function measureReading(cookie) {
  const page = await newTab(cookie);
  await load(page);
  const describe = async (when) => {
    await pressJ(page, when);
    await page.send("HeapProfiler.collectGarbage");
    const { usedSize } = await page.send("Runtime.getHeapUsage");
    const { nodes } = await page.send("Memory.getDOMCounters");
    console.log(`Memory ${when}: ${(usedSize / 1e6).toFixed(1)} MB of heap, ${nodes} DOM nodes`);
  };
  await describe("at the top");

  const frames = await page.evaluate(async (rows) => {
    const scroller = document.getElementById("list-scroller");
    const row = scroller.querySelector("li").offsetHeight;
    const times = [];
    while (scroller.scrollTop < rows * row) {
      const start = await new Promise(requestAnimationFrame);
      scroller.scrollTop += 3 * row;
      times.push(start);
    }
    return times.slice(1).map((time, n) => time - times[n]);
  }, Number(options.scroll));
  const tenth = Math.ceil(frames.length / 10);
  report("Frame interval, first tenth of the scroll", frames.slice(0, tenth));
  report("Frame interval, last tenth of the scroll", frames.slice(-tenth));
  await page.evaluate(() => document.querySelectorAll("#list a")[10].click());
  await describe(`after ${options.scroll} posts`);

  await page.send("Network.enable");
  await page.send("Network.emulateNetworkConditions", SLOW_LINK);
  await pressJ(page, "with 150 ms latency and 1.6 Mbit/s");
}

/** Times each press from its key event: until the post is laid out, and until its frame is painted. */
async function pressJ(page, when) {
  await page.evaluate(() => {
    const title = () => document.querySelector("article h1")?.textContent;
    let before = title();
    window.presses = [];
    window.onkeydown = async ({ timeStamp }) => {
      document.body.getBoundingClientRect();
      const [ready, changed] = [performance.now(), title() !== before];
      before = title();
      window.presses.push({
        changed,
        ready: ready - timeStamp,
        painted: (await window.painted()) - timeStamp,
      });
    };
  });
  for (let press = 0; press < PRESSES; press++) {
    await Promise.all([
      page.send("Input.dispatchKeyEvent", { type: "keyDown", key: "j", code: "KeyJ" }),
      pause(100),
    ]);
  }
  const presses = await page.evaluate(() => window.presses);
  console.log(
    `j ${when}: ${presses.filter(({ changed }) => changed).length} of ${PRESSES} posts were in the next frame`,
  );
  report(
    "  key to post laid out",
    presses.map(({ ready }) => ready),
  );
  report(
    "  key to frame painted",
    presses.map(({ painted }) => painted),
  );
}

function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (part) => sorted[Math.floor(part * sorted.length)].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms`);
}
