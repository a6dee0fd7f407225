// The posts of the current list, the keyboard's place in it, and the open post.
import { api, ignoreUnreachable, Problem } from "./api.js";
import { emit } from "./bus.js";
import { storedPage, storedPost } from "./offline.js";
import { fetchStates, overlay } from "./outbox.js";
import { recommendedPage } from "./recommendations.js";
import { changedSince, findNode, ready, tree } from "./tree.js";

const PAGE = 40;
const MAX_PAGE = 200;
/** A reply leaves these out when they do not apply. */
const ABSENT = Object.fromEntries(
  ["duplicates", "full_text", "full_text_error", "highlights", "recommendations"].map((name) => [
    name,
    undefined,
  ]),
);

/** @param {ListQuery} query */
const blank = (query) => ({
  query,
  /** @type {Post[]} */
  posts: [],
  /** One object for each post, whichever request brought it. @type {Map<number, Post>} */
  byId: new Map(),
  /** @type {Page["next"] | undefined} undefined until the first page, null after the last */
  next: undefined,
  /** @type {Page["up_to"] | undefined} undefined while the list comes from the offline copy */
  upTo: undefined,
  /** @type {Promise<void> | undefined} */
  loading: undefined,
  /** @type {unknown} */
  error: undefined,
  /** Posts have arrived that could not be fitted in without disturbing the reader. */
  behind: false,
  /** @type {Post | undefined} */
  cursor: undefined,
  /** @type {Post | undefined} */
  open: undefined,
  /** The last row on screen, or -1 while the list is at its top. */
  scrolledTo: -1,
});

export let timeline = blank({});

export const cursorIndex = () => (timeline.cursor ? timeline.posts.indexOf(timeline.cursor) : -1);

/** The subscriptions whose posts a query can list. @param {PostQuery} query */
export function subscriptionsOf({ folder, subscription }) {
  if (subscription) return new Set([subscription]);
  return new Set(folder ? findNode("folder", folder)?.subscriptionIds : tree.subscriptions.keys());
}

/** Whether a list has every post of its subscriptions. @param {ListQuery} query */
export const isWhole = ({ starred, label, q, group }) => !(starred || label || q || group);

/** False if a mark that the server had yet to get takes the post out of the list. @param {ListQuery} query @param {Post} post */
const fits = ({ status, starred }, post) =>
  status !== (post.read ? "unread" : "read") && (post.starred || !starred);

/** Starts a list afresh. @param {ListQuery} query @param {Post | null} [open] */
export function showList(query, open = timeline.open) {
  timeline = { ...blank(query), open: open ?? undefined };
  if (open) timeline.byId.set(open.id, open);
  loadMore();
  emit("timeline");
}

export function loadMore() {
  const list = timeline;
  if (list.next === null) return;
  list.error = undefined;
  return (list.loading ??= (async () => {
    try {
      const page = await fetchPage(list, { cursor: list.next ?? undefined, limit: PAGE }).catch((error) => {
        // Searches and recommendations are the server's work.
        if (list.query.q || list.query.group) throw error;
        ignoreUnreachable(error);
        return ready.then(() => adoptPage(list, storedPage(list.query, subscriptionsOf(list.query))));
      });
      const listed = new Set(list.posts);
      list.posts.push(...new Set(page.posts.filter((post) => !listed.has(post) && fits(list.query, post))));
      list.next = page.next;
      list.upTo = page.up_to;
      placeOpenPost(list);
    } catch (error) {
      list.error = error;
    }
    list.loading = undefined;
    emit("timeline");
  })());
}

/** Fits arrivals and edits into the list. Rows in use stay, read or not. @param {boolean} arrivals */
export async function refresh(arrivals) {
  const list = timeline;
  await list.loading;
  const inUse = () =>
    list.posts[Math.max(list.scrolledTo, list.cursor ? list.posts.indexOf(list.cursor) : -1)];
  const limit = list.posts.indexOf(inUse()) + 1 + PAGE;
  const compare = byDate(list.query);
  const fallBehind = () => {
    list.behind ||= arrivals || list.upTo === undefined;
    emit("timeline");
  };
  if (limit > MAX_PAGE || (!compare && inUse())) return fallBehind();

  const page = await fetchPage(list, { limit }).catch((error) => {
    if (!(error instanceof Problem)) throw error;
    list.error = error;
  });
  await list.loading;
  if (!page) return emit("timeline");
  const fitting = page.posts.filter((post) => fits(list.query, post));
  if (compare) {
    /** @param {Post} post */
    const reached = (post) => !page.next || compare(post, page.posts[page.posts.length - 1]) <= 0;
    if (inUse() && !reached(inUse())) return fallBehind();
    const kept = list.posts.filter(reached);
    list.posts = [...new Set([...kept, ...fitting])].sort(compare);
  } else list.posts = [...new Set(fitting)];
  Object.assign(list, { next: page.next, upTo: page.up_to, behind: false, error: undefined });
  emit("timeline");
}

/** Drops the posts of subscriptions that have left the list. */
export function prune() {
  const { posts, query } = timeline;
  const ids = subscriptionsOf(query);
  timeline.posts = posts.filter((post) => !isWhole(query) || ids.has(post.subscription_id));
  if (timeline.posts.length < posts.length) emit("timeline");
}

/** @param {Set<number> | null} subscriptionIds whose state changed; null is all */
export async function refreshStates(subscriptionIds) {
  const { byId } = timeline;
  const since = performance.now();
  const posts = [...byId.values()].filter((post) => subscriptionIds?.has(post.subscription_id) ?? true);
  const states = await fetchStates(posts.map(({ id }) => id));
  if (changedSince(since)) return;
  for (const state of states) {
    overlay(state, since);
    Object.assign(byId.get(state.id) ?? {}, state);
  }
  emit("marks");
}

/** Opens a post, or closes it for 0. A listed post opens before this returns. @param {number} id @param {() => boolean} wanted */
export async function openPost(id, wanted) {
  let post = timeline.byId.get(id);
  if (id && !post) {
    const since = performance.now();
    const query = { fold: timeline.query.fold };
    const fetched = await api("GET /posts/{id}", { id, query }).catch((error) => storedPost(id, error));
    if (!wanted()) return;
    post = adopt(timeline, fetched, since);
  }
  timeline.open = post;
  if (placeOpenPost(timeline)) emit("timeline");
  emit("post");
}

/** @param {Post | undefined} post */
export function setCursor(post) {
  timeline.cursor = post;
  emit("cursor");
}

/** After a reload the open post is read, so an unread list lacks it: it gets its row back. @param {typeof timeline} list */
function placeOpenPost(list) {
  const { open, posts, next } = list;
  if (!open) return false;
  const compare = byDate(list.query);
  const missing = !posts.includes(open);
  if (missing) {
    const before = posts.findIndex((post) => compare && compare(open, post) < 0);
    const belongs = isWhole(list.query) && subscriptionsOf(list.query).has(open.subscription_id);
    if (!belongs || !compare || (before < 0 && next !== null)) return false;
    posts.splice(before < 0 ? posts.length : before, 0, open);
  }
  if (missing || !list.cursor) list.cursor = open;
  return missing;
}

/** How the server sorts this list, if that is by date. @param {PostQuery} query */
function byDate({ order }) {
  const sign = order === "newest" ? -1 : order === "oldest" ? 1 : 0;
  /** @type {(a: Post, b: Post) => number} */
  const compare = (a, b) => sign * (Date.parse(a.published) - Date.parse(b.published));
  return sign ? compare : undefined;
}

/** Bodies come with the list, so that opening a post never waits. @param {typeof timeline} list @param {PostQuery} paging */
function fetchPage(list, paging) {
  const { group, ...query } = list.query;
  if (group) return adoptPage(list, recommendedPage(list, group, paging.cursor));
  const highlight = query.q ? true : undefined;
  return adoptPage(list, api("GET /posts", { query: { ...query, ...paging, content: true, highlight } }));
}

/** @template {{posts: Post[]}} P @param {typeof timeline} list @param {Promise<P>} request */
async function adoptPage(list, request) {
  const since = performance.now();
  const page = await request;
  return { ...page, posts: page.posts.map((post) => listedTwin(list, post) ?? adopt(list, post, since)) };
}

/** A story keeps its row when the server comes to show it through another source. @param {typeof timeline} list @param {Post} post */
function listedTwin({ byId }, post) {
  const { id, subscription_id, url, read, duplicates = [] } = post;
  const twin = byId.has(id) ? undefined : duplicates.map(({ id }) => byId.get(id)).find(Boolean);
  if (twin)
    twin.duplicates = [{ id, subscription_id, url, read }, ...duplicates.filter(({ id }) => id !== twin.id)];
  return twin;
}

/** @param {typeof timeline} list @param {Post} post @param {number} since */
function adopt({ byId }, post, since) {
  for (const each of [post, ...(post.duplicates ?? [])]) overlay(each, since);
  const known = Object.assign(byId.get(post.id) ?? {}, ABSENT, post);
  byId.set(post.id, known);
  return known;
}
