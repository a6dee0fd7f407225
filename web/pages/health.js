import { unsubscribe } from "../lazy/edits.js";
import { canUnsubscribe, leavesGroup } from "../state/access.js";
import { api } from "../state/api.js";
import { on } from "../state/bus.js";
import { tree } from "../state/tree.js";
import { fill, h, linkButton, notice } from "../ui/dom.js";
import { count, DAY_MS, number } from "../ui/format.js";
import { toast } from "../ui/toast.js";
import { hint, item, items, keepingFocus, rowButton, section, when } from "./parts.js";

const SILENT_DAYS = 90;

/** A feed is in the first group that fits. @type {{title: string, about?: string, fits: (feed: Subscription) => unknown}[]} */
const GROUPS = [
  {
    title: "Failing",
    about: "Roarfeed tries these again, less often the longer they fail.",
    fits: ({ error, gone }) => error || gone,
  },
  {
    title: "Moved",
    about: "Their sites sent Roarfeed to a new address, which it now uses.",
    fits: ({ moved }) => moved,
  },
  {
    title: "Silent",
    about: `These work, but have had no post for ${SILENT_DAYS} days.`,
    fits: ({ last_poll, last_post }) =>
      last_poll && (!last_post || Date.now() - Date.parse(last_post) > SILENT_DAYS * DAY_MS),
  },
  { title: "Healthy", fits: () => true },
];

/** @param {AbortSignal} signal */
export default async function healthPage(signal) {
  const { weeks } = await api("GET /subscriptions/activity");
  const page = h("div");
  function render() {
    const grouped = Map.groupBy(tree.data.subscriptions, (feed) => GROUPS.find(({ fits }) => fits(feed)));
    const sections = GROUPS.map((group) => {
      const feeds = grouped.get(group);
      return (
        feeds &&
        section(
          `${group.title} (${number(feeds.length)})`,
          group.about && hint(group.about),
          items(feeds, (feed) => row(feed, weeks[feed.id] ?? [])),
        )
      );
    });
    const empty =
      !grouped.size &&
      notice(
        "feed",
        "No feeds yet",
        "Their health will show here.",
        linkButton("Add a feed", "#/add", "primary"),
      );
    keepingFocus(page, () => fill(page, empty, ...sections));
  }
  on("tree", render, signal);
  render();
  return [hint("The bars show posts per week, over the last 12 weeks."), page];
}

/** @param {Subscription} feed @param {number[]} weeks */
function row({ id, title, url, error, gone, moved, last_poll, last_post, next_poll }, weeks) {
  const times = [
    last_post ? `Last post ${when(last_post)}` : "No posts",
    last_poll ? `checked ${when(last_poll)}` : "not checked yet",
    next_poll && !gone && Date.parse(next_poll) > Date.now() + 60_000 && `next ${when(next_poll)}`,
  ];
  const retry = () =>
    api("POST /refresh", { body: { subscription: id } }).then(() => toast(`Checking “${title}”.`));
  return item(
    h("a", { href: `#/subscription/${id}` }, title),
    [error && h("p", { class: "error" }, error), (error || moved) && url, times.filter(Boolean).join(" · ")],
    plot(weeks),
    rowButton(error ? "Retry" : "Check", title, retry),
    canUnsubscribe(id) &&
      rowButton(
        leavesGroup(id) ? "Remove for the group" : "Unsubscribe",
        title,
        () => unsubscribe([id]),
        "danger",
      ),
  );
}

/** @param {number[]} weeks */
function plot(weeks) {
  const most = Math.max(1, ...weeks);
  const bars = weeks.map((posts) => {
    const bar = h("span", { class: posts ? "" : "none", title: count(posts, "post") });
    bar.style.height = `${(100 * posts) / most}%`;
    return bar;
  });
  return h(
    "span",
    { class: "plot", role: "img", ariaLabel: `Posts per week, oldest first: ${weeks.join(", ")}` },
    ...bars,
  );
}
