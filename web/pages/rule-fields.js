// What a rule is made of, with a preview of what it matches.
import { field, input, queryInput, select } from "../lazy/form.js";
import { showSyntax } from "../lazy/searches.js";
import { api } from "../state/api.js";
import { coalesce } from "../state/bus.js";
import { tree } from "../state/tree.js";
import { fill, h } from "../ui/dom.js";
import { age, count, number, reason } from "../ui/format.js";
import { marked, markedFault } from "../ui/search.js";
import { hint } from "./parts.js";

const PREVIEWED = 5;
const REST_MS = 200;

export const ACTIONS = { read: "Mark read", star: "Star", label: "Label" };

/** @param {Pick<Rule, "q" | "action" | "label">} rule */
export function ruleFields(rule) {
  const query = queryInput(rule.q);
  const action = select(Object.entries(ACTIONS), rule.action);
  const names = h(
    "datalist",
    { id: `labels-${Date.now()}` },
    ...tree.data.labels.map(({ name }) => h("option", { value: name })),
  );
  const label = input({ value: rule.label ?? "", dir: "auto" });
  label.setAttribute("list", names.id);
  const labelField = field("Label name", label);
  const offerLabel = () => void (labelField.hidden = label.disabled = action.value !== "label");
  action.onchange = offerLabel;
  offerLabel();

  const matches = h("div", { class: "matches", ariaLive: "polite" });
  const update = coalesce(async () => fill(matches, ...(await preview(query.value))), REST_MS);
  query.oninput = update;
  update();

  const tips = h("button", { type: "button", class: "link", onclick: showSyntax }, "Search tips");
  return {
    query,
    fields: [
      h("div", { class: "field" }, field("Posts that match", query), hint(tips)),
      matches,
      h("div", { class: "columns" }, field("Action", action), labelField, names),
    ],
    body: () => ({
      q: query.value.trim(),
      action: /** @type {Rule["action"]} */ (action.value),
      label: label.disabled ? undefined : label.value.trim(),
    }),
  };
}

/** @param {string} q @returns {Promise<Child[]>} */
async function preview(q) {
  if (!q.trim()) return [];
  try {
    const [{ total, unread }, { posts }] = await Promise.all([
      api("GET /rules/preview", { query: { q } }),
      api("GET /posts", { query: { q, limit: PREVIEWED, highlight: true } }),
    ]);
    if (!total) return [hint("It matches no post so far.")];
    const rows = posts.map(({ title, highlights, published }) =>
      h(
        "li",
        {},
        h("bdi", { class: "name" }, ...(highlights ? marked(highlights.title) : [title])),
        h("span", { class: "hint" }, age(published)),
      ),
    );
    return [
      hint(`It matches ${count(total, "post")} so far, ${number(unread)} unread.`),
      h("ul", { class: "preview" }, ...rows),
    ];
  } catch (error) {
    return [markedFault(error, q), h("p", { class: "error" }, reason(error))];
  }
}
