// Every view has an address: #/folder/3?status=all&order=oldest&post=17
import { emit } from "./bus.js";
import { prefs } from "./prefs.js";
import { findGroup, findLabel, findSearch } from "./tree.js";

/** What each kind of list asks the server for. Any other name is a page. @type {Record<string, (id: number) => ListQuery | undefined>} */
const LISTS = {
  "": () => ({}),
  all: () => ({}),
  folder: (folder) => ({ folder }),
  subscription: (subscription) => ({ subscription }),
  starred: () => ({ starred: true, status: "all" }),
  recent: () => ({ order: "recent", status: "read" }),
  label: (id) => findLabel(id) && { label: findLabel(id)?.name, status: "all" },
  search: (id) => findSearch(id) && { q: findSearch(id)?.q },
  recommended: (group) =>
    findGroup(group)?.status === "active"
      ? { group, order: undefined, seed: undefined, status: "all" }
      : undefined,
};

export let route = parse();
/** As they were when this list was entered: another tab may change them meanwhile. */
let defaults = { ...prefs };

function parse() {
  const [path, ...search] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const params = new URLSearchParams(search.join("?"));
  const isList = Object.hasOwn(LISTS, name);
  return {
    path,
    name,
    id: Number(id) || 0,
    params,
    isList,
    searching: isList && params.has("q"),
    /** The search goes beyond the list that it was started in. */
    everywhere: params.has("everywhere"),
    post: (isList && Number(params.get("post"))) || 0,
  };
}

/** The current list's query: what the address leaves out is as it was last chosen. None if the list is gone. */
export function listQuery() {
  const { params, name, id, searching, everywhere } = route;
  const list = LISTS[everywhere ? "all" : name](id);
  if (!list) return;
  const order = params.get("order") ?? defaults.order;
  const query = /** @type {ListQuery} */ ({
    q: params.get("q")?.trim() || undefined,
    status: params.get("status") ?? (searching ? "all" : defaults.status),
    order,
    seed: order === "random" && name !== "recent" ? Number(params.get("seed") ?? defaults.seed) : undefined,
    ...list,
  });
  return { ...query, fold: (prefs.fold && !isHandPicked(query)) || undefined };
}

/** The posts of such a list were chosen one by one, so each is shown, read or not. @param {ListQuery} query */
export const isHandPicked = ({ starred, label, group, order }) =>
  !!(starred || label || group) || order === "recent";

/** The current address with some parameters changed. @param {Record<string, string | number | null>} changes */
export function withParams(changes) {
  const params = new URLSearchParams(route.params);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) params.delete(name);
    else params.set(name, String(value));
  }
  return `#/${route.path || "all"}${params.size ? "?" : ""}${params}`;
}

/** @param {string} address */
export function go(address, { replace = false } = {}) {
  if (replace || address === location.hash) history.replaceState(history.state, "", address);
  else history.pushState({ from: location.hash || "#/" }, "", address);
  follow();
}

/** Leaves the post or the list, by the way it was entered if possible, so that Back stays in step. */
export function goUp() {
  const above = route.post ? withParams({ post: null }) : "#/";
  if (history.state?.from === above) history.back();
  else go(above, { replace: true });
}

function follow() {
  const { path } = route;
  route = parse();
  if (route.path !== path) defaults = { ...prefs };
  emit("route");
}

addEventListener("hashchange", follow);
