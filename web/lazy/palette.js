// Jump to a feed, a folder or a page by typing some of its name.
import { PAGES } from "../pages/registry.js";
import { go } from "../state/route.js";
import { user } from "../state/session.js";
import { tree, unreadAt, unreadIn } from "../state/tree.js";
import { fill, h, icon, setAttribute } from "../ui/dom.js";
import { feedIcon } from "../ui/feed-icon.js";
import { number } from "../ui/format.js";
import { folderPath } from "./edit-dialogs.js";
import { dialog } from "./form.js";

const SHOWN = 10;

/** Ignores case and accents. @param {string} text */
export const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function places() {
  /** @type {(name: string, address: string, symbol: () => Element, unread?: number) => {name: string, folded: string, address: string, symbol: () => Element, unread: number}} */
  const place = (name, address, symbol, unread = 0) => ({
    name,
    folded: fold(name),
    address,
    symbol,
    unread,
  });
  const nodes = new Map(tree.nodes.map((node) => [`#/${node.kind}/${node.id}`, node]));
  return [
    place("All posts", "#/all", () => icon("inbox"), unreadIn()),
    place("Starred", "#/starred", () => icon("star")),
    place("Recently read", "#/recent", () => icon("clock")),
    ...[...nodes].map(([address, node]) =>
      node.kind === "subscription"
        ? place(node.name, address, () => feedIcon(node.id, node.name), unreadAt(node))
        : place(folderPath(node), address, () => icon(node.kind), unreadAt(node)),
    ),
    ...tree.data.labels.map(({ id, name }) => place(name, `#/label/${id}`, () => icon("label"))),
    ...Object.entries(PAGES)
      .filter(([, { admin }]) => !admin || user.admin)
      .map(([name, { title }]) => place(title, `#/${name}`, () => icon("menu"))),
  ];
}

export function show() {
  const all = places();
  const results = h("div", { id: "palette-results", role: "listbox", ariaLabel: "Places" });
  const none = h("p", { role: "status" });
  const search = h("input", {
    role: "combobox",
    ariaLabel: "Name",
    ariaExpanded: "true",
    "aria-controls": results.id,
  });
  const element = dialog("Jump to", search, results, none);
  let active = 0;

  /** @param {number} index */
  const activate = (index) => {
    active = (index + results.children.length) % results.children.length;
    [...results.children].forEach((option, n) => setAttribute(option, "aria-selected", n === active));
    setAttribute(search, "aria-activedescendant", results.children[active]?.id);
  };
  const filter = () => {
    const words = fold(search.value).trim().split(/\s+/);
    const matches = all.filter(({ folded }) => words.every((word) => folded.includes(word)));
    matches.sort((a, b) => Number(b.folded.startsWith(words[0])) - Number(a.folded.startsWith(words[0])));
    const options = matches
      .slice(0, SHOWN)
      .map(({ name, address, symbol, unread }, n) =>
        h(
          "div",
          { id: `place-${n}`, role: "option", onclick: () => (element.close(), go(address)) },
          symbol(),
          h("bdi", { class: "name" }, name),
          unread > 0 && h("span", { class: "hint" }, number(unread)),
        ),
      );
    fill(results, ...options);
    results.hidden = !options.length;
    none.hidden = !results.hidden;
    none.textContent = results.hidden ? "Nothing has that name." : "";
    activate(0);
  };
  search.oninput = filter;
  search.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) activate(active + step);
    else if (event.key === "Enter")
      /** @type {HTMLElement | undefined} */ (results.children[active])?.click();
    else return;
    event.preventDefault();
  };
  filter();
}
