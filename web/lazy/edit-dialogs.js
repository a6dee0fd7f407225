import { canEdit, canFile, canPlace } from "../state/access.js";
import { findNode, tree } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { createFolder, feedsName, move, moveSubscriptions, rename } from "./edits.js";
import { ask, checkbox, choice, field, input, select } from "./form.js";

/** "Tech › Rust" @type {(node: TreeNode) => string} */
export const folderPath = ({ parent, name }) => (parent ? `${folderPath(parent)} › ${name}` : name);

/** @param {TreeNode} node */
const folderChoice = (node) => `${folderPath(node)}${node.group ? " (shared)" : ""}`;

const folders = () => tree.nodes.filter(({ kind }) => kind === "folder");

/** Its value is a folder's id, or 0 for the top level. @param {number} chosen @param {TreeNode} [moved] what is to go there */
export function folderSelect(chosen, moved) {
  const options = [null, ...folders()].filter((node) => (moved ? canPlace(moved, node) : canEdit(node)));
  return select(
    options.map((node) => (node ? [node.id, folderChoice(node)] : [0, "No folder"])),
    chosen,
  );
}

/** @param {TreeNode} node */
export function askName(node) {
  const isFolder = node.kind === "folder";
  const name = input({ value: node.name, required: isFolder, dir: "auto" });
  const hint = isFolder ? undefined : "Leave it empty for the feed's own title.";
  ask("Rename", [field("Name", name, hint)], "Rename", () => rename(node, name.value.trim()));
  name.select();
}

/** @param {TreeNode | null} parent */
export function askNewFolder(parent) {
  const name = input({ dir: "auto" });
  ask("New folder", [field("Name", name)], "Create", () =>
    createFolder(name.value.trim(), parent?.id ?? null),
  );
}

/** @param {TreeNode} node */
export function askFolderParent(node) {
  const parent = folderSelect(node.parent?.id ?? 0, node);
  ask(`Move “${node.name}”`, [field("Into", parent)], "Move", () =>
    move(node, findNode("folder", Number(parent.value)) ?? null),
  );
}

/** @param {number[]} ids subscriptions */
export function askFolders(ids) {
  const boxes = folders()
    .filter((node) => ids.every((id) => canFile(id, node)))
    .map((node) => {
      const box = checkbox(ids.every((id) => tree.subscriptions.get(id)?.folder_ids.includes(node.id)));
      return { node, box };
    });
  const fresh = input({ required: false, dir: "auto" });
  const fields = [
    boxes.length > 0 &&
      h(
        "fieldset",
        {},
        h("legend", {}, "Folders"),
        ...boxes.map(({ node, box }) => choice(folderChoice(node), box)),
      ),
    ids.every((id) => canFile(id, null)) &&
      field("New folder", fresh, "A feed can be in several folders. In none, it is at the top level."),
  ];
  ask(`Move ${feedsName(ids)}`, fields, "Move", async () => {
    const chosen = boxes.filter(({ box }) => box.checked).map(({ node }) => node.id);
    // Nobody could put such a feed back without its address.
    if (!chosen.length && !ids.every((id) => canFile(id, null))) {
      throw new Error("A feed that comes through a group must stay in one of the group's folders.");
    }
    const current = ids.length === 1 ? (tree.subscriptions.get(ids[0])?.folder_ids ?? []) : [];
    const readOnly = current.filter((id) => !boxes.some(({ node }) => node.id === id));
    if (fresh.value.trim()) chosen.push((await createFolder(fresh.value.trim(), null)).id);
    await moveSubscriptions(ids, [...chosen, ...readOnly]);
  });
}
