import { field } from "../lazy/form.js";
import { api } from "../state/api.js";
import { on } from "../state/bus.js";
import { catchUp } from "../state/live.js";
import { tree } from "../state/tree.js";
import { fill, h, linkButton } from "../ui/dom.js";
import { count, number, reason } from "../ui/format.js";
import { hint, item, items, section } from "./parts.js";

/** @param {AbortSignal} signal */
export default function importPage(signal) {
  const chooser = h("input", { type: "file" });
  const outcome = h("div");
  chooser.onchange = async () => {
    const file = chooser.files?.[0];
    if (!file) return;
    const before = new Set(tree.subscriptions.keys());
    fill(outcome, h("p", { role: "status" }, `Reading ${file.name}…`));
    try {
      const summary = await api("POST /opml", { body: file });
      await catchUp();
      fill(outcome, report(summary, before, signal));
    } catch (error) {
      fill(outcome, h("p", { class: "error", role: "alert" }, reason(error)));
    }
    chooser.value = "";
  };
  return [
    hint(
      "Every reader can export its feeds as an OPML file. Folders and their order are kept, and feeds that you already follow are left alone.",
    ),
    h("div", { class: "card" }, field("OPML file", chooser)),
    outcome,
    section(
      "Export",
      hint("Your feeds and folders, as a file that any reader can import."),
      h("a", { class: "button", href: "api/v1/opml", download: "roarfeed.opml" }, "Download OPML"),
    ),
  ];
}

/** Follows the first fetches. @param {Reply<"POST /opml">} summary @param {Set<number>} before @param {AbortSignal} signal */
function report({ added, existing, folders, problems }, before, signal) {
  const progress = h("progress", { ariaLabel: "Feeds fetched", hidden: !added });
  const status = h("p", { role: "status", hidden: !added });
  const failures = h("div");
  function render() {
    const fresh = tree.data.subscriptions.filter(({ id }) => !before.has(id));
    const fetched = fresh.filter(({ last_poll }) => last_poll).length;
    const failed = fresh.filter(({ error }) => error);
    Object.assign(progress, { max: fresh.length || 1, value: fetched });
    status.textContent = `Fetched ${number(fetched)} of ${count(fresh.length, "feed")}.`;
    fill(
      failures,
      failed.length > 0 &&
        h("h3", {}, `${count(failed.length, "feed")} could not be fetched, and will be tried again`),
      items(failed, ({ title, url, error }) => item(title, [url, error])),
    );
  }
  on("tree", render, signal);
  render();
  return section(
    `Added ${count(added, "feed")} and ${count(folders, "folder")}`,
    existing > 0 && hint(`You already followed ${count(existing, "feed")} of this file.`),
    progress,
    status,
    linkButton("Start reading", "#/all", "primary"),
    problems.length > 0 && h("h3", {}, `${count(problems.length, "outline")} could not be imported`),
    items(problems, ({ line, title, reason }) =>
      item(title || "Untitled", [line ? `Line ${line}: ${reason}` : reason]),
    ),
    failures,
  );
}
