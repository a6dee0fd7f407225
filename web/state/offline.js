// The offline copy: the newest unread posts and all the starred ones.
import { api, ignoreUnreachable } from "./api.js";
import { coalesce } from "./bus.js";
import { keep, read, transact } from "./database.js";
import { overlay } from "./outbox.js";

const UNREAD_KEPT = 500;
const PAGE = 125;
/** Up to this many bodies of a page are fetched one by one. */
const FEW = 5;

/** Brings the copy up to date, downloading only the bodies that it lacks. */
export const syncOffline = coalesce(async () => {
  const since = performance.now();
  /** @type {Post[]} */
  const all = await read(({ posts }) => posts.getAll());
  const stored = new Map(all.map((post) => [post.id, post]));
  const wanted = new Set([
    ...(await copy({ status: "unread" }, UNREAD_KEPT, stored)),
    ...(await copy({ starred: true }, Infinity, stored)),
  ]);
  await transact(({ posts }) => {
    for (const { id } of all) {
      const state = { id, read: true, starred: false };
      overlay(state, since);
      if (!wanted.has(id) && state.read && !state.starred) posts.delete(id);
    }
  });
  await keep("synced", new Date().toISOString());
}, 3000);

/** The whole of a list, as far as the copy has it. @param {PostQuery} query @param {Set<number>} subscriptionIds */
export async function storedPage({ starred, label, status, order }, subscriptionIds) {
  const since = performance.now();
  /** @type {Post[]} */
  const all = await read(({ posts }) => posts.getAll());
  const posts = all.filter((post) => {
    overlay(post, since);
    if (starred) return post.starred;
    if (label) return post.labels.includes(String(label));
    return (
      subscriptionIds.has(post.subscription_id) && (status === "all" || post.read === (status === "read"))
    );
  });
  posts.sort((a, b) => b.published.localeCompare(a.published) || b.id - a.id);
  return { posts: order === "oldest" ? posts.reverse() : posts, next: null, up_to: undefined };
}

/** @param {number} id @param {unknown} error why the server did not give it @returns {Promise<Post>} */
export async function storedPost(id, error) {
  ignoreUnreachable(error);
  return (await read(({ posts }) => posts.get(id))) ?? Promise.reject(error);
}

/** @param {PostQuery} selection @param {number} most @param {Map<number, Post>} stored */
async function copy(selection, most, stored) {
  const ids = [];
  /** @param {Post} post */
  const lacks = ({ id, title, excerpt }) =>
    stored.get(id)?.title !== title || stored.get(id)?.excerpt !== excerpt;
  /** @type {Page["next"] | undefined} */
  let next;
  while (next !== null && ids.length < most) {
    const since = performance.now();
    /** @type {PostQuery} */
    const query = { ...selection, limit: PAGE, cursor: next };
    let page = await api("GET /posts", { query });
    if (page.posts.filter(lacks).length > FEW)
      page = await api("GET /posts", { query: { ...query, content: true } });
    /** @type {Post[]} */
    const changed = [];
    for (const post of page.posts) {
      const old = stored.get(post.id);
      if (lacks(post))
        changed.push(post.content == null ? await api("GET /posts/{id}", { id: post.id }) : post);
      else if (
        old?.read !== post.read ||
        old.starred !== post.starred ||
        `${old.labels}` !== `${post.labels}`
      )
        changed.push({ ...old, ...post });
    }
    await transact(({ posts }) => {
      for (const post of changed) {
        overlay(post, since);
        posts.put(post);
      }
    });
    ids.push(...page.posts.map(({ id }) => id));
    next = page.next;
  }
  return ids;
}
