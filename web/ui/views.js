// The links above the tree: the fixed lists, recommendations, invitations and labels.
import { on } from "../state/bus.js";
import { prefs, setPrefs } from "../state/prefs.js";
import { route } from "../state/route.js";
import { findGroup, findLabel, findNode, tree } from "../state/tree.js";
import { fill, h, icon, part, setAttribute } from "./dom.js";
import { number } from "./format.js";

/** @type {Record<string, string>} */
const NAMES = { "": "All posts", all: "All posts", starred: "Starred", recent: "Recently read" };

/** @param {Group} group */
const recommendedIn = ({ name }) => `Recommended in ${name}`;

/** What the current list is called. */
export function viewName() {
  const { name, id } = route;
  const group = name === "recommended" && findGroup(id);
  if (group) return recommendedIn(group);
  return NAMES[name] ?? (name === "label" ? findLabel(id) : findNode(name, id))?.name ?? "Not found";
}

/** @typedef {[href: string, symbol: string, name: string, unread?: number]} Link */

/** Leaves equal links alone, and so the focus in them. @param {HTMLElement} slot @param {Link[]} links */
function show(slot, links) {
  const look = JSON.stringify(links);
  if (slot.dataset.look === look) return;
  slot.dataset.look = look;
  const rows = links.map(([href, symbol, name, unread]) =>
    h(
      "a",
      { class: "tree-row", href, title: name },
      icon(symbol),
      h("bdi", { class: "name" }, name),
      h("span", { class: "count" }, unread ? number(unread) : ""),
    ),
  );
  fill(slot, ...rows);
}

/** @param {Group} group @returns {Link[]} */
function groupLinks(group) {
  if (group.status === "invited") return [["#/groups", "people", `Invitation to ${group.name}`]];
  if (!group.status) return [];
  return [[`#/recommended/${group.id}`, "note", recommendedIn(group), group.unread_recommendations]];
}

export function startViews() {
  const section = /** @type {HTMLDetailsElement} */ (part("labels"));
  const render = () => {
    const { groups, labels } = tree.data;
    show(part("group-links"), groups.flatMap(groupLinks));
    show(
      part("label-links"),
      labels.map(({ id, name }) => [`#/label/${id}`, "label", name]),
    );
    section.hidden = !labels.length;
    for (const link of part("views").querySelectorAll("a")) {
      setAttribute(link, "aria-current", link.hash === `#/${route.path || "all"}` ? "page" : null);
    }
  };
  section.open = prefs.showLabels;
  section.ontoggle = () => section.open === prefs.showLabels || setPrefs({ showLabels: section.open });
  on(["tree", "route"], render);
  render();
}
