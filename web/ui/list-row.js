import { prefs } from "../state/prefs.js";
import { withParams } from "../state/route.js";
import { tree } from "../state/tree.js";
import { h, icon, webAddress } from "./dom.js";
import { feedIcon } from "./feed-icon.js";
import { age } from "./format.js";
import { marked } from "./search.js";

/** @param {Pick<Post, "subscription_id" | "feed_title">} post */
export const feedName = (post) =>
  tree.subscriptions.get(post.subscription_id)?.title ?? post.feed_title ?? "";

/** @param {{type: string}} enclosure */
export const isPlayable = ({ type }) => type.startsWith("audio/");

/** Everything that a row is drawn from, so that it is redrawn when that changes. @param {Post} post */
export const rowLook = (post) =>
  JSON.stringify([
    [post.title, post.excerpt, sources(post), age(post.published), prefs.thumbnails],
    [post.labels, post.highlights, post.recommendations?.map(({ id }) => id)],
  ]);

/** @param {Post} post */
const sources = (post) => [...new Set([post, ...(post.duplicates ?? [])].map(feedName))].join(", ");

/** Who recommends a post, and why. @param {Recommendation} recommendation */
export const recommendedBy = ({ by, note }) => [
  h("b", {}, h("bdi", {}, by)),
  note ? `: ${note}` : " recommends this.",
];

/** @param {Post} post @returns {Child[]} */
function summary({ title, excerpt, highlights, recommendations }) {
  const heading = highlights && title ? marked(highlights.title) : [title || excerpt || "Untitled"];
  const text = highlights ? marked(highlights.snippet) : [excerpt];
  const notes = recommendations?.flatMap((each) => [...recommendedBy(each), " "]);
  return [h("strong", {}, ...heading), (title || notes) && h("span", {}, ...(notes ?? text))];
}

/** @param {Post} post */
export function listRow(post) {
  const name = feedName(post);
  const source = prefs.thumbnails && webAddress(post.thumbnail);
  const thumbnail =
    source && h("img", { class: "thumbnail", loading: "lazy", decoding: "async", alt: "", src: source });
  if (thumbnail) thumbnail.onerror = () => thumbnail.remove();
  return h(
    "li",
    { "data-id": post.id },
    h(
      "a",
      { class: "row", href: withParams({ post: post.id }), draggable: false },
      h("span", { class: "dot", role: "img", ariaLabel: "Unread" }),
      h("span", { class: "summary", dir: "auto" }, ...summary(post)),
      h(
        "span",
        { class: "meta" },
        feedIcon(post.subscription_id, name),
        h("bdi", { class: "name" }, sources(post)),
        post.recommendations?.some(({ unread }) => unread) && h("span", { class: "tag new" }, "New"),
        post.labels.length > 0 && h("bdi", { class: "tag" }, post.labels.join(", ")),
        post.enclosures.some(isPlayable) && icon("audio"),
        h("span", { class: "star", role: "img", ariaLabel: "Starred" }, icon("star")),
        h("time", { dateTime: post.published }, age(post.published)),
      ),
      thumbnail,
    ),
  );
}
