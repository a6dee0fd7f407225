// What a key, a button, a swipe or a menu can do while reading.
import { api } from "../state/api.js";
import { mark, markListRead } from "../state/marks.js";
import { prefs, setPrefs, TEXT_SIZES } from "../state/prefs.js";
import { go, route, withParams } from "../state/route.js";
import { cursorIndex, loadMore, setCursor, showList, timeline } from "../state/timeline.js";
import { tree, unreadAt, unreadIn } from "../state/tree.js";
import { articleScroller } from "./article.js";
import { webAddress } from "./dom.js";
import { count, DAY_MS } from "./format.js";
import { focusCursor } from "./list.js";
import { offerUndo, toast } from "./toast.js";
import { choose, currentNode, visibleNodes } from "./tree.js";

/** Reading on replaces the address, so that Back returns to the list. @param {Post} post */
export function open(post) {
  if (route.name === "") go("#/all");
  go(withParams({ post: post.id }), { replace: route.post > 0 });
}

export function close() {
  go(withParams({ post: null }), { replace: true });
}

/** Opens the next post or the one before. @param {1 | -1} step */
export const read = (step) => withNeighbour(step, open);

/** Moves without opening. @param {1 | -1} step */
export const select = (step) =>
  withNeighbour(step, (post) => {
    setCursor(post);
    focusCursor();
  });

/** Acts at once if the post is listed, and otherwise when its page has come. @param {1 | -1} step @param {(post: Post) => void} act */
async function withNeighbour(step, act) {
  const list = timeline;
  const neighbour = () => list.posts[cursorIndex() + step];
  if (step > 0 && !neighbour()) await loadMore();
  if (list === timeline && neighbour()) act(neighbour());
}

/** Goes on through this list, then through the feeds after it. */
export async function nextUnread() {
  if (await openNextUnread()) return;
  const { nodes } = tree;
  const here = nodes.indexOf(currentNode());
  const next = [...nodes.slice(here + 1), ...nodes.slice(0, here + 1)].find(
    ({ kind, subscriptionIds }) => kind === "subscription" && unreadIn(subscriptionIds),
  );
  if (!next) return toast("You have read everything.");
  const list = timeline;
  choose(next);
  // Back in the same feed, the unread posts are above the cursor.
  if (list === timeline) showList(list.query, null);
  await openNextUnread();
}

/** Resolves to false if the list has no more. */
async function openNextUnread() {
  const list = timeline;
  const find = () => list.posts.slice(cursorIndex() + 1).find((post) => !post.read);
  const node = currentNode();
  const hasUnread = () => (node && !route.everywhere ? unreadAt(node) : unreadIn());
  while (list === timeline && !find() && list.next !== null && !list.error && hasUnread()) await loadMore();
  if (list !== timeline) return true;
  const post = find();
  if (post) open(post);
  return !!post;
}

export function pageOn() {
  const { scrollTop, scrollHeight, clientHeight } = articleScroller;
  if (!timeline.open || scrollTop + clientHeight >= scrollHeight - 2) return nextUnread();
  articleScroller.scrollBy({ top: clientHeight * 0.85, behavior: "smooth" });
}

/** @param {1 | -1} step */
export function nextFeed(step) {
  const node = visibleNodes[visibleNodes.indexOf(currentNode()) + step];
  if (node) choose(node);
}

/** @param {Mark["field"]} field @param {Post | undefined} post */
export function toggleMark(field, post) {
  if (post) mark([post], field, !post[field]);
}

/** @param {Post | undefined} post */
export function openOriginal(post) {
  if (!post || !webAddress(post.url)) return;
  window.open(webAddress(post.url), "_blank", "noreferrer");
  mark([post], "read", true);
}

/** @param {number} [olderThanDays] */
export async function markAllRead(olderThanDays) {
  if (timeline.next === undefined || timeline.query.order === "recent" || timeline.query.group) return;
  const olderThan = olderThanDays ? new Date(Date.now() - olderThanDays * DAY_MS).toISOString() : undefined;
  await offerUndo(
    markListRead(olderThan).then(({ marked, undo }) =>
      marked
        ? { message: `Marked ${count(marked, "post")} read.`, undo }
        : { message: "There was nothing to mark." },
    ),
  );
}

export async function refreshFeeds() {
  const { folder, subscription } = timeline.query;
  showList(timeline.query);
  await api("POST /refresh", { body: { folder, subscription } });
  toast("Checking for new posts.");
}

/** Changes the list's filter or order, here and, unless searching, as the default. @param {{status?: string, order?: string, seed?: number}} changes */
export function setView(changes) {
  if (!route.searching) setPrefs(changes);
  go(withParams({ ...changes, post: null }), { replace: true });
}

/** @param {number} step */
export function resizeText(step) {
  setPrefs({ textSize: Math.min(Math.max(prefs.textSize + step, TEXT_SIZES.min), TEXT_SIZES.max) });
}
