// Dragging in the tree. A row's edges mean "next to it", and a folder's middle means "into it".
import { canPlace } from "../state/access.js";
import { isWithin, tree } from "../state/tree.js";
import { closest, part } from "./dom.js";
import { lazy } from "./lazy.js";
import { nodeAt, treeElement } from "./tree.js";

const pane = part("tree-pane");
/** @type {TreeNode | undefined} */
let dragged;

/** @param {DragEvent} event @param {TreeNode} node */
function destination(event, node) {
  const place = placeAt(event, node);
  return place && canPlace(node, place.parent) ? place : undefined;
}

/** @param {DragEvent} event @param {TreeNode} node */
function placeAt(event, node) {
  const target = nodeAt(event);
  const row = closest(event, "[role=treeitem]");
  if (!target || !row) return { row: part("feeds-heading"), where: "into", parent: null };
  if (isWithin(target, node)) return;
  const { top, height } = row.getBoundingClientRect();
  const down = (event.clientY - top) / height;
  if (target.kind === "folder" && (node.kind !== "folder" || Math.abs(down - 0.5) < 0.25)) {
    return { row, where: "into", parent: target };
  }
  const siblings = (target.parent?.children ?? tree.roots).filter(
    ({ kind, key }) => kind === node.kind && key !== node.key,
  );
  const after = down >= 0.5;
  const before = target.kind === node.kind ? siblings[siblings.indexOf(target) + Number(after)] : undefined;
  return { row, where: after ? "after" : "before", parent: target.parent, before };
}

const clearHint = () => pane.querySelector("[data-drop]")?.removeAttribute("data-drop");

treeElement.ondragstart = (event) => void (dragged = nodeAt(event));

/** @param {DragEvent} event */
function showHint(event) {
  clearHint();
  const place = dragged && destination(event, dragged);
  if (!place) return;
  event.preventDefault();
  place.row.dataset.drop = place.where;
}

pane.addEventListener("dragenter", showHint);
pane.addEventListener("dragover", showHint);

pane.ondragend = () => {
  dragged = undefined;
  clearHint();
};

pane.addEventListener("drop", async (event) => {
  const node = dragged;
  const place = node && destination(event, node);
  if (!place) return;
  event.preventDefault();
  clearHint();
  const { move } = await lazy(import("../lazy/edits.js"));
  await move(node, place.parent, place.before);
});
