import { api } from "../state/api.js";
import { emit } from "../state/bus.js";
import { change } from "../state/changes.js";
import { tree } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { edit, remove } from "./edits.js";
import { ask, checkbox, choice, field, input } from "./form.js";

/** @param {Post | undefined} post */
export function askLabels(post) {
  if (!post) return;
  const before = post.labels;
  const boxes = tree.data.labels.map(({ name }) => ({ name, box: checkbox(before.includes(name)) }));
  const fresh = input({ required: false, dir: "auto" });
  const fields = [
    boxes.length > 0 &&
      h("fieldset", {}, h("legend", {}, "On this post"), ...boxes.map(({ name, box }) => choice(name, box))),
    field("New label", fresh),
  ];
  ask("Labels", fields, "Save", () => {
    const add_labels = boxes
      .filter(({ name, box }) => box.checked && !before.includes(name))
      .map(({ name }) => name);
    const remove_labels = boxes
      .filter(({ name, box }) => !box.checked && before.includes(name))
      .map(({ name }) => name);
    if (fresh.value.trim()) add_labels.push(fresh.value.trim());
    /** @param {string[]} labels */
    const show = (labels) => {
      post.labels = labels;
      emit("marks");
      return () => void show(before);
    };
    return change(
      () => show([...new Set([...before.filter((name) => !remove_labels.includes(name)), ...add_labels])]),
      () => api("POST /posts/state", { body: { ids: [post.id], add_labels, remove_labels } }),
    );
  });
}

/** @param {Label} label @returns {Action[]} */
export const labelActions = (label) => [
  { label: "Rename label…", run: () => askName(label) },
  { label: "Delete label", run: () => deleteLabel(label) },
];

/** @param {Label} label */
function askName({ id, name: value }) {
  const name = input({ value, dir: "auto" });
  // The list asks for its label by name, so the new one shows only when the server has it.
  ask("Rename the label", [field("Name", name)], "Rename", () =>
    edit(
      () => {},
      () => api("PATCH /labels/{id}", { id, body: { name: name.value.trim() } }),
    ),
  );
  name.select();
}

/** @param {Label} label */
const deleteLabel = ({ id, name }) =>
  remove(
    `Deleted the label “${name}”.`,
    (data) => (data.labels = data.labels.filter((label) => label.id !== id)),
    () => api("DELETE /labels/{id}", { id }),
  );
