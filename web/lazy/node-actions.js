// What the menu of a row in the tree offers: only what the user's role allows.
import { canEdit, canMove, canUnsubscribe, isSharedRoot, leavesGroup } from "../state/access.js";
import { go } from "../state/route.js";
import { tree } from "../state/tree.js";
import { webAddress } from "../ui/dom.js";
import { askFolderParent, askFolders, askName, askNewFolder } from "./edit-dialogs.js";
import { deleteFolder, move, unsubscribe } from "./edits.js";
import { alwaysAction } from "./full-text.js";
import { askShare, canShare } from "./groups.js";
import { searchActions } from "./searches.js";

/** @typedef {(Action | false | undefined)[][]} Groups */

/** @param {TreeNode} node @returns {Groups} */
export function nodeActions(node) {
  if (node.kind === "search") return searchActions(node.id, placing(node));
  return node.kind === "folder" ? folderActions(node) : subscriptionActions(node);
}

/** @param {TreeNode} node */
function placing(node) {
  if (!canMove(node)) return [];
  const siblings = (node.parent?.children ?? tree.roots).filter(({ kind }) => kind === node.kind);
  const at = siblings.findIndex(({ key }) => key === node.key);
  return [
    {
      label: "Move to…",
      run: () => (node.kind === "subscription" ? askFolders([node.id]) : askFolderParent(node)),
    },
    at > 0 && { label: "Move up", run: () => move(node, node.parent, siblings[at - 1]) },
    at < siblings.length - 1 && { label: "Move down", run: () => move(node, node.parent, siblings[at + 2]) },
  ];
}

/** @param {TreeNode} node @returns {Groups} */
function folderActions(node) {
  const { group, subscriptionIds } = node;
  const deletions = [
    { label: "Delete folder, keep its feeds", run: () => deleteFolder(node, false) },
    subscriptionIds.size > 0 && {
      label: group ? "Delete folder and feeds for the whole group" : "Delete folder and unsubscribe",
      run: () => deleteFolder(node, true),
    },
  ];
  return [
    [
      canEdit(node) && { label: "Rename…", run: () => askName(node) },
      ...placing(node),
      canEdit(node) && { label: "New folder inside…", run: () => askNewFolder(node) },
    ],
    [
      canShare(node) && { label: "Share…", run: () => askShare(node) },
      group && { label: "The group's members", run: () => go(`#/groups/${group.id}`) },
    ],
    canEdit(node) && !isSharedRoot(node) ? deletions : [],
  ];
}

/** @param {TreeNode} node @returns {Groups} */
function subscriptionActions(node) {
  const { id } = node;
  const site = webAddress(tree.subscriptions.get(id)?.site_url);
  const leave = {
    label: leavesGroup(id) ? "Remove for the whole group" : "Unsubscribe",
    run: () => unsubscribe([id]),
  };
  return [
    [
      { label: "Rename…", run: () => askName(node) },
      ...placing(node),
      !!site && { label: "Open the site", run: () => open(site, "_blank", "noreferrer") },
      alwaysAction(id),
    ],
    [canUnsubscribe(id) && leave],
  ];
}
