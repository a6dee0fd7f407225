// What pages are built from.
import { stylesheet } from "../lazy/stylesheet.js";
import { coalesce } from "../state/bus.js";
import { button, h } from "../ui/dom.js";
import { count, DAY_MS } from "../ui/format.js";
import { toast } from "../ui/toast.js";

await stylesheet(import.meta.resolve("./pages.css"));

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
];
const ROWS_AT_ONCE = 200;

/** "3 days ago" or "in 2 hours". @param {string} time */
export function when(time) {
  const ahead = Date.parse(time) - Date.now();
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  return unit ? relative.format(Math.trunc(ahead / unit[1]), unit[0]) : "just now";
}

/** @param {Child[]} content */
export const hint = (...content) => h("p", { class: "hint" }, ...content);

/** @param {string} title @param {Child[]} content */
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), ...content);

/** A row of a list: a name over its details, and what can be done with it. @param {Child} name @param {Child[]} details @param {Child[]} controls */
export const item = (name, details, ...controls) =>
  h(
    "li",
    {},
    h(
      "div",
      { class: "about" },
      h("bdi", {}, name),
      ...details.map((detail) => (typeof detail === "string" ? detail && hint(detail) : detail)),
    ),
    ...controls,
  );

/** A long list comes a part at a time. @template T @param {T[]} entries @param {(entry: T) => HTMLElement} draw */
export function items(entries, draw) {
  const list = h("ul", { class: "items", hidden: !entries.length });
  const more = button("", showMore);
  function showMore() {
    list.append(...entries.slice(list.children.length, list.children.length + ROWS_AT_ONCE).map(draw));
    const left = entries.length - list.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show more (${count(left, "row")} left)` });
  }
  showMore();
  return h("div", {}, list, more);
}

/** A value to take elsewhere. @param {string} label @param {string} value */
export function copyable(label, value) {
  const box = h("input", { value, readOnly: true, ariaLabel: label, onfocus: () => box.select() });
  const copy = () => navigator.clipboard.writeText(value).then(() => toast("Copied."));
  // Plain HTTP has no clipboard.
  return h("div", { class: "inline" }, box, isSecureContext && button("Copy", copy));
}

/** Redraws, and gives the focus back to the control with the same label. @param {HTMLElement} area @param {() => void} redraw */
export function keepingFocus(area, redraw) {
  /** @param {Element | null} control */
  const label = (control) => control?.ariaLabel ?? control?.textContent;
  const focused = area.contains(document.activeElement) && label(document.activeElement);
  redraw();
  const controls = /** @type {NodeListOf<HTMLElement>} */ (area.querySelectorAll("a, button, input"));
  if (focused) [...controls].find((control) => label(control) === focused)?.focus({ preventScroll: true });
}

/** A button among many of its kind, which a screen reader tells apart. @param {string} label @param {string} subject @param {() => unknown} run */
export const rowButton = (label, subject, run, style = "") =>
  Object.assign(button(label, run, style), { ariaLabel: `${label}: ${subject}` });

/**
 * A list from the server. Its rows' actions call `reload`.
 * @template T
 * @param {() => Promise<T[]>} load
 * @param {(entry: T) => HTMLElement} draw
 */
export async function serverList(load, draw) {
  const element = h("div");
  // One at a time, so that a slow reply cannot replace a later one.
  const reload = coalesce(async () => {
    const entries = await load();
    keepingFocus(element, () => element.replaceChildren(items(entries, draw)));
  });
  await reload();
  return { element, reload };
}
