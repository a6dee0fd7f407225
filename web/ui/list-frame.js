// What surrounds the rows: the list's title, its filter, and what to do when it is empty or ends.
import { connection } from "../state/api.js";
import { on } from "../state/bus.js";
import { prefs } from "../state/prefs.js";
import { isHandPicked, route } from "../state/route.js";
import { isWhole, loadMore, subscriptionsOf, timeline } from "../state/timeline.js";
import { findNode, tree, unreadIn } from "../state/tree.js";
import { markAllRead, nextUnread, refreshFeeds, setView } from "./actions.js";
import { button, fill, h, icon, linkButton, notice, part, setAttribute, setText } from "./dom.js";
import { count, number, reason } from "./format.js";
import { faultNotice, setScope } from "./search.js";
import { viewName } from "./views.js";

const end = part("list-end");
const banner = part("list-banner");

function render() {
  if (!route.isList || !tree.loaded) return;
  const { query } = timeline;
  const ids = [...subscriptionsOf(query)];
  const ofFeeds = !isHandPicked(query);
  const found = route.name === "search" ? tree.unreadFound[route.id] : 0;
  const unread = ofFeeds && isWhole(query) ? unreadIn(ids) : found;
  const title = route.searching ? "Search" : viewName();
  setText(part("list-title"), title);
  setText(part("list-count"), unread ? `${number(unread)} unread` : "");
  document.title = `${unread ? `(${number(unread)}) ` : ""}${title} · Roarfeed`;
  part("status").hidden = !ofFeeds;
  part("mark-all").hidden = part("order").hidden = query.order === "recent" || !!query.group;
  for (const choice of part("status").querySelectorAll("button")) {
    setAttribute(choice, "aria-pressed", choice.value === query.status);
  }
  const pending = ofFeeds ? ids.filter((id) => tree.subscriptions.get(id)?.last_poll === null).length : 0;
  update(banner, bannerFor(pending));
  update(
    end,
    timeline.error ? faultNotice() || failure() : timeline.posts.length ? ending() : emptyState(pending),
  );
  end.classList.toggle("tall", prefs.markOnScroll);
}

/** Leaves equal content alone, and so the focus in it. @param {HTMLElement} slot @param {HTMLElement | false} content */
function update(slot, content) {
  if (slot.textContent !== (content ? content.textContent : "")) fill(slot, content);
}

/** @param {number} pending */
function bannerFor(pending) {
  const error = tree.subscriptions.get(timeline.query.subscription ?? 0)?.error;
  if (error) {
    const text = h("span", {}, `This feed is failing: ${error}`);
    return h("p", { class: "banner warning" }, icon("alert"), text, button("Retry", refreshFeeds));
  }
  return (
    pending > 0 && h("p", { class: "banner" }, icon("refresh"), `Fetching ${count(pending, "new feed")}…`)
  );
}

function failure() {
  const actions = [button("Try again", loadMore), linkButton("All posts", "#/all")];
  return notice("alert", "This list could not be loaded", reason(timeline.error), ...actions);
}

function ending() {
  if (timeline.next !== null) return h("p", {}, "Loading…");
  if (timeline.upTo === undefined) return h("p", {}, "That is all that is kept for reading offline.");
  const unread = timeline.query.status === "unread";
  return h("p", {}, unread ? button("Mark all read", () => markAllRead()) : "That is everything.");
}

/** @param {number} pending */
function emptyState(pending) {
  const { query, next } = timeline;
  if (next !== null) return false;
  if (!connection.online) {
    return notice(
      "offline",
      "Nothing here is kept offline",
      "The newest unread posts and your starred ones are.",
    );
  }
  if (query.q) return nothingFound();
  if (query.group) {
    return notice(
      "note",
      "Nothing recommended yet",
      "Open a post from the group's folder, and choose Recommend in its menu.",
    );
  }
  if (query.label)
    return notice("label", "No post has this label", "Open one, and choose Labels in its menu.");
  if (query.starred)
    return notice("star", "No starred posts", "Star a post to keep it for good, also offline.");
  if (query.order === "recent")
    return notice("clock", "Nothing read yet", "Posts that you open stay here for 30 days.");
  if (!tree.subscriptions.size) {
    const actions = [linkButton("Import OPML", "#/import", "primary"), linkButton("Add a feed", "#/add")];
    return notice(
      "feed",
      "Welcome to Roarfeed",
      "Bring the feeds from your old reader, or add a first one.",
      ...actions,
    );
  }
  if (pending) return notice("feed", "Posts are on their way", "They appear here as they arrive.");
  if (!subscriptionsOf(query).size) {
    if (findNode("folder", query.folder ?? 0)?.group?.role === "reader") {
      return notice("folder", "This folder is empty", "The group's editors can add feeds to it.");
    }
    return notice(
      "folder",
      "This folder is empty",
      "Move feeds into it, or add one.",
      linkButton("Add a feed", "#/add"),
    );
  }
  if (query.status === "all") {
    return notice(
      "feed",
      "No posts yet",
      "They appear here as they are published.",
      button("Check now", refreshFeeds),
    );
  }
  const onward = unreadIn() > 0 && button("Next unread", nextUnread, "primary");
  const showAll = button("Show read posts", () => setView({ status: "all" }));
  return notice("check", "All caught up", "There is nothing unread here.", onward, showAll);
}

function nothingFound() {
  const { folder, subscription, label, starred, status } = timeline.query;
  const wider = [
    status !== "all" && button("Include read posts", () => setView({ status: "all" })),
    !!(folder || subscription || label || starred) && button("Search everything", () => setScope("1")),
  ];
  const title = status === "all" ? "Nothing matches" : "Nothing unread matches";
  return notice("search", title, "A post must have all the words of a search.", ...wider);
}

on(["timeline", "tree", "counts", "connection", "prefs", "route"], render);
