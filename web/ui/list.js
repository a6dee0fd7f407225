// The second pane's rows. All have one height, and only those near the screen exist, so a list of
// any length costs the same.
import { on } from "../state/bus.js";
import { mark } from "../state/marks.js";
import { prefs } from "../state/prefs.js";
import { cursorIndex, loadMore, showList, timeline } from "../state/timeline.js";
import { tree } from "../state/tree.js";
import { part, setAttribute } from "./dom.js";
import { listRow, rowLook } from "./list-row.js";
import { rowsIn } from "./rows.js";

/** As --row-height in list.css. */
const ROW_REM = 6.5;
const MARGIN_ROWS = 6;
const LOAD_AHEAD_ROWS = 20;

export const scroller = part("list-scroller");
const list = part("list");
const pill = part("new-posts");
const rows = rowsIn(list, { key: (post) => post, look: rowLook, draw: listRow });
/** Measured only on scroll and resize, so that a key press never waits for layout. */
const view = { top: 0, height: innerHeight, row: 104, first: 0 };
let shown = timeline;
/** @type {Post | undefined} the row at the top of the screen */
let anchor;
/** @type {Post | undefined} */
let revealed;
let arrivedAbove = false;

export const focusCursor = () =>
  rows.get(timeline.cursor)?.querySelector("a")?.focus({ preventScroll: true });

function render() {
  if (!tree.loaded) return;
  const { posts, cursor, open, next, error } = timeline;
  const first = Math.floor(view.top / view.row);
  const last = Math.min(Math.floor((view.top + view.height) / view.row), posts.length - 1);
  view.first = first;
  anchor = posts[first];
  timeline.scrolledTo = view.top > 0 ? last : -1;

  const tabStop = cursorIndex() < 0 ? anchor : cursor;
  const hadFocus = list.contains(document.activeElement);
  const indexes = { from: first - MARGIN_ROWS, to: last + MARGIN_ROWS, also: [cursorIndex()] };
  rows.show(posts, indexes, (element, post, index) => {
    element.classList.toggle("read", post.read);
    element.classList.toggle("starred", post.starred);
    element.classList.toggle("cursor", post === cursor);
    setAttribute(element, "aria-posinset", index + 1);
    setAttribute(element, "aria-setsize", next === null ? posts.length : -1);
    setAttribute(element.children[0], "tabindex", post === tabStop ? 0 : -1);
    setAttribute(element.children[0], "aria-current", post === open || null);
  });
  if (hadFocus && !list.contains(document.activeElement)) focusCursor();
  arrivedAbove &&= view.top > 0;
  pill.hidden = !timeline.behind && !arrivedAbove;
  if (!error && posts.length - Math.max(last, cursorIndex()) < LOAD_AHEAD_ROWS) loadMore();
}

/** Rows came or went: those on screen stay where they are, unless the list is at rest at its top. */
function onTimeline() {
  const { posts } = timeline;
  rows.resize(posts.length);
  if (shown !== timeline) scrollTo(0);
  else if (anchor && posts.includes(anchor) && view.top > 0) {
    const moved = posts.indexOf(anchor) - view.first;
    arrivedAbove ||= moved > 0;
    if (moved) scrollTo(scroller.scrollTop + moved * view.row);
  }
  shown = timeline;
  reveal();
}

function reveal() {
  const index = cursorIndex();
  if (index >= 0 && revealed !== timeline.cursor) {
    revealed = timeline.cursor;
    const lowest = (index + 2) * view.row - view.height;
    const top = Math.max(0, Math.min(Math.max(view.top, lowest), index * view.row));
    if (top !== view.top) scrollTo(top);
  }
  render();
}

/** @param {number} top */
function scrollTo(top) {
  if (top || view.top) scroller.scrollTop = top;
  view.top = top && scroller.scrollTop;
}

scroller.onscroll = () => {
  if (view.top === scroller.scrollTop) return;
  const from = view.first;
  view.top = scroller.scrollTop;
  render();
  // Rows that a jump passed over were never on screen.
  const seen = Math.min(view.first, from + Math.ceil(view.height / view.row));
  if (prefs.markOnScroll) mark(timeline.posts.slice(from, seen), "read", true);
};

pill.onclick = () => {
  if (timeline.behind) showList(timeline.query);
  else scroller.scrollTop = 0;
};

new ResizeObserver(() => {
  view.height = scroller.clientHeight;
  view.row = ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
  render();
}).observe(scroller);

on("timeline", onTimeline);
on(["cursor", "post"], reveal);
on(["marks", "tree", "prefs"], render);
setInterval(render, 60_000);
