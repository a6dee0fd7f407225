// What each menu offers.
import { api } from "../state/api.js";
import { prefs, setPrefs } from "../state/prefs.js";
import { go } from "../state/route.js";
import { logOut, user } from "../state/session.js";
import { timeline } from "../state/timeline.js";
import { tree } from "../state/tree.js";
import { markAllRead, resizeText, setView } from "../ui/actions.js";
import { webAddress } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { currentNode } from "../ui/tree.js";
import { askFolderParent, askFolders, askName, askNewFolder } from "./edit-dialogs.js";
import { deleteFolder, move, unsubscribe } from "./edits.js";
import { show as showHelp } from "./help.js";
import { showMenu } from "./menu.js";

const ORDERS = { newest: "Newest first", oldest: "Oldest first", random: "Shuffled" };

/** @type {(label: string, address: string) => Action} */
const page = (label, address) => ({ label, run: () => go(address) });
/** @type {(label: string, name: "markOnScroll" | "thumbnails") => Action} */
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
    [
      page("Add a feed", "#/add"),
      { label: "New folder…", run: () => askNewFolder(null) },
      page("Import and export", "#/import"),
    ],
    [page("Manage feeds", "#/feeds"), page("Feed health", "#/health")],
    [
      page("Settings", "#/settings"),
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
  const older = [
    { label: "Mark read if older than a day", run: () => markAllRead(1) },
    { label: "Mark read if older than a week", run: () => markAllRead(7) },
  ];
  showMenu(
    anchor,
    timeline.query.order === "recent" ? [] : older,
    [toggle("Mark read while scrolling", "markOnScroll"), toggle("Show thumbnails", "thumbnails")],
    ...(node ? nodeActions(node) : []),
  );
}

/** @param {TreeNode} node @param {HTMLElement} anchor */
export function nodeMenu(node, anchor) {
  const check = () =>
    api("POST /refresh", { body: { [node.kind]: node.id } }).then(() => toast("Checking for new posts."));
  showMenu(anchor, [{ label: "Check for new posts", run: check }], ...nodeActions(node));
}

/** @param {TreeNode} node @returns {(Action | false | undefined)[][]} */
function nodeActions(node) {
  const siblings = (node.parent?.children ?? tree.roots).filter(({ kind }) => kind === node.kind);
  const at = siblings.findIndex(({ key }) => key === node.key);
  const placing = [
    { label: "Rename…", run: () => askName(node) },
    {
      label: "Move to…",
      run: () => (node.kind === "folder" ? askFolderParent(node) : askFolders([node.id])),
    },
    at > 0 && { label: "Move up", run: () => move(node, node.parent, siblings[at - 1]) },
    at < siblings.length - 1 && { label: "Move down", run: () => move(node, node.parent, siblings[at + 2]) },
  ];
  if (node.kind === "folder") {
    return [
      [...placing, { label: "New folder inside…", run: () => askNewFolder(node) }],
      [
        { label: "Delete folder, keep its feeds", run: () => deleteFolder(node, false) },
        node.subscriptionIds.size > 0 && {
          label: "Delete folder and unsubscribe",
          run: () => deleteFolder(node, true),
        },
      ],
    ];
  }
  const site = webAddress(tree.subscriptions.get(node.id)?.site_url);
  return [
    [...placing, !!site && { label: "Open the site", run: () => open(site, "_blank", "noreferrer") }],
    [{ label: "Unsubscribe", run: () => unsubscribe([node.id]) }],
  ];
}
