import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/chromium.js";

export default defineConfig({
  outputDir: "../../test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  // Generous, as nothing here is timed and the machine may be busy.
  timeout: 180_000,
  expect: { timeout: Number(process.env.PATIENCE_MS ?? 30_000) },
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    // Under a service worker, a page escapes page.route(). The offline tests allow one.
    serviceWorkers: "block",
    locale: "en-GB",
    actionTimeout: Number(process.env.PATIENCE_MS ?? 30_000),
    screenshot: "only-on-failure",
  },
});
