// A subscription's icon: its initial on a colour, until the site's own has loaded.
import { tree } from "../state/tree.js";
import { h } from "./dom.js";

const ASK_AGAIN_MS = 15_000;

/** @type {Map<number, Promise<boolean>>} */
const requests = new Map();
/** @type {Set<number>} */
const found = new Set();
// The server may have to ask a slow site, so icons get two of the browser's connections at most.
/** @type {Promise<unknown>[]} */
const lanes = [Promise.resolve(), Promise.resolve()];

/** @param {number} id */
const address = (id) => `api/v1/subscriptions/${id}/icon`;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting && target.isConnected) continue;
    observer.unobserve(target);
    const element = /** @type {HTMLElement} */ (target);
    const id = Number(element.dataset.id);
    if (!isIntersecting) continue;
    load(id).then((final) =>
      final ? paint(element, id) : setTimeout(() => observer.observe(element), ASK_AGAIN_MS),
    );
  }
});

/** @param {number} id @param {string} name */
export function feedIcon(id, name) {
  const initial = name.match(/[\p{L}\p{N}]/u)?.[0];
  const element = h("span", {
    class: "feed-icon",
    ariaHidden: "true",
    "data-id": id,
    "data-initial": initial,
  });
  element.style.setProperty("--hue", String((id * 137) % 360));
  if (!paint(element, id) && tree.subscriptions.get(id)?.last_success) observer.observe(element);
  return element;
}

/** Stops waiting for the icons of a row that is being thrown away. @param {Element} row */
export const releaseIcons = (row) =>
  row.querySelectorAll(".feed-icon").forEach((icon) => observer.unobserve(icon));

/** Resolves to whether the answer is final. @param {number} id */
function load(id) {
  let request = requests.get(id);
  if (!request) {
    request = (lanes.shift() ?? Promise.resolve()).then(() => ask(id)).catch(() => false);
    lanes.push(request);
    requests.set(id, request);
    request.then((final) => final || requests.delete(id));
  }
  return request;
}

/** The browser's cache passes the image on. An answer that it may not keep means "ask later". @param {number} id */
async function ask(id) {
  const response = await fetch(address(id), { priority: "low" });
  if ((await response.blob()).type.startsWith("image/")) found.add(id);
  return found.has(id) || !response.headers.get("Cache-Control")?.includes("no-store");
}

/** @param {HTMLElement} element @param {number} id */
function paint(element, id) {
  if (found.has(id)) element.replaceChildren(h("img", { src: address(id), alt: "" }));
  return found.has(id);
}
