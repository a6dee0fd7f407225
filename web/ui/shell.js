// Turns the address into what is on screen.
import { connection } from "../state/api.js";
import { on } from "../state/bus.js";
import { mark } from "../state/marks.js";
import { waiting } from "../state/outbox.js";
import { go, listQuery, route, withParams } from "../state/route.js";
import { openPost, prune, setCursor, showList, timeline } from "../state/timeline.js";
import { ready, tree } from "../state/tree.js";
import { part, setText } from "./dom.js";
import { count } from "./format.js";
import { lazy } from "./lazy.js";
import { focusCursor } from "./list.js";

const { dataset } = document.body;
let listed = "";

/** @returns {Promise<void>} */
export async function showRoute() {
  const { isList, post, name } = route;
  const previous = dataset.pane;
  dataset.pane = !isList ? "page" : post ? "article" : name ? "list" : "tree";
  if (!isList) {
    listed = "";
    const [{ showPage }] = await Promise.all([lazy(import("../pages/pages.js")), ready]);
    return showPage();
  }
  // Labels, saved searches and groups come with the tree.
  if (!tree.loaded && !listQuery()) return ready.then(showRoute);
  const query = listQuery();
  if (!query) return go("#/", { replace: true });
  // Going to the list that is already there, with no post to close, starts it afresh.
  const again = previous === "list" && dataset.pane === "list";
  if (listed !== JSON.stringify(query) || again) showList(query, post ? timeline.open : null);
  listed = JSON.stringify(query);

  const listedPost = timeline.byId.get(post);
  if (listedPost) setCursor(listedPost);
  else if (post) await ready;
  openPost(post, () => route.post === post).catch((error) => {
    if (route.post === post) go(withParams({ post: null }), { replace: true });
    throw error;
  });
  if (post || !previous) return;
  if (previous === "article") focusCursor();
  // On a phone, the pane that had the focus has just been hidden.
  if (document.activeElement?.checkVisibility({ visibilityProperty: true }) === false) {
    part(`${dataset.pane}-pane`).querySelector("h1")?.focus();
  }
}

on("post", () => timeline.open && mark([timeline.open], "read", true));
on("tree", prune);
// A label was renamed, a saved search edited, a group left, or folding switched.
on(["tree", "prefs"], () => {
  if (!listed || !route.isList) return;
  const query = listQuery();
  if (!query) return go("#/", { replace: true });
  if (listed !== JSON.stringify(query)) showList(query);
  listed = JSON.stringify(query);
});
on(["connection", "outbox"], () => {
  const changes = waiting() ? ` · ${count(waiting(), "change")} waiting` : "";
  setText(part("connection"), connection.online ? "" : `Offline${changes}`);
});
