import { COMMANDS } from "../ui/commands.js";
import { h } from "../ui/dom.js";
import { dialog } from "./form.js";

/** Keys that the tree handles itself. */
const TREE = [
  { keys: ["↑", "↓"], label: "Move" },
  { keys: ["←", "→"], label: "Collapse or expand" },
  { keys: ["."], label: "Menu: rename, move, unsubscribe" },
];

export function show() {
  const groups = Object.entries({ ...COMMANDS, "In the tree": TREE }).map(([heading, commands]) => {
    const rows = Object.values(commands).map(
      (/** @type {{keys?: string[], label?: string}} */ { keys, label }) =>
        keys && h("div", {}, h("dt", {}, label), h("dd", {}, ...keys.map((key) => h("kbd", {}, key)))),
    );
    return h("section", {}, h("h3", {}, heading), h("dl", {}, ...rows));
  });
  dialog("Keyboard shortcuts", h("div", { class: "keys" }, ...groups)).classList.add("wide");
}
