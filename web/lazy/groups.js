// Sharing a folder, and recommending its posts.
import { groupsWith, holdsGroup } from "../state/access.js";
import { api } from "../state/api.js";
import { catchUp } from "../state/live.js";
import { go } from "../state/route.js";
import { user } from "../state/session.js";
import { showList, timeline } from "../state/timeline.js";
import { findGroup, tree } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { folderPath } from "./edit-dialogs.js";
import { ask, field, input, select } from "./form.js";

const NOTE_LENGTH = 500;

/** @param {TreeNode} node */
export const canShare = (node) => node.kind === "folder" && !node.group && !holdsGroup(node);

/** @param {Group["visibility"]} [chosen] */
export const visibilitySelect = (chosen) =>
  select(
    [
      ["private", "Only those invited"],
      ["listed", "Anybody on this server"],
    ],
    chosen,
  );

/** @param {HTMLSelectElement} control */
export const visibilityOf = (control) => /** @type {Group["visibility"]} */ (control.value);

/** @param {TreeNode} [node] none lets the user choose */
export function askShare(node) {
  const folders = tree.nodes.filter(canShare);
  if (!folders.length) return toast("Make a folder first, with the feeds to share.");
  const folder = select(
    folders.map((each) => [each.id, folderPath(each)]),
    node?.id,
  );
  const name = input({ value: node?.name ?? "", dir: "auto" });
  const visibility = visibilitySelect();
  const fields = [
    field("Group name", name),
    field("Folder", folder, "Members get its feeds and subfolders, but not the feeds' addresses."),
    field("Who can join", visibility),
  ];
  ask("Share a folder", fields, "Share", async () => {
    const body = {
      name: name.value.trim(),
      folder_id: Number(folder.value),
      visibility: visibilityOf(visibility),
    };
    const { id } = await api("POST /groups", { body });
    await catchUp();
    go(`#/groups/${id}`);
  });
}

/** @param {Post | undefined} post */
export function askRecommend(post) {
  if (!post) return;
  const groups = groupsWith(post.subscription_id);
  if (!groups.length) return toast("Only a post from a group's folder can be recommended.");
  const group = select(groups.map(({ id, name }) => [id, name]));
  const note = h("textarea", { rows: 3, maxLength: NOTE_LENGTH, dir: "auto" });
  const fields = [
    groups.length > 1 && field("Group", group),
    field("Note", note, "Optional, in plain text."),
  ];
  ask(groups.length > 1 ? "Recommend" : `Recommend to ${groups[0].name}`, fields, "Recommend", async () => {
    const id = Number(group.value);
    await api("POST /groups/{id}/recommendations", { id, body: { post_id: post.id, note: note.value } });
    toast(`Recommended to ${findGroup(id)?.name}.`);
  });
}

/** Within a group's recommendations: those of this post that the user may withdraw. @param {Post} post @returns {Action[]} */
export function withdrawals({ recommendations = [] }) {
  const group = findGroup(timeline.query.group);
  if (!group) return [];
  return recommendations
    .filter(({ by }) => by === user.name || group.role === "owner")
    .map(({ id, by }) => ({
      label: `Withdraw ${by === user.name ? "your" : `${by}'s`} recommendation`,
      async run() {
        await api("DELETE /groups/{id}/recommendations/{recommendation}", { id: group.id, inner: id });
        if (timeline.query.group === group.id) showList(timeline.query);
        toast("Withdrawn.");
      },
    }));
}
