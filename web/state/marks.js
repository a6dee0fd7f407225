import { api, connection } from "./api.js";
import { emit, on } from "./bus.js";
import { undoableChange } from "./changes.js";
import { transact } from "./database.js";

import { flush, queue, storable } from "./outbox.js";
import { isWhole, subscriptionsOf, timeline } from "./timeline.js";
import { tree } from "./tree.js";

/** Marks posts here and now, and on the server as soon as possible. @param {Post[]} posts @param {Mark["field"]} field @param {boolean} value */
export function mark(posts, field, value) {
  const changed = posts.filter((post) => post[field] !== value);
  // A folded story is read in all its sources.
  const twins = posts
    .flatMap((post) => (field === "read" && post.duplicates) || [])
    .filter(({ read }) => read !== value);
  if (!changed.length && !twins.length) return;
  for (const twin of twins) twin.read = value;
  for (const post of [...changed, ...twins]) set(post.id, post.subscription_id, field, value);
  announce();
  queue([...changed, ...twins], field, value);
}

/**
 * Marks the current list read, as far as it was shown. Offline, that is the posts in it.
 * @param {string} [olderThan] a time
 * @returns {Promise<{marked: number, undo: () => unknown}>}
 */
export async function markListRead(olderThan) {
  const { query, posts, upTo } = timeline;
  const unread = posts.filter((post) => !post.read && (!olderThan || post.published < olderThan));
  if (upTo === undefined || !connection.online) {
    mark(unread, "read", true);
    return { marked: unread.length, undo: () => mark(unread, "read", false) };
  }
  const { folder, subscription, starred, label, q } = query;
  const show = () => {
    const counts = { ...tree.unread };
    for (const post of unread) set(post.id, post.subscription_id, "read", true);
    if (isWhole(query) && !olderThan) for (const id of subscriptionsOf(query)) tree.unread[id] = 0;
    announce();
    return () => {
      for (const post of unread) post.read = false;
      tree.unread = counts;
      announce();
    };
  };
  const body = { folder, subscription, starred, label, q, older_than: olderThan, up_to: upTo };
  // Marks made before this one must not arrive after it.
  const request = () => flush().then(() => api("POST /posts/mark-read", { body }));
  return undoableChange(show, request);
}

on("refused", ({ marks }) => {
  for (const { id, subscriptionId, field, value } of marks) set(id, subscriptionId, field, !value);
  const twins = [...timeline.byId.values()].flatMap(({ duplicates = [] }) => duplicates);
  for (const twin of twins) if (marks.some(({ key }) => key === `${twin.id} read`)) twin.read = !twin.read;
  announce();
  const rolledBack = marks.flatMap(({ id }) => timeline.byId.get(id) ?? []);
  transact(({ posts }) => rolledBack.forEach((post) => posts.put(storable(post)))).catch(console.warn);
});

/** @param {number} id @param {number} subscriptionId @param {Mark["field"]} field @param {boolean} value */
function set(id, subscriptionId, field, value) {
  const post = timeline.byId.get(id);
  if (post) post[field] = value;
  if (field !== "read" || !tree.subscriptions.has(subscriptionId)) return;
  tree.unread[subscriptionId] = Math.max(0, (tree.unread[subscriptionId] ?? 0) + (value ? -1 : 1));
}

function announce() {
  emit("marks");
  emit("counts");
}
