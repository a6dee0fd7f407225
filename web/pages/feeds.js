// Renaming, moving and unsubscribing, one feed or many at a time.
import { askFolders, askName, askNewFolder, folderPath } from "../lazy/edit-dialogs.js";
import { unsubscribe } from "../lazy/edits.js";
import { checkbox, choice } from "../lazy/form.js";
import { fold } from "../lazy/palette.js";
import { canUnsubscribe } from "../state/access.js";
import { on } from "../state/bus.js";
import { tree } from "../state/tree.js";
import { button, fill, h, linkButton, notice } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { hint, item, items, keepingFocus, rowButton } from "./parts.js";

/** @param {AbortSignal} signal */
export default function feedsPage(signal) {
  /** @type {Set<number>} */
  const selected = new Set();
  const filter = h("input", {
    type: "search",
    ariaLabel: "Filter",
    placeholder: "Title, folder or address",
    oninput: render,
  });
  const all = checkbox();
  const tally = h("span");
  const bulk = [
    button("Move…", () => askFolders(chosen())),
    button("Unsubscribe", () => unsubscribe(chosen()), "danger"),
  ];
  const list = h("div");
  /** @type {ReturnType<typeof feeds>} */
  let matches = [];
  /** Only what the filter shows is acted on. */
  const selectable = () => matches.map(({ node }) => node.id).filter(canUnsubscribe);
  const chosen = () => selectable().filter((id) => selected.has(id));

  function renderSelection() {
    const { length } = chosen();
    tally.textContent = length ? `${number(length)} selected` : `Select all ${number(selectable().length)}`;
    all.checked = length > 0 && length === selectable().length;
    all.indeterminate = length > 0 && !all.checked;
    for (const action of bulk) action.disabled = !length;
  }
  /** @param {number} id @param {boolean} wanted */
  const select = (id, wanted) => (wanted ? selected.add(id) : selected.delete(id));
  all.onchange = () => {
    for (const id of selectable()) select(id, all.checked);
    render();
  };

  /** @param {(typeof matches)[number]} feed */
  function row({ node, details }) {
    const box = Object.assign(checkbox(selected.has(node.id)), { ariaLabel: `Select ${node.name}` });
    box.disabled = !canUnsubscribe(node.id);
    box.onchange = () => (select(node.id, box.checked), renderSelection());
    const rename = rowButton("Rename", node.name, () => askName(node));
    const element = item(
      h("a", { href: `#/subscription/${node.id}` }, node.name),
      [h("p", { class: "hint name", title: details }, details)],
      rename,
    );
    element.prepend(box);
    return element;
  }
  function render() {
    const wanted = fold(filter.value.trim());
    matches = feeds().filter(({ node, details }) => fold(`${node.name} ${details}`).includes(wanted));
    const empty = wanted
      ? hint("No feed matches.")
      : notice(
          "feed",
          "No feeds yet",
          "Add one, or import many.",
          linkButton("Add a feed", "#/add", "primary"),
        );
    keepingFocus(list, () => fill(list, matches.length ? items(matches, row) : empty));
    renderSelection();
  }
  on("tree", render, signal);
  render();
  return [
    h(
      "div",
      { class: "inline" },
      filter,
      button("New folder", () => askNewFolder(null)),
    ),
    h("div", { class: "inline bulk" }, choice(tally, all), h("span", { class: "spacer" }), ...bulk),
    list,
  ];
}

function feeds() {
  const places = Map.groupBy(
    tree.nodes.filter(({ kind }) => kind === "subscription"),
    ({ id }) => id,
  );
  return [...places].map(([id, nodes]) => {
    const folders = nodes.flatMap(({ parent }) => (parent ? folderPath(parent) : [])).join(", ");
    return {
      node: nodes[0],
      details: [folders, tree.subscriptions.get(id)?.url ?? "through a group"].filter(Boolean).join(" · "),
    };
  });
}
