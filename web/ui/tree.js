// The first pane. Its rows are one flat ARIA tree, with one tab stop.
import { on } from "../state/bus.js";
import { prefs, setPrefs } from "../state/prefs.js";
import { go, route } from "../state/route.js";
import { tree, unreadIn } from "../state/tree.js";
import { arrange, closest, h, icon, part, setAttribute, setText } from "./dom.js";
import { feedIcon, releaseIcons } from "./feed-icon.js";
import { number } from "./format.js";
import { lazy } from "./lazy.js";

/** @typedef {{element: HTMLAnchorElement, badge: HTMLElement, look: string, node: TreeNode, unread?: number}} Row */

export const treeElement = part("tree");
/** @type {Map<string | undefined, Row>} */
const rows = new Map();
/** @type {TreeNode[]} */
export let visibleNodes = [];
/** The row last chosen: a subscription may have several. */
let chosenKey = "";
let shownPath = "";

/** @param {Event} event */
export const nodeAt = (event) => rows.get(closest(event, "[role=treeitem]")?.dataset.key)?.node;

/** @param {TreeNode} node */
const isCurrent = ({ kind, id }) => route.name === kind && route.id === id;

export function currentNode() {
  const places = tree.nodes.filter(isCurrent);
  return places.find(({ key }) => key === chosenKey) ?? places[0];
}

/** @param {TreeNode} node */
export function choose(node) {
  chosenKey = node.key;
  go(`#/${node.kind}/${node.id}`);
}

/** @param {TreeNode} folder */
export function toggle({ id }) {
  const others = prefs.collapsed.filter((other) => other !== id);
  setPrefs({ collapsed: others.length < prefs.collapsed.length ? others : [...others, id] });
}

function render() {
  const current = currentNode();
  const collapsed = new Set(prefs.collapsed);
  /** @type {(node: TreeNode) => boolean} */
  const wanted = (node) =>
    !prefs.hideRead || node === current || unreadIn(node.subscriptionIds) > 0 || node.children.some(wanted);
  /** @type {(nodes: TreeNode[]) => TreeNode[]} */
  const walk = (nodes) =>
    nodes.filter(wanted).flatMap((node) => [node, ...(collapsed.has(node.id) ? [] : walk(node.children))]);
  visibleNodes = walk(tree.nodes.filter(({ parent }) => !parent));

  const focused = visibleNodes.find(({ key }) => rows.get(key)?.element === document.activeElement);
  const tabStop = focused ?? (visibleNodes.includes(current) ? current : visibleNodes[0]);
  const elements = visibleNodes.map((node) => {
    const { element } = rowFor(node);
    setAttribute(element, "aria-expanded", node.kind === "folder" ? !collapsed.has(node.id) : null);
    setAttribute(element, "aria-selected", node === current);
    setAttribute(element, "tabindex", node === tabStop ? 0 : -1);
    return element;
  });
  const hadFocus = treeElement.contains(document.activeElement);
  arrange(treeElement, elements);
  treeElement.hidden = !elements.length;
  if (hadFocus) rows.get(tabStop?.key)?.element.focus({ preventScroll: true });
  part("no-feeds").hidden = tree.nodes.length > 0;
  part("hide-read").ariaPressed = String(prefs.hideRead);
  for (const link of part("views").querySelectorAll("a")) {
    setAttribute(link, "aria-current", link.hash === `#/${route.name || "all"}` ? "page" : null);
  }
  renderCounts();
}

function renderCounts() {
  for (const { key, subscriptionIds } of visibleNodes) {
    const row = /** @type {Row} */ (rows.get(key));
    const unread = unreadIn(subscriptionIds);
    if (row.unread !== unread) row.badge.textContent = unread ? number(unread) : "";
    row.unread = unread;
  }
  setText(part("total"), unreadIn() ? number(unreadIn()) : "");
}

/** @param {TreeNode} node */
function rowFor(node) {
  const { kind, id, key, name, depth } = node;
  const subscription = kind === "subscription" ? tree.subscriptions.get(id) : undefined;
  const failing = [...node.subscriptionIds].some((id) => tree.subscriptions.get(id)?.error);
  const look = [name, depth, failing, !subscription?.last_success].join();
  let row = rows.get(key);
  if (row?.look !== look) {
    if (row) releaseIcons(row.element);
    const badge = h("span", { class: "count" });
    const warning = subscription?.error ?? "A feed in this folder is failing";
    const element = h(
      "a",
      {
        href: `#/${kind}/${id}`,
        role: "treeitem",
        class: "tree-row",
        "aria-level": depth + 1,
        "data-key": key,
      },
      subscription ? feedIcon(id, name) : h("span", { class: "twisty" }, icon("chevron")),
      h("bdi", { class: "name" }, name),
      failing &&
        h("span", { class: "failing", role: "img", ariaLabel: "failing", title: warning }, icon("alert")),
      badge,
      h("span", { class: "more", title: "Menu" }, icon("more")),
    );
    element.style.setProperty("--depth", String(Math.min(depth, 8)));
    row = { element, badge, look, node };
    rows.set(key, row);
  }
  row.node = node;
  return row;
}

/** @param {TreeNode} node */
async function showMenu(node) {
  const { nodeMenu } = await lazy(import("../lazy/menus.js"));
  nodeMenu(node, rows.get(node.key)?.element ?? treeElement);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const node = nodeAt(event);
  if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
  const index = visibleNodes.indexOf(node);
  const expanded = rows.get(node.key)?.element.ariaExpanded;
  /** @param {TreeNode | null | undefined} target */
  const focus = (target) => rows.get(target?.key)?.element.focus();
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ArrowDown: () => focus(visibleNodes[index + 1]),
    ArrowUp: () => focus(visibleNodes[index - 1]),
    ArrowRight: () => (expanded === "false" ? toggle(node) : focus(node.children[0])),
    ArrowLeft: () => (expanded === "true" ? toggle(node) : focus(node.parent)),
    Home: () => focus(visibleNodes[0]),
    End: () => focus(visibleNodes.at(-1)),
    ".": () => showMenu(node),
  };
  if (!keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
  render();
}

/** @param {MouseEvent} event */
function onClick(event) {
  const node = nodeAt(event);
  if (!node || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (event.type === "contextmenu" || closest(event, ".more")) showMenu(node);
  else if (closest(event, ".twisty")) toggle(node);
  else choose(node);
}

export function startTreePane() {
  treeElement.onkeydown = onKey;
  treeElement.onclick = treeElement.oncontextmenu = onClick;
  on(["tree", "prefs"], render);
  on("counts", () => (prefs.hideRead ? render() : renderCounts()));
  on("route", () => {
    if (shownPath === route.path) return;
    shownPath = route.path;
    render();
    rows.get(currentNode()?.key)?.element.scrollIntoView({ block: "nearest" });
  });
  render();
}
