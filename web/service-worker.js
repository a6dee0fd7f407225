// Keeps one release of the app for use offline. It never sees the API, so it holds nobody's data.
// The server fills in the two placeholders, so every release is a new worker.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PREFIX = `roarfeed ${scope} `;
const RELEASE = "{{release}}";
const CACHE = PREFIX + RELEASE;
const FILES = "{{files}}".split(" ");
const PATIENCE_MS = 2000;

worker.addEventListener("install", (event) => {
  // Where the browser can, it answers these without waking this script.
  /** @type {{addRoutes?: (routes: object[]) => Promise<void>}} */ (event).addRoutes?.([
    { condition: { urlPattern: `${scope}api/*` }, source: "network" },
    { condition: { urlPattern: `${scope}assets/*` }, source: { cacheName: CACHE } },
  ]);
  const stored = caches.open(CACHE).then((cache) => cache.addAll(["./", ...FILES]));
  event.waitUntil(stored.then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => event.waitUntil(replaceOlderReleases()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.url.split(/[?#]/)[0] === scope) event.respondWith(page(request));
  else if (request.url.startsWith(`${scope}assets/`)) event.respondWith(asset(request));
});

async function replaceOlderReleases() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
  for (const tab of await worker.clients.matchAll()) tab.postMessage(RELEASE);
}

/** The server comes first, so that a new release or a proxy's login shows at once. @param {Request} request */
async function page(request) {
  const fresh = fetch(request);
  /** @type {Promise<undefined>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh, late]).catch(() => undefined);
  if (response && response.status < 500) return response;
  return (await caches.match(scope, { cacheName: CACHE, ignoreVary: true })) ?? fresh;
}

/** @param {Request} request */
async function asset(request) {
  return (await caches.match(request, { cacheName: CACHE, ignoreVary: true })) ?? fetch(request);
}
