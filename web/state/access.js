// What a group's roles allow, so that the reader offers nothing that the server would refuse.
import { isWithin, tree } from "./tree.js";

/** Whether the user may change what a folder holds. @param {TreeNode | null} folder null is the top level */
export const canEdit = (folder) => folder?.group?.role !== "reader";

/** A group's own folder, as opposed to one below it. @param {TreeNode} node */
export const isSharedRoot = ({ group, parent }) => !!group && !parent?.group;

/** Where a saved search sits is the user's own affair. @param {TreeNode} node */
export const canMove = (node) => node.kind === "search" || canEdit(node.parent);

/** The groups whose folders hold a subscription. @param {number} id */
export const groupsWith = (id) =>
  tree.nodes.flatMap((node) =>
    node.group && isSharedRoot(node) && node.subscriptionIds.has(id) ? node.group : [],
  );

/** A feed whose address the user never gave stays within its groups. @param {number} id a subscription @param {TreeNode | null} folder */
export const canFile = (id, folder) =>
  canEdit(folder) &&
  (!!tree.subscriptions.get(id)?.url || groupsWith(id).some((group) => group === folder?.group));

/** @param {number} id a subscription */
export const canUnsubscribe = (id) =>
  !!tree.subscriptions.get(id)?.url || groupsWith(id).some(({ role }) => role !== "reader");

/** Unsubscribing takes a feed that is in none of the user's own folders from the groups that they edit. @param {number} id */
export const leavesGroup = (id) =>
  groupsWith(id).some(({ role }) => role !== "reader") &&
  tree.nodes.every((node) => node.kind !== "subscription" || node.id !== id || node.parent?.group);

/** @param {TreeNode} folder */
export const holdsGroup = (folder) => tree.nodes.some((node) => isSharedRoot(node) && isWithin(node, folder));

/** @param {TreeNode} node @param {TreeNode | null} parent */
export function canPlace(node, parent) {
  if (node.kind === "search") return true;
  if (!canMove(node) || !canEdit(parent) || isWithin(parent, node)) return false;
  if (node.kind === "subscription") return canFile(node.id, parent);
  if (parent?.group === node.parent?.group) return true;
  return !holdsGroup(node) && [...node.subscriptionIds].every((id) => tree.subscriptions.get(id)?.url);
}
