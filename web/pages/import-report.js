// How an import is going, and what came of it.
import { api } from "../state/api.js";
import { on } from "../state/bus.js";
import { catchUp } from "../state/live.js";
import { tree } from "../state/tree.js";
import { fill, h, linkButton } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { hint, item, items, section } from "./parts.js";

/** @typedef {Reply<"POST /import">["summary"]} Summary */

const ASK_EVERY_MS = 300;
const AGAIN = "What was imported stays, and importing again adds only the rest.";

/** Shows the latest import until it ends. @param {HTMLElement} area @param {Set<number>} before the subscriptions that it found @param {AbortSignal} signal */
export async function watch(area, before, signal) {
  const progress = h("progress", { ariaLabel: "Import" });
  const sofar = h("p");
  const status = h("p", { role: "status" }, "Importing. It goes on if you leave this page.");
  fill(area, status, progress, sofar);
  while (!signal.aborted) {
    const { import: job } = await api("GET /import");
    if (!job) throw new Error(`The server has restarted. ${AGAIN}`);
    const posts = job.summary.posts_added + job.summary.posts_found;
    if (job.error) throw new Error(posts ? `${job.error} ${AGAIN}` : job.error);
    if (!job.running) {
      await catchUp();
      return fill(area, report(job.summary, before, signal));
    }
    if (job.share !== null) progress.value = job.share;
    if (posts) sofar.textContent = `${count(posts, "post")} so far.`;
    await new Promise((resume) => setTimeout(resume, ASK_EVERY_MS));
  }
}

/** Follows the first fetches. @param {Summary} summary @param {Set<number>} before @param {AbortSignal} signal */
function report(summary, before, signal) {
  const { added, existing, folders, problems, starred, searches, rules, posts_left_out: leftOut } = summary;
  const posts = summary.posts_added + summary.posts_found;
  const progress = h("progress", { ariaLabel: "Feeds fetched" });
  const status = h("p", { role: "status" });
  const failures = h("div");
  function render() {
    const fresh = tree.data.subscriptions.filter(({ id }) => !before.has(id));
    const fetched = fresh.filter(({ last_poll }) => last_poll).length;
    const failed = fresh.filter(({ error }) => error);
    Object.assign(progress, { max: fresh.length || 1, value: fetched });
    progress.hidden = status.hidden = !fresh.length;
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
  const history = `Imported ${count(posts, "post")}, ${number(starred)} of them starred`;
  const onlyPosts = posts > 0 && added + existing + folders === 0;
  return section(
    onlyPosts ? history : `Added ${count(added, "feed")} and ${count(folders, "folder")}`,
    existing > 0 && hint(`You already followed ${count(existing, "feed")} of this import.`),
    posts > 0 && !onlyPosts && hint(`${history}.`),
    searches + rules > 0 && hint(`Saved searches added: ${number(searches)}. Rules added: ${number(rules)}.`),
    leftOut > 0 &&
      hint(
        `Left out ${count(leftOut, "post")} with no star or label, from feeds that you do not follow. To get them, import the OPML file and then this again.`,
      ),
    progress,
    status,
    linkButton("Start reading", "#/all", "primary"),
    problems.length > 0 && h("h3", {}, `${count(problems.length, "item")} could not be imported`),
    items(problems, ({ line, title, reason }) =>
      item(title || "Untitled", [line ? `Line ${line}: ${reason}` : reason]),
    ),
    failures,
  );
}
