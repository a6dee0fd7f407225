import { field, form, input } from "../lazy/form.js";
import { api } from "../state/api.js";
import { tree } from "../state/tree.js";
import { fill, h } from "../ui/dom.js";
import { reason } from "../ui/format.js";
import { watch } from "./import-report.js";
import { hint, section } from "./parts.js";

/** @param {AbortSignal} signal */
export default async function importPage(signal) {
  const outcome = h("div");
  const followed = () => new Set(tree.subscriptions.keys());
  /** @param {unknown} error */
  const fail = (error) => fill(outcome, h("p", { class: "error", role: "alert" }, reason(error)));
  /** @param {Set<number>} before */
  const follow = (before) => watch(outcome, before, signal).catch(fail);

  const chooser = h("input", { type: "file" });
  chooser.onchange = async () => {
    const [file, before] = [chooser.files?.[0], followed()];
    if (!file) return;
    fill(outcome, h("p", { role: "status" }, `Sending ${file.name}…`));
    await api("POST /import", { body: file }).then(() => void follow(before), fail);
    chooser.value = "";
  };

  const url = input({ inputMode: "url", autocapitalize: "none", placeholder: "https://rss.example.com" });
  const name = input({ autocapitalize: "none", autocomplete: "off" });
  // Or browsers would fill in the password of this Roarfeed.
  const password = input({ type: "password", autocomplete: "new-password" });
  const account = form(
    [
      field("Address", url),
      field("Name", name),
      field("Password", password, "The one that your apps use. It logs in once, and is not stored."),
    ],
    "Import account",
    async () => {
      const before = followed();
      const body = { url: url.value, name: name.value, password: password.value };
      await api("POST /import/account", { body });
      password.value = "";
      void follow(before);
      outcome.scrollIntoView({ block: "center" });
    },
  );

  const { import: latest } = await api("GET /import");
  if (latest?.running || latest?.error) void follow(followed());
  return [
    hint("An import only adds what is missing, so you can run it again."),
    h(
      "div",
      { class: "card" },
      field(
        "File to import",
        chooser,
        "OPML from any reader, starred items as JSON from FreshRSS or Inoreader, or a Roarfeed export.",
      ),
    ),
    outcome,
    section(
      "Import from another reader",
      hint(
        "Feeds, folders, posts, stars, labels and what you have read, from Miniflux, FreshRSS or any reader with the Google Reader API. Switch that API on in its settings first.",
      ),
      h("div", { class: "card" }, account),
    ),
    section(
      "Export",
      hint("Your feeds and folders, as a file that any reader can import."),
      h("a", { class: "button", href: "api/v1/opml", download: "roarfeed.opml" }, "Download OPML"),
      hint("Those and your posts, stars, labels, saved searches and rules, for another Roarfeed."),
      h("a", { class: "button", href: "api/v1/export", download: "roarfeed.jsonl" }, "Download everything"),
    ),
  ];
}
