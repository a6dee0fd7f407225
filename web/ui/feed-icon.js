// A subscription's icon: its initial on a colour, until the site's own has loaded.
import { tree } from "../state/tree.js";
import { h } from "./dom.js";

/** @type {Map<number, Promise<unknown>>} */
const requests = new Map();
/** @type {Set<number>} */
const found = new Set();
// The server may have to ask a slow site, so icons get two of the browser's connections at most.
const lanes = [Promise.resolve(), Promise.resolve()];

/** @param {number} id */
const address = (id) => `api/v1/subscriptions/${id}/icon`;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting && target.isConnected) continue;
    observer.unobserve(target);
    const element = /** @type {HTMLElement} */ (target);
    const id = Number(element.dataset.id);
    if (isIntersecting) load(id).then(() => paint(element, id));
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

/** @param {number} id */
function load(id) {
  const lane = requests.size % lanes.length;
  if (!requests.has(id)) {
    lanes[lane] = lanes[lane]
      .then(() => h("img", { src: address(id) }).decode())
      .then(() => void found.add(id))
      .catch(() => {});
    requests.set(id, lanes[lane]);
  }
  return /** @type {Promise<unknown>} */ (requests.get(id));
}

/** @param {HTMLElement} element @param {number} id */
function paint(element, id) {
  if (found.has(id)) element.replaceChildren(h("img", { src: address(id), alt: "" }));
  return found.has(id);
}
