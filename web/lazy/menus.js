// What each menu offers.
import { groupsWith } from "../state/access.js";
import { api } from "../state/api.js";
import { prefs, setPrefs } from "../state/prefs.js";
import { go, route } from "../state/route.js";
import { logOut, user } from "../state/session.js";
import { timeline } from "../state/timeline.js";
import { findLabel } from "../state/tree.js";
import { markAllRead, resizeText, setView } from "../ui/actions.js";
import { shownText } from "../ui/article.js";
import { toast } from "../ui/toast.js";
import { currentNode } from "../ui/tree.js";
import { askNewFolder } from "./edit-dialogs.js";
import { alwaysAction, toggleFullText } from "./full-text.js";
import { askRecommend, withdrawals } from "./groups.js";
import { show as showHelp } from "./help.js";
import { askLabels, labelActions } from "./labels.js";
import { showMenu } from "./menu.js";
import { nodeActions } from "./node-actions.js";
import { show as showPalette } from "./palette.js";
import { askSearch, currentQuery, makeRule, showSyntax } from "./searches.js";

const ORDERS = {
  newest: "Newest first",
  oldest: "Oldest first",
  fair: "Feeds take turns",
  random: "Shuffled",
};

/** @type {(label: string, address: string) => Action} */
const page = (label, address) => ({ label, run: () => go(address) });
/** @type {(label: string, name: "markOnScroll" | "thumbnails" | "fold") => Action} */
const toggle = (label, name) => ({
  label,
  checked: prefs[name],
  run: () => setPrefs({ [name]: !prefs[name] }),
});
/** @type {(name: "theme" | "font", labels: Record<string, string>) => Action[]} */
const choices = (name, labels) =>
  Object.entries(labels).map(([value, label]) => ({
    label,
    checked: prefs[name] === value,
    run: () => setPrefs({ [name]: value }),
  }));

/** @param {HTMLElement} anchor */
export const mainMenu = (anchor) =>
  showMenu(
    anchor,
    [{ label: "Jump to a feed…", run: showPalette }],
    [
      page("Add a feed", "#/add"),
      { label: "New folder…", run: () => askNewFolder(null) },
      page("Import and export", "#/import"),
    ],
    [
      page("Manage feeds", "#/feeds"),
      page("Feed health", "#/health"),
      page("Rules", "#/rules"),
      page("Groups", "#/groups"),
    ],
    [
      page("Settings", "#/settings"),
      page("Connect an app", "#/apps"),
      page("Account", "#/account"),
      user.admin && page("Users", "#/users"),
      { label: "Keyboard shortcuts", run: showHelp },
    ],
    [{ label: `Log out ${user.name}`, run: logOut }],
  );

/** @param {HTMLElement} anchor */
export function orderMenu(anchor) {
  const seed = Math.floor(Math.random() * 1e9);
  const orders = Object.entries(ORDERS).map(([order, label]) => ({
    label,
    checked: timeline.query.order === order,
    run: () => setView(order === "random" ? { order, seed } : { order }),
  }));
  showMenu(anchor, orders);
}

/** @param {HTMLElement} anchor */
export const textMenu = (anchor) =>
  showMenu(
    anchor,
    [
      { label: "Larger text", run: () => resizeText(2) },
      { label: "Smaller text", run: () => resizeText(-2) },
    ],
    choices("font", { serif: "Serif", sans: "Sans serif" }),
    choices("theme", { system: "System theme", light: "Light", dark: "Dark" }),
  );

/** @param {HTMLElement} anchor */
export function listMenu(anchor) {
  const node = currentNode();
  const label = route.name === "label" && findLabel(route.id);
  const { order, group } = timeline.query;
  const older = [
    { label: "Mark read if older than a day", run: () => markAllRead(1) },
    { label: "Mark read if older than a week", run: () => markAllRead(7) },
  ];
  showMenu(
    anchor,
    order === "recent" || group ? [] : older,
    [
      toggle("Mark read while scrolling", "markOnScroll"),
      toggle("Show thumbnails", "thumbnails"),
      toggle("Show duplicates once", "fold"),
    ],
    label ? labelActions(label) : [!!group && page("The group's members", `#/groups/${group}`)],
    ...(node ? nodeActions(node) : []),
  );
}

/** @param {HTMLElement} anchor */
export function searchMenu(anchor) {
  const uses = [
    { label: "Save this search…", run: () => askSearch() },
    { label: "Make a rule…", run: () => makeRule(currentQuery()) },
  ];
  showMenu(anchor, timeline.query.q ? uses : [], [{ label: "Search tips", run: showSyntax }]);
}

/** @param {HTMLElement} anchor */
export function postMenu(anchor) {
  const post = timeline.open;
  if (!post) return;
  showMenu(
    anchor,
    [
      { label: "Labels…", run: () => askLabels(post) },
      groupsWith(post.subscription_id).length > 0 && { label: "Recommend…", run: () => askRecommend(post) },
      ...withdrawals(post),
    ],
    [
      { label: "Full text", checked: !!shownText?.full_text, run: toggleFullText },
      alwaysAction(post.subscription_id),
    ],
  );
}

/** @param {TreeNode} node @param {HTMLElement} anchor */
export function nodeMenu(node, anchor) {
  const check = () =>
    api("POST /refresh", { body: { [node.kind]: node.id } }).then(() => toast("Checking for new posts."));
  showMenu(
    anchor,
    [node.kind !== "search" && { label: "Check for new posts", run: check }],
    ...nodeActions(node),
  );
}
