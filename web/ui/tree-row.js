import { isSharedRoot } from "../state/access.js";
import { findSearch, tree } from "../state/tree.js";
import { h, icon } from "./dom.js";
import { feedIcon } from "./feed-icon.js";

/** Deeper rows are indented no further, to leave room for their names. */
const DEEPEST_INDENT = 8;

/** @param {TreeNode} node */
const isFailing = (node) => [...node.subscriptionIds].some((id) => tree.subscriptions.get(id)?.error);

/** @param {TreeNode} node */
const subscriptionOf = ({ kind, id }) => (kind === "subscription" ? tree.subscriptions.get(id) : undefined);

/** @param {TreeNode} node */
function faultOf(node) {
  if (node.kind === "search") return findSearch(node.id)?.problem;
  return isFailing(node) ? (subscriptionOf(node)?.error ?? "A feed in this folder is failing") : null;
}

/** @param {TreeNode} node */
const sharing = (node) => isSharedRoot(node) && `Shared in ${node.group?.name}`;

/** @param {TreeNode} node */
function symbol({ kind, id, name }) {
  if (kind === "folder") return h("span", { class: "twisty" }, icon("chevron"));
  return kind === "search" ? icon("search") : feedIcon(id, name);
}

/** Everything that a row is drawn from, so that it is redrawn when that changes. @param {TreeNode} node */
export const treeRowLook = (node) =>
  [node.name, node.depth, faultOf(node), sharing(node), !subscriptionOf(node)?.last_success].join();

/** @param {TreeNode} node */
export function treeRow(node) {
  const { kind, id, key, name, depth } = node;
  const [warning, shared] = [faultOf(node), sharing(node)];
  const element = h(
    "a",
    {
      href: `#/${kind}/${id}`,
      role: "treeitem",
      class: "tree-row",
      "aria-level": depth + 1,
      "data-key": key,
    },
    symbol(node),
    h("bdi", { class: "name" }, name),
    shared && h("span", { class: "shared", role: "img", ariaLabel: shared, title: shared }, icon("people")),
    warning &&
      h("span", { class: "failing", role: "img", ariaLabel: "failing", title: warning }, icon("alert")),
    h("span", { class: "count" }),
    h("span", { class: "more", title: "Menu" }, icon("more")),
  );
  element.style.setProperty("--depth", String(Math.min(depth, DEEPEST_INDENT)));
  return element;
}
