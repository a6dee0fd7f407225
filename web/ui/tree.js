// The first pane. Its rows are one flat ARIA tree with one tab stop, and exist only near the screen.
import { on } from "../state/bus.js";
import { prefs, setPrefs } from "../state/prefs.js";
import { go, route } from "../state/route.js";
import { tree, unreadAt, unreadIn } from "../state/tree.js";
import { closest, part, setAttribute, setText } from "./dom.js";
import { number } from "./format.js";
import { lazy } from "./lazy.js";
import { rowsIn } from "./rows.js";
import { treeRow, treeRowLook } from "./tree-row.js";

const MARGIN_ROWS = 12;

export const treeElement = part("tree");
const scroller = part("tree-scroller");
const rows = rowsIn(treeElement, { key: (node) => node.key, look: treeRowLook, draw: treeRow });
/** @type {TreeNode[]} */
export let visibleNodes = [];
let onScreen = { from: 0, to: 40 };
/** The row last chosen: a subscription may have several. */
let chosenKey = "";
let shownPath = "";

/** @param {Element | null} row */
const nodeOf = (row) => visibleNodes.find(({ key }) => key === row?.getAttribute("data-key"));

/** @param {Event} event */
export const nodeAt = (event) => nodeOf(closest(event, "[role=treeitem]"));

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
    !prefs.hideRead || node === current || unreadAt(node) > 0 || node.children.some(wanted);
  /** @type {(nodes: TreeNode[]) => TreeNode[]} */
  const walk = (nodes) =>
    nodes.filter(wanted).flatMap((node) => [node, ...(collapsed.has(node.id) ? [] : walk(node.children))]);
  visibleNodes = walk(tree.roots);

  rows.resize(visibleNodes.length);
  treeElement.hidden = !visibleNodes.length;
  part("no-feeds").hidden = tree.nodes.length > 0;
  part("hide-read").ariaPressed = String(prefs.hideRead);
  renderRows();
}

/** @param {TreeNode | null} [focus] the row to have the focus, if not the one that has it */
function renderRows(focus) {
  const hadFocus = treeElement.contains(document.activeElement);
  const current = currentNode();
  const tabStop =
    [focus, hadFocus && nodeOf(document.activeElement), current, visibleNodes[0]].find(
      (node) => node && visibleNodes.includes(node),
    ) || undefined;
  const also = [tabStop, current].map((node) => (node ? visibleNodes.indexOf(node) : -1));
  rows.show(visibleNodes, { ...onScreen, also }, (element, node) => {
    const unread = unreadAt(node);
    const siblings = node.parent?.children ?? tree.roots;
    setText(/** @type {Element} */ (element.querySelector(".count")), unread ? number(unread) : "");
    setAttribute(
      element,
      "aria-expanded",
      node.kind === "folder" ? !prefs.collapsed.includes(node.id) : null,
    );
    setAttribute(element, "aria-selected", node === current);
    setAttribute(element, "aria-posinset", siblings.indexOf(node) + 1);
    setAttribute(element, "aria-setsize", siblings.length);
    setAttribute(element, "tabindex", node === tabStop ? 0 : -1);
  });
  if (focus || hadFocus) rows.get(tabStop)?.focus({ preventScroll: !focus });
  setText(part("total"), unreadIn() ? number(unreadIn()) : "");
}

function measure() {
  const row = /** @type {HTMLElement} */ (part("views").firstElementChild).offsetHeight;
  const top = scroller.scrollTop + scroller.offsetTop - treeElement.offsetTop;
  onScreen = {
    from: Math.floor(top / row) - MARGIN_ROWS,
    to: Math.ceil((top + scroller.clientHeight) / row) + MARGIN_ROWS,
  };
  renderRows();
}

/** @param {TreeNode} node */
async function showMenu(node) {
  const { nodeMenu } = await lazy(import("../lazy/menus.js"));
  nodeMenu(node, rows.get(node) ?? treeElement);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const node = nodeAt(event);
  if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
  const index = visibleNodes.indexOf(node);
  const expanded = rows.get(node)?.ariaExpanded;
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ArrowDown: () => renderRows(visibleNodes[index + 1]),
    ArrowUp: () => renderRows(visibleNodes[index - 1]),
    ArrowRight: () => (expanded === "false" ? toggle(node) : renderRows(node.children[0])),
    ArrowLeft: () => (expanded === "true" ? toggle(node) : renderRows(node.parent)),
    Home: () => renderRows(visibleNodes[0]),
    End: () => renderRows(visibleNodes.at(-1)),
    ".": () => showMenu(node),
  };
  if (!keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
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
  scroller.onscroll = measure;
  const observer = new ResizeObserver(measure);
  observer.observe(scroller);
  observer.observe(part("views"));
  on(["tree", "prefs"], render);
  on("counts", () => (prefs.hideRead ? render() : renderRows()));
  on("route", () => {
    if (shownPath === route.path) return;
    shownPath = route.path;
    render();
    rows.get(currentNode())?.scrollIntoView({ block: "nearest" });
  });
  render();
}
