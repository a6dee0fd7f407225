// The user's folders, subscriptions and unread counts.
import { api, ignoreUnreachable } from "./api.js";
import { coalesce, emit, on } from "./bus.js";
import { keep, read } from "./database.js";
import { waiting } from "./outbox.js";

/** @type {TreeData} */
const EMPTY = { folders: [], subscription_ids: [], subscriptions: [], searches: [], labels: [], groups: [] };

export const tree = {
  loaded: false,
  data: EMPTY,
  /** @type {Map<number, Subscription>} */
  subscriptions: new Map(),
  /** @type {TreeNode[]} in display order */
  nodes: [],
  /** @type {TreeNode[]} */
  roots: [],
  /** @type {Record<number, number>} by subscription; folders add them up, so that they never disagree */
  unread: {},
  /** @type {Record<number, number>} by saved search, which only the server can count */
  unreadFound: {},
};

const first = Promise.withResolvers();
/** Resolves when the tree is known, from the server or from the offline copy. */
export const ready = first.promise;

/** Changes shown but not yet confirmed. A reply that one of them overlaps is out of date. */
export const changes = { open: 0, ended: 0 };
/** @param {number} since */
export const changedSince = (since) => changes.open > 0 || changes.ended > since;

/** @param {Iterable<number>} subscriptionIds */
export function unreadIn(subscriptionIds = tree.subscriptions.keys()) {
  let sum = 0;
  for (const id of subscriptionIds) sum += tree.unread[id] ?? 0;
  return sum;
}

/** @param {TreeNode} node */
export const unreadAt = ({ kind, id, subscriptionIds }) =>
  kind === "search" ? (tree.unreadFound[id] ?? 0) : unreadIn(subscriptionIds);

/** @param {number} id */
export const findSearch = (id) => tree.data.searches.find((search) => search.id === id);
/** @param {number} id */
export const findLabel = (id) => tree.data.labels.find((label) => label.id === id);
/** @param {number} [id] */
export const findGroup = (id) => tree.data.groups.find((group) => group.id === id);

/** @type {(kind: string, id?: number) => TreeNode | undefined} */
export const findNode = (kind, id) => tree.nodes.find((node) => node.kind === kind && node.id === id);

/** @type {(inner: TreeNode | null, outer: TreeNode) => boolean} */
export const isWithin = (inner, outer) =>
  !!inner && (inner.key === outer.key || isWithin(inner.parent, outer));

export const loadTree = coalesce(async () => {
  const since = performance.now();
  const replies = await Promise.all([
    api("GET /folders"),
    api("GET /subscriptions"),
    api("GET /searches"),
    api("GET /labels"),
    api("GET /groups"),
  ]);
  if (changedSince(since)) return;
  const data = Object.assign({}, ...replies);
  setTree(data);
  keep("tree", data);
});

/** Resolves to the surprises: each subscription whose count was not as expected, and by how much. */
export async function loadCounts() {
  const since = performance.now();
  const { subscriptions: unread, searches } = await api("GET /counts");
  if (JSON.stringify(searches) !== JSON.stringify(tree.unreadFound)) {
    tree.unreadFound = searches;
    emit("counts");
  }
  if (tree.loaded && (waiting(since) || changedSince(since))) return [];
  const surprises = Object.keys({ ...unread, ...tree.unread })
    .map((id) => ({ id: Number(id), by: (unread[id] ?? 0) - (tree.unread[Number(id)] ?? 0) }))
    .filter(({ by }) => by);
  tree.unread = unread;
  if (surprises.length) emit("counts");
  return surprises;
}

export async function startTree() {
  try {
    await Promise.all([loadTree(), loadCounts()]);
  } catch (error) {
    ignoreUnreachable(error);
    tree.unread = (await read(({ values }) => values.get("unread"))) ?? {};
    setTree({ ...EMPTY, ...(await read(({ values }) => values.get("tree"))) });
  }
  tree.loaded = true;
  first.resolve(null);
  emit("tree");
}

/** @param {TreeData} data */
export function setTree(data) {
  tree.data = data;
  tree.subscriptions = new Map(data.subscriptions.map((subscription) => [subscription.id, subscription]));
  tree.nodes = [];
  tree.roots = [];
  const subfolders = Map.groupBy(data.folders, (folder) => folder.parent_id);
  const searches = Map.groupBy(data.searches, (search) => search.parent_id);

  /** @type {(kind: TreeNode["kind"], id: number, name: string, parent: TreeNode | null) => TreeNode} */
  const add = (kind, id, name, parent) => {
    const key = kind === "subscription" ? `${parent?.id ?? ""}/${id}` : `${kind} ${id}`;
    const depth = parent ? parent.depth + 1 : 0;
    /** @type {TreeNode} */
    const node = { kind, id, key, name, depth, parent, children: [], subscriptionIds: new Set() };
    (parent?.children ?? tree.roots).push(node);
    tree.nodes.push(node);
    return node;
  };
  /** @param {TreeNode | null} parent @param {number[]} subscriptionIds */
  const fill = (parent, subscriptionIds) => {
    for (const { id, name } of searches.get(parent?.id ?? null) ?? []) add("search", id, name, parent);
    for (const folder of subfolders.get(parent?.id ?? null) ?? []) {
      const node = add("folder", folder.id, folder.name, parent);
      node.group = findGroup(folder.group_id);
      fill(node, folder.subscription_ids);
    }
    for (const id of subscriptionIds) {
      const subscription = tree.subscriptions.get(id);
      let node = subscription ? add("subscription", id, subscription.title, parent) : null;
      for (; node; node = node.parent) node.subscriptionIds.add(id);
    }
  };
  fill(null, data.subscription_ids);
  if (tree.loaded) emit("tree");
}

on(
  "counts",
  coalesce(() => keep("unread", tree.unread)),
);
