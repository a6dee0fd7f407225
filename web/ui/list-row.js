import { prefs } from "../state/prefs.js";
import { withParams } from "../state/route.js";
import { tree } from "../state/tree.js";
import { h, icon, webAddress } from "./dom.js";
import { feedIcon } from "./feed-icon.js";
import { age } from "./format.js";

/** @param {Post} post */
export const feedName = (post) =>
  tree.subscriptions.get(post.subscription_id)?.title ?? post.feed_title ?? "";

/** @param {{type: string}} enclosure */
export const isPlayable = ({ type }) => type.startsWith("audio/");

/** Everything that a row is drawn from, so that it is redrawn when that changes. @param {Post} post */
export const rowLook = (post) =>
  [post.title, post.excerpt, feedName(post), age(post.published), prefs.thumbnails].join();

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
      h(
        "span",
        { class: "summary", dir: "auto" },
        h("strong", {}, post.title || post.excerpt || "Untitled"),
        post.title && h("span", {}, post.excerpt),
      ),
      h(
        "span",
        { class: "meta" },
        feedIcon(post.subscription_id, name),
        h("bdi", { class: "name" }, name),
        post.enclosures.some(isPlayable) && icon("audio"),
        h("span", { class: "star", role: "img", ariaLabel: "Starred" }, icon("star")),
        h("time", { dateTime: post.published }, age(post.published)),
      ),
      thumbnail,
    ),
  );
}
