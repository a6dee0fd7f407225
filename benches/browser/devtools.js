// Drives Chromium over its DevTools pipe. Playwright records every request and its stack, which on
// two cores costs about as much as the page being timed.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { launchOptions } from "../../tests/browser/support/chromium.js";

const QUIET = [
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-extensions",
];

export function launch(profile) {
  const args = [
    "--headless",
    "--disable-gpu",
    "--remote-debugging-pipe",
    `--user-data-dir=${profile}`,
    ...QUIET,
    ...launchOptions.args,
  ];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  const browser = spawn(launchOptions.executablePath, args, {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const messages = new EventEmitter();
  let [unread, sent] = ["", 0];
  browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const parts = (unread + text).split("\0");
    unread = parts.pop();
    for (const message of parts.map((part) => JSON.parse(part)))
      messages.emit(message.id ?? message.method, message);
  });

  async function command(method, params, sessionId) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++sent, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(messages, sent);
    if (error || result.exceptionDetails) throw new Error(`${method}: ${JSON.stringify(error ?? result)}`);
    return result;
  }

  /** A tab with empty caches. `prepare` runs in each of its documents. */
  async function newTab(cookie, prepare) {
    const { browserContextId } = await command("Target.createBrowserContext");
    await command("Storage.setCookies", { browserContextId, cookies: [cookie] });
    const { targetId } = await command("Target.createTarget", { browserContextId, url: "about:blank" });
    const { sessionId } = await command("Target.attachToTarget", { targetId, flatten: true });
    const send = (method, params) => command(method, params, sessionId);
    await send("Page.enable");
    await send("Emulation.setDeviceMetricsOverride", {
      width: 1440,
      height: 900,
      deviceScaleFactor: 1,
      mobile: false,
    });
    await send("Page.addScriptToEvaluateOnNewDocument", { source: `(${prepare})()` });
    return {
      send,
      goto: (url) => Promise.all([once(messages, "Page.loadEventFired"), send("Page.navigate", { url })]),
      async evaluate(job, argument) {
        const expression = `(${job})(${JSON.stringify(argument)})`;
        return (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }))
          .result.value;
      },
      close: () => command("Target.disposeBrowserContext", { browserContextId }),
    };
  }
  return { newTab, close: () => Promise.all([once(browser, "exit"), command("Browser.close")]) };
}
