// The third pane. It is drawn once for each post, so nothing that arrives later moves the text.
import { api, ignoreUnreachable } from "../state/api.js";
import { on } from "../state/bus.js";
import { timeline } from "../state/timeline.js";
import { tree } from "../state/tree.js";
import { articleBody } from "./article-body.js";
import { button, externalLink, fill, h, icon, notice, part, setAttribute, webAddress } from "./dom.js";
import { fullDate } from "./format.js";
import { lazy } from "./lazy.js";
import { feedName, isPlayable } from "./list-row.js";

const WORDS_A_MINUTE = 230;

export const articleScroller = part("article-scroller");
/** @type {Post | null | undefined} */
let shown = null;

function render() {
  const post = timeline.open;
  if (post !== shown) {
    // Later, so that one layout serves all that the key press changes.
    if (shown) queueMicrotask(() => (articleScroller.scrollTop = 0));
    shown = post;
    part("article-bar").hidden = !post;

    fill(
      articleScroller,
      post
        ? article(post)
        : notice("feed", "No post is open", "Choose one, or press j. Press ? for all the keys."),
    );
    if (post && document.activeElement !== articleScroller) articleScroller.focus({ preventScroll: true });
    if (post?.starred) offerSavedText(post).catch(ignoreUnreachable);
  }
  setAttribute(part("toggle-star"), "aria-pressed", post?.starred);
  setAttribute(part("toggle-unread"), "aria-pressed", post && !post.read);
  part("open-original").hidden = !webAddress(post?.url);
}

/** @param {Post} post */
function article(post, title = post.title, content = post.content ?? "") {
  const body = articleBody(content, post.url);
  const minutes = Math.round((body.textContent ?? "").split(/\s+/).length / WORDS_A_MINUTE);
  const href = tree.subscriptions.has(post.subscription_id) && `#/subscription/${post.subscription_id}`;
  const facts = [post.author, fullDate(post.published), minutes > 1 && `${minutes} min read`];
  return h(
    "article",
    {},
    h(
      "header",
      {},
      h("p", { class: "source", dir: "auto" }, href ? h("a", { href }, feedName(post)) : feedName(post)),
      h("h1", { dir: "auto" }, externalLink(post.url ?? "", title || "Untitled")),
      h("p", { class: "facts" }, ...facts.map((fact) => fact && h("bdi", {}, fact))),
    ),
    ...post.enclosures.map((enclosure) => attachment(post, enclosure)),
    body,
    !content &&
      !post.enclosures.length &&
      post.url &&
      h("p", {}, externalLink(post.url, "Read this post on its site")),
  );
}

/** @param {Post} post @param {Post["enclosures"][number]} enclosure */
function attachment(post, { url, type }) {
  if (!webAddress(url)) return null;
  if (type.startsWith("video/")) return h("video", { src: url, controls: true, preload: "none" });
  if (type.startsWith("image/")) return !post.content?.includes("<img") && h("img", { src: url, alt: "" });
  const play = async () => (await lazy(import("../lazy/player.js"))).play(post, url);
  const name = url.split(/[?#]/)[0].split("/").pop();
  return h(
    "p",
    { class: "attachment" },
    isPlayable({ type }) &&
      h("button", { class: "button primary", onclick: play }, icon("play"), "Play episode"),
    externalLink(url, name || "Attachment"),
  );
}

/** The offer goes after the text, where it moves nothing. @param {Post} post */
async function offerSavedText(post) {
  const { saved } = await api("GET /posts/{id}", { id: post.id });
  if (!saved || post !== shown) return;
  const show = () => {
    fill(articleScroller, article(post, saved.title, saved.content));
    articleScroller.scrollTop = 0;
    articleScroller.focus();
  };
  const text = h("span", {}, "This post was edited after you starred it.");
  articleScroller.firstElementChild?.append(
    h("p", { class: "attachment" }, text, button("Show what you starred", show)),
  );
}

on(["post", "marks"], render);
