// Changes to the tree. Each shows at once on a copy, which the server's tree then replaces.
import { leavesGroup } from "../state/access.js";
import { api } from "../state/api.js";
import { change, undoableChange } from "../state/changes.js";
import { catchUp } from "../state/live.js";

import { go, route } from "../state/route.js";
import { findNode, isWithin, setTree, tree } from "../state/tree.js";
import { count } from "../ui/format.js";
import { offerUndo } from "../ui/toast.js";

/** One feed by its title, or several by their number. @param {number[]} ids */
export const feedsName = (ids) =>
  ids.length === 1 ? `“${tree.subscriptions.get(ids[0])?.title}”` : count(ids.length, "feed");

/** @param {TreeNode} node @param {string} name empty gives a feed its own title back */
export function rename({ kind, id }, name) {
  if (kind === "folder") {
    return edit(
      (data) => Object.assign(folderOf(data, id), { name }),
      () => api("PATCH /folders/{id}", { id, body: { name } }),
    );
  }
  return edit(
    (data) =>
      data.subscriptions.forEach(
        (subscription) => subscription.id === id && (subscription.title = name || subscription.title),
      ),
    () => api("PATCH /subscriptions/{id}", { id, body: { title: name || null } }),
  );
}

/** @param {TreeNode} node @param {TreeNode | null} parent @param {TreeNode} [before] a node of the same kind; none is last */
export function move(node, parent, before) {
  const { id } = node;
  const [from, to, before_id] = [node.parent?.id ?? null, parent?.id ?? null, before?.id ?? null];
  if (node.kind === "search") {
    return edit(
      (data) => {
        const [search, next] = [id, before_id].map((id) => data.searches.find((each) => each.id === id));
        if (search) data.searches = insert(data.searches, Object.assign(search, { parent_id: to }), next);
      },
      () => api("PATCH /searches/{id}", { id, body: { parent_id: to, before_id } }),
    );
  }
  if (node.kind === "folder") {
    return edit(
      (data) => {
        const folder = Object.assign(folderOf(data, id), { parent_id: to });
        data.folders = insert(data.folders, folder, before && folderOf(data, before.id));
      },
      () => api("PATCH /folders/{id}", { id, body: { parent_id: to, before_id } }),
    );
  }
  const others =
    tree.subscriptions.get(id)?.folder_ids.filter((folder) => folder !== from && folder !== to) ?? [];
  // Moving a feed to one's own top level must not take it from a group.
  const folder_ids =
    to === null ? others.filter((folder) => findNode("folder", folder)?.group) : [...others, to];
  // Dropped on its own row in another folder, it keeps that place.
  const ordered = before_id !== id && (to !== null || from === null || !folder_ids.length);
  return edit(
    (data) => {
      place(data, [id], folder_ids);
      const folder = folderOf(data, to);
      if (ordered) folder.subscription_ids = insert(folder.subscription_ids, id, before?.id);
    },
    async () => {
      if (from !== to) await api("PATCH /subscriptions/{id}", { id, body: { folder_ids } });
      if (ordered) await api("PUT /subscriptions/{id}/position", { id, body: { folder_id: to, before_id } });
    },
  );
}

/** @param {number[]} ids @param {number[]} folder_ids */
export const moveSubscriptions = (ids, folder_ids) =>
  edit(
    (data) => place(data, ids, folder_ids),
    () => api("POST /subscriptions/move", { body: { ids, folder_ids } }),
  );

/** @param {number[]} ids */
export function unsubscribe(ids) {
  const gone = new Set(ids);
  const isOwn = !ids.some(leavesGroup);
  return remove(
    isOwn
      ? `Unsubscribed from ${feedsName(ids)}.`
      : `Removed ${feedsName(ids)}, also for the group's other members.`,
    (data) => (data.subscriptions = data.subscriptions.filter(({ id }) => !gone.has(id))),
    () => api("POST /subscriptions/unsubscribe", { body: { ids } }),
  );
}

/** @param {TreeNode} node @param {boolean} withFeeds */
export function deleteFolder(node, withFeeds) {
  const { id } = node;
  /** @param {TreeData} data */
  const alter = (data) => {
    const { parent_id, subscription_ids } = folderOf(data, id);
    data.folders = data.folders.filter((folder) => folder.id !== id);
    if (withFeeds) {
      const elsewhere = new Set(
        tree.nodes
          .filter((other) => other.kind === "subscription" && !isWithin(other, node))
          .map(({ id }) => id),
      );
      data.subscriptions = data.subscriptions.filter(({ id }) => elsewhere.has(id));
      return;
    }
    for (const folder of data.folders) if (folder.parent_id === id) folder.parent_id = parent_id;
    const parent = folderOf(data, parent_id);
    parent.subscription_ids = [...new Set([...parent.subscription_ids, ...subscription_ids])];
  };
  const request = () => api("DELETE /folders/{id}", { id, query: { unsubscribe: withFeeds } });
  return remove(`Deleted the folder “${node.name}”.`, alter, request);
}

/** @param {string} name @param {number | null} parent_id */
export async function createFolder(name, parent_id) {
  const folder = await api("POST /folders", { body: { name, parent_id } });
  await catchUp();
  return folder;
}

/** @typedef {(data: TreeData) => unknown} Alteration */

/** @param {string} message @param {Alteration} alter @param {() => Promise<{undo: number}>} request */
export function remove(message, alter, request) {
  const done = undoableChange(() => show(alter), request);
  if (["folder", "subscription"].includes(route.name) && !findNode(route.name, route.id))
    go("#/", { replace: true });
  return offerUndo(done.then(({ undo }) => ({ message, undo })));
}

/** @param {Alteration} alter @param {() => Promise<unknown>} request */
export const edit = (alter, request) => change(() => show(alter), request);

/** @param {Alteration} alter */
function show(alter) {
  const before = tree.data;
  const data = structuredClone(before);
  alter(data);
  setTree(data);
  return () => setTree(before);
}

/** A folder, or for null the top level. @type {{(data: TreeData, id: number): TreeData["folders"][number], (data: TreeData, id: number | null): {subscription_ids: number[]}}} */
const folderOf = (data, id) => /** @type {any} */ (data.folders.find((folder) => folder.id === id) ?? data);

/** Puts subscriptions in exactly these folders. @param {TreeData} data @param {number[]} ids @param {number[]} folderIds */
function place(data, ids, folderIds) {
  const moved = new Set(ids);
  const targets = folderIds.length ? folderIds.map((id) => folderOf(data, id)) : [data];
  for (const folder of [data, ...data.folders]) {
    const old = folder.subscription_ids;
    const wanted = targets.some((target) => target === folder);
    folder.subscription_ids = wanted ? [...new Set([...old, ...ids])] : old.filter((id) => !moved.has(id));
  }
  for (const subscription of data.subscriptions)
    if (moved.has(subscription.id)) subscription.folder_ids = folderIds;
}

/** @template T @param {T[]} items @param {T} item @param {T | undefined} before */
function insert(items, item, before) {
  const others = items.filter((other) => other !== item);
  return others.toSpliced(before ? others.indexOf(before) : others.length, 0, item);
}
