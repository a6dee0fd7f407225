// One table drives the keys, the frame's buttons (data-command), the ? sheet and the palette.
import { prefs, setPrefs } from "../state/prefs.js";
import { go, goUp, route } from "../state/route.js";
import { timeline } from "../state/timeline.js";
import * as actions from "./actions.js";
import { closest } from "./dom.js";
import { lazy, loading } from "./lazy.js";
import { endSearch, setScope, startSearch } from "./search.js";
import { undoLast } from "./toast.js";

/** @typedef {{keys?: string[], label?: string, run: (button?: HTMLElement) => unknown}} Command */

/** A button acts on the open post, and a key on the selected one. @param {HTMLElement} [button] */
const target = (button) => (button ? timeline.open : (timeline.cursor ?? timeline.open));
/** @param {string} status */
const showEverything = (status) => {
  setPrefs({ status });
  go(`#/all?status=${status}`);
};
/** @type {(name: "mainMenu" | "listMenu" | "orderMenu" | "textMenu" | "postMenu" | "searchMenu") => Command} */
const menu = (name) => ({
  run: async (button) => (await lazy(import("../lazy/menus.js")))[name](button ?? document.body),
});

/** By heading in the ? sheet. Only the last group works outside a list. @type {Record<string, Record<string, Command>>} */
export const COMMANDS = {
  Reading: {
    next: { keys: ["j"], label: "Next post", run: () => actions.read(1) },
    previous: { keys: ["k"], label: "Previous post", run: () => actions.read(-1) },
    down: { keys: ["n"], label: "Select the next post", run: () => actions.select(1) },
    up: { keys: ["p"], label: "Select the previous post", run: () => actions.select(-1) },
    open: {
      keys: ["o", "Enter"],
      label: "Open the post",
      run: () => timeline.cursor && actions.open(timeline.cursor),
    },
    close: {
      keys: ["Escape"],
      label: "Close the post",
      run: () => (route.post ? actions.close() : route.searching && endSearch()),
    },
    pageOn: { keys: ["Space"], label: "Scroll, then next unread", run: actions.pageOn },
    nextUnread: { keys: ["N"], label: "Next unread, across feeds", run: actions.nextUnread },
    original: {
      keys: ["v"],
      label: "Open the original",
      run: (button) => actions.openOriginal(target(button)),
    },
    fullText: {
      keys: ["d"],
      label: "Full text, or the feed's",
      run: async () => (await lazy(import("../lazy/full-text.js"))).toggleFullText(),
    },
    larger: { keys: ["+", "="], label: "Larger text", run: () => actions.resizeText(1) },
    smaller: { keys: ["-"], label: "Smaller text", run: () => actions.resizeText(-1) },
  },
  Marking: {
    read: {
      keys: ["m"],
      label: "Mark read or unread",
      run: (button) => actions.toggleMark("read", target(button)),
    },
    star: {
      keys: ["s", "f"],
      label: "Star or unstar",
      run: (button) => actions.toggleMark("starred", target(button)),
    },
    label: {
      keys: ["l"],
      label: "Labels",
      run: async () => (await lazy(import("../lazy/labels.js"))).askLabels(target()),
    },
    recommend: {
      keys: ["c"],
      label: "Recommend to a group",
      run: async () => (await lazy(import("../lazy/groups.js"))).askRecommend(target()),
    },
    markAll: { keys: ["A"], label: "Mark all read", run: () => actions.markAllRead() },
    refresh: { keys: ["r"], label: "Check for new posts", run: actions.refreshFeeds },
    status: { run: (button) => actions.setView({ status: button?.getAttribute("value") ?? "unread" }) },
    listMenu: menu("listMenu"),
    orderMenu: menu("orderMenu"),
    textMenu: menu("textMenu"),
    postMenu: menu("postMenu"),
    searchMenu: menu("searchMenu"),
    scope: { run: (button) => setScope(button?.getAttribute("value")) },
    endSearch: { run: endSearch },
  },
  Anywhere: {
    undo: { keys: ["z"], label: "Undo", run: undoLast },
    nextFeed: { keys: ["J"], label: "Next feed or folder", run: () => actions.nextFeed(1) },
    previousFeed: { keys: ["K"], label: "Previous feed or folder", run: () => actions.nextFeed(-1) },
    search: { keys: ["/"], label: "Search", run: (button) => startSearch(button?.hasAttribute("value")) },
    jump: {
      keys: ["t", "Ctrl+k"],
      label: "Jump to a feed",
      run: async () => (await lazy(import("../lazy/palette.js"))).show(),
    },
    unread: { keys: ["g u"], label: "Go to unread", run: () => showEverything("unread") },
    all: { keys: ["g a"], label: "Go to all posts", run: () => showEverything("all") },
    starred: { keys: ["g s"], label: "Go to starred", run: () => go("#/starred") },
    recent: { keys: ["g r"], label: "Go to recently read", run: () => go("#/recent") },
    add: { keys: ["a"], label: "Add a feed", run: () => go("#/add") },
    help: {
      keys: ["?"],
      label: "Show the keys",
      run: async () => (await lazy(import("../lazy/help.js"))).show(),
    },
    back: { run: goUp },
    hideRead: { run: () => setPrefs({ hideRead: !prefs.hideRead }) },
    mainMenu: menu("mainMenu"),
  },
};

/** @returns {Record<string, Command>} */
const available = () => (route.isList ? Object.assign({}, ...Object.values(COMMANDS)) : COMMANDS.Anywhere);

let prefix = "";

/** @param {KeyboardEvent} event */
function keyName({ key, code, shiftKey, ctrlKey, metaKey }) {
  // On a layout without Latin letters, the key's place counts.
  if (/^[^ -~]$/.test(key) && code.startsWith("Key")) key = shiftKey ? code[3] : code[3].toLowerCase();
  if (key === " ") return shiftKey ? "" : "Space";
  return ctrlKey || metaKey ? `Ctrl+${key}` : key;
}

export function startCommands() {
  addEventListener("keydown", (event) => {
    // What is typed ahead into a dialog that is still loading must not run as commands.
    if (loading || event.defaultPrevented || event.altKey || event.key === "Shift") return;
    if (closest(event, "input:not([type=checkbox]), select, textarea, audio, video, dialog, [popover]"))
      return;
    let name = prefix + keyName(event);
    prefix = name === "g" ? "g " : "";
    if (!prefs.shortcuts && event.key.length === 1 && !name.startsWith("Ctrl")) return;
    if (name === "Enter" && closest(event, "a, button, summary")) return;
    if (name === "Space" && closest(event, "button, summary")) return;
    if (closest(event, "#list")) name = { ArrowDown: "n", ArrowUp: "p" }[name] ?? name;
    const command = Object.values(available()).find(({ keys }) => keys?.includes(name));
    if (!command) return;
    event.preventDefault();
    command.run();
  });

  addEventListener("click", (event) => {
    const button = closest(event, "[data-command]");
    if (button) return available()[button.dataset.command ?? ""]?.run(button);
    const link = closest(event, "a[href^='#/']:not([target])");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const post = timeline.byId.get(Number(closest(event, "#list li")?.dataset.id));
    if (post) actions.open(post);
    else go(link.getAttribute("href") ?? "");
  });
}
