import { ask, checkbox, choice, form } from "../lazy/form.js";
import { showMenu } from "../lazy/menu.js";
import { api, ignoreUnreachable } from "../state/api.js";
import { on } from "../state/bus.js";
import { undoableChange } from "../state/changes.js";
import { route } from "../state/route.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { offerUndo, toast } from "../ui/toast.js";
import { hint, item, rowButton, section, serverList } from "./parts.js";
import { ACTIONS, ruleFields } from "./rule-fields.js";

/** @param {AbortSignal} signal */
export default async function rulesPage(signal) {
  /** @type {Awaited<ReturnType<typeof serverList>>} */
  const list = await serverList(
    async () => (await api("GET /rules")).rules,
    (rule) => row(rule, () => list.reload()),
  );
  on("tree", () => list.reload().catch(ignoreUnreachable), signal);

  const slot = h("div");
  /** @param {string} q */
  function offerForm(q) {
    const { fields, body, query } = ruleFields({ q, action: "read", label: null });
    const existing = checkbox();
    const create = async () => {
      const rule = await api("POST /rules", { body: body() });
      offerForm("").focus();
      await list.reload();
      await (existing.checked ? apply(rule) : toast("The rule now runs on new posts."));
    };
    query.autofocus = !!q;
    fill(slot, form([...fields, choice("Also apply it to existing posts", existing)], "Add rule", create));
    return query;
  }
  offerForm(route.params.get("q") ?? "");
  return [
    hint("A rule marks read, stars or labels the new posts that match a search, before you see them."),
    list.element,
    section("New rule", slot),
  ];
}

/** @param {Rule} rule @param {() => Promise<void>} reload */
function row(rule, reload) {
  const { id, q, action, label, enabled, problem } = rule;
  const box = Object.assign(checkbox(enabled), { ariaLabel: `Enabled: ${q}` });
  box.onchange = () =>
    api("PATCH /rules/{id}", { id, body: { enabled: box.checked } }).then(reload, (error) => {
      box.checked = enabled;
      throw error;
    });
  const menu = rowButton("Edit", q, () =>
    showMenu(
      menu,
      [
        { label: "Change…", run: () => askEdit(rule, reload) },
        { label: "Apply to existing posts", run: () => apply(rule) },
      ],
      [{ label: "Delete", run: () => remove(rule, reload) }],
    ),
  );
  const element = item(
    h("a", { href: `#/all?${new URLSearchParams({ q })}` }, q),
    [
      `${label === null ? ACTIONS[action] : `Label “${label}”`}${enabled ? "" : " · off"}`,
      problem && h("p", { class: "error" }, `Not running: ${problem}`),
    ],
    menu,
  );
  element.prepend(box);
  return element;
}

/** @param {Rule} rule @param {() => Promise<void>} reload */
function askEdit(rule, reload) {
  const { fields, body } = ruleFields(rule);
  ask("Change the rule", fields, "Save", () =>
    api("PATCH /rules/{id}", { id: rule.id, body: body() }).then(reload),
  );
}

/** @param {Rule} rule */
function apply({ id }) {
  const request = () => api("POST /rules/{id}/apply", { id });
  return offerUndo(
    undoableChange(() => () => {}, request).then(({ changed, undo }) =>
      changed
        ? { message: `The rule changed ${count(changed, "post")}.`, undo }
        : { message: "No post needed changing." },
    ),
  );
}

/** @param {Rule} rule @param {() => Promise<void>} reload */
async function remove(rule, reload) {
  // The row may not show the last change yet, and Undo must bring that back.
  const { rules } = await api("GET /rules");
  const { id, q, action, label, enabled } = rules.find((each) => each.id === rule.id) ?? rule;
  const undo = () => api("POST /rules", { body: { q, action, label, enabled } }).then(reload);
  const deleted = api("DELETE /rules/{id}", { id }).then(reload);
  return offerUndo(deleted.then(() => ({ message: "Deleted the rule.", undo })));
}
