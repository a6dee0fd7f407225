// The search bar. A search is a list's `q` parameter, so it has an address like any view.
import { Problem } from "../state/api.js";
import { on } from "../state/bus.js";
import { go, route, withParams } from "../state/route.js";
import { timeline } from "../state/timeline.js";
import { select } from "./actions.js";
import { h, notice, part, setAttribute, setText } from "./dom.js";
import { reason } from "./format.js";
import { viewName } from "./views.js";

const PAUSE_MS = 120;
/** The lists that a search can stay within. */
const SCOPES = ["folder", "subscription", "label", "starred"];
/** A last word that is text to find: not excluded, and no operator or its value. */
const UNFINISHED =
  /(^|[\s(])((title|author):)?(?!(OR|AND)$)[\p{L}\p{N}][^\s():"“”„*]*(?<=[\p{L}\p{N}\p{M}])$/u;

const bar = part("search");
const box = /** @type {HTMLInputElement} */ (part("search-box"));
let pause = 0;

/** The word being typed counts as a prefix. */
function typed() {
  const inQuotes = box.value.split(/["“”„]/).length % 2 === 0;
  return UNFINISHED.test(box.value) && !inQuotes ? `${box.value}*` : box.value;
}

/** From a saved search, this starts with its query. */
export function startSearch(everywhere = false) {
  if (!route.searching || everywhere) {
    const q = (route.isList && !everywhere && timeline.query.q) || "";
    const within = !everywhere && SCOPES.includes(route.name);
    go(within ? withParams({ q, status: null, post: null }) : `#/all?${new URLSearchParams({ q })}`);
  } else if (route.post) go(withParams({ post: null }), { replace: true });
  box.focus();
  box.select();
}

export const endSearch = () => change({ q: null, everywhere: null, status: null });

/** @param {string | null | undefined} everywhere */
export const setScope = (everywhere) => change({ q: typed(), everywhere: everywhere || null });

/** Text in which a search's matches are marked. @param {{text: string, match: boolean}[]} segments */
export const marked = (segments) => segments.map(({ text, match }) => (match ? h("mark", {}, text) : text));

/** The query with its fault marked, if that is what failed. @param {unknown} error @param {string} q */
export function markedFault(error, q) {
  if (!(error instanceof Problem && error.body.span)) return;
  const { start, end } = error.body.span;
  const [before, fault, after] = [[0, start], [start, end], [end]].map((span) =>
    [...q].slice(...span).join(""),
  );
  return h("code", { class: "fault" }, before, h("mark", {}, fault), after);
}

export function faultNotice() {
  const { error, query } = timeline;
  // As it was typed, without the star that was added.
  const q = route.searching && typed().trim() === query.q ? box.value.trim() : query.q;
  const fault = markedFault(error, q ?? "");
  const text = fault && reason(error);
  return text && Object.assign(notice("search", "Check the search", text, fault), { role: "alert" });
}

/** @param {Record<string, string | null>} params */
function change(params) {
  clearTimeout(pause);
  const address = withParams({ ...params, post: null });
  if (address !== withParams({ post: null })) go(address, { replace: true });
}

function render() {
  bar.hidden = !route.searching;
  if (bar.hidden) return;
  const scopes = part("scope");
  const [here, everywhere] = scopes.children;
  scopes.hidden = !SCOPES.includes(route.name);
  setText(here, viewName());
  setAttribute(here, "aria-pressed", !route.everywhere);
  setAttribute(everywhere, "aria-pressed", route.everywhere);
  setAttribute(box, "aria-invalid", timeline.error instanceof Problem && timeline.error.status === 400);
}

export function startSearchBar() {
  const follow = () => {
    clearTimeout(pause);
    const q = route.params.get("q") ?? "";
    if (q !== typed()) box.value = q;
    render();
  };
  on("route", follow);
  on(["tree", "timeline"], render);
  follow();

  box.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => change({ q: typed() }), PAUSE_MS);
  };
  box.onkeydown = (event) => {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") return endSearch();
    change({ q: typed() });
    select(1);
  };
}
