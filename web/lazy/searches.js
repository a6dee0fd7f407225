// Saving, changing and explaining searches.
import { api } from "../state/api.js";
import { catchUp } from "../state/live.js";
import { go, route } from "../state/route.js";
import { timeline } from "../state/timeline.js";
import { findSearch } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { offerUndo } from "../ui/toast.js";
import { viewName } from "../ui/views.js";
import { undoableChange } from "../state/changes.js";
import { ask, dialog, field, input, queryInput } from "./form.js";

const SYNTAX = {
  "rust async": "Both words",
  '"borrow checker"': "The exact phrase",
  "optimi*": "Words that start so",
  "rust OR zig": "Either word",
  "-sponsored": "Without the word",
  "fast (rust OR zig)": "Grouped",
  "title:rust author:ada": "In the title, by the author",
  'feed:weekly folder:"Far East"': "In a feed, in a folder",
  "label:todo": "With the label",
  "is:unread is:starred": "In that state",
  "has:audio": "Podcast episodes",
  "after:2024-03-01 before:2025": "Published between",
};

export function showSyntax() {
  const rows = Object.entries(SYNTAX).map(([example, meaning]) =>
    h("div", {}, h("dt", {}, h("code", {}, example)), h("dd", {}, meaning)),
  );
  const note = h("p", { class: "hint" }, "Case and accents are ignored. Rules use the same language.");
  dialog("Search tips", h("dl", { class: "syntax" }, ...rows), note);
}

/** The search on screen, with the list that it stays within put into words. */
export function currentQuery() {
  const { folder, subscription, label, starred, q = "" } = timeline.query;
  const operator = (folder && "folder") || (subscription && "feed") || (label && "label");
  const scope = operator ? `${operator}:"${viewName().replace(/["“”„]/g, "")}"` : starred ? "is:starred" : "";
  return `${scope} ${q}`.trim();
}

/** @param {string} q */
export const makeRule = (q) => go(`#/rules?${new URLSearchParams({ q })}`);

/** @param {SavedSearch} [saved] none saves the search on screen */
export function askSearch(saved) {
  const name = input({
    value: saved?.name ?? timeline.query.q?.replace(/\*$/, "").trim() ?? "",
    dir: "auto",
  });
  const query = queryInput(saved?.q ?? currentQuery());
  ask(
    saved ? "Edit the search" : "Save the search",
    [field("Name", name), field("Search", query)],
    "Save",
    async () => {
      const body = { name: name.value.trim(), q: query.value.trim() };
      const { id } = await (saved
        ? api("PATCH /searches/{id}", { id: saved.id, body })
        : api("POST /searches", { body }));
      await catchUp();
      if (!saved) go(`#/search/${id}`);
    },
  );
  name.select();
}

/** @param {SavedSearch} search */
function markSearchRead({ q }) {
  const request = () => api("POST /posts/mark-read", { body: { q } });
  return offerUndo(
    undoableChange(() => () => {}, request).then(({ marked, undo }) => ({
      message: `Marked ${count(marked, "post")} read.`,
      undo,
    })),
  );
}

/** @param {SavedSearch} search */
async function deleteSearch({ id, name, q, parent_id }) {
  const undo = () => api("POST /searches", { body: { name, q, parent_id } }).then(catchUp);
  if (route.name === "search" && route.id === id) go("#/", { replace: true });
  const deleted = api("DELETE /searches/{id}", { id }).then(catchUp);
  await offerUndo(deleted.then(() => ({ message: `Deleted the search “${name}”.`, undo })));
}

/** @param {number} id @param {(Action | false)[]} placing @returns {(Action | false)[][]} */
export function searchActions(id, placing) {
  const search = findSearch(id);
  if (!search) return [];
  return [
    [
      { label: "Mark all read", run: () => markSearchRead(search) },
      { label: "Make a rule…", run: () => makeRule(search.q) },
    ],
    [{ label: "Rename or edit…", run: () => askSearch(search) }, ...placing],
    [{ label: "Delete search", run: () => deleteSearch(search) }],
  ];
}
