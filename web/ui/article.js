// The third pane. It is drawn once for each post, so nothing that arrives later moves the text.
import { connection } from "../state/api.js";
import { on } from "../state/bus.js";
import { timeline } from "../state/timeline.js";
import { tree } from "../state/tree.js";
import { articleBody } from "./article-body.js";
import { externalLink, fill, h, icon, notice, part, setAttribute, webAddress } from "./dom.js";
import { fullDate } from "./format.js";
import { lazy } from "./lazy.js";
import { feedName, isPlayable, recommendedBy } from "./list-row.js";
import { marked } from "./search.js";

const WORDS_A_MINUTE = 230;

export const articleScroller = part("article-scroller");
/** @type {Post | null | undefined} */
let shown = null;
/** The open post, with whichever of its texts is on screen. @type {Post | undefined} */
export let shownText;
const note = h("div", { role: "status" });
const labels = h("p", { class: "labels" });

/** @type {(text: string, action?: Child) => HTMLElement} */
export const textNote = (text, action) => h("p", { class: "attachment" }, h("span", {}, text), action);

/** Says something about the text, above it. @param {Child} [content] */
export const showNote = (content) => fill(note, content);

/** Draws the open post with another of its texts. @param {Post} text @param {Child} [about] */
export function showText(text, about) {
  fill(articleScroller, article(text));
  showNote(about);
  articleScroller.scrollTop = 0;
  articleScroller.focus();
}

function render() {
  const post = timeline.open;
  if (post !== shown) {
    // Later, so that one layout serves all that the key press changes.
    if (shown) queueMicrotask(() => (articleScroller.scrollTop = 0));
    shown = post;
    shownText = undefined;
    part("article-bar").hidden = !post;
    showNote();
    fill(
      articleScroller,
      post
        ? article(post)
        : notice("feed", "No post is open", "Choose one, or press j. Press ? for all the keys."),
    );
    if (post && document.activeElement !== articleScroller) articleScroller.focus({ preventScroll: true });
    if (post && connection.online) complete(post).catch(console.warn);
  }
  renderLabels(post?.labels ?? []);
  setAttribute(part("toggle-star"), "aria-pressed", post?.starred);
  setAttribute(part("toggle-unread"), "aria-pressed", post && !post.read);
  part("open-original").hidden = !webAddress(post?.url);
}

/** Fetches what a list does not carry. Not through `lazy`, which would hold back the next key. @param {Post} post */
async function complete(post) {
  if (tree.subscriptions.get(post.subscription_id)?.full_text && !post.full_text) {
    await (await import("../lazy/full-text.js")).completeText(post);
  }
  if (post.starred || post.labels.length) await (await import("../lazy/saved-text.js")).offerSavedText(post);
}

/** @param {string[]} names */
function renderLabels(names) {
  const known = tree.data.labels.filter(({ name }) => names.includes(name));
  const links = known.map(({ id, name }) =>
    h("a", { class: "tag", href: `#/label/${id}`, dir: "auto" }, name),
  );
  if (labels.textContent !== known.map(({ name }) => name).join("")) fill(labels, ...links);
}

/** @param {Twin[]} twins */
const otherSources = (twins) =>
  h(
    "p",
    { class: "facts twins" },
    "Also in ",
    ...twins.map((twin) => h("bdi", {}, externalLink(twin.url ?? "", feedName(twin)))),
  );

/** @param {Post} post */
function article(post) {
  shownText = post;
  const { title, content = "", highlights, duplicates, recommendations = [] } = post;
  const body = articleBody(content, post.url);
  if (highlights?.in_content.length) {
    import("../lazy/highlight.js").then(
      ({ highlight }) => highlight(body, highlights.in_content),
      console.warn,
    );
  }
  const author = highlights && post.author ? h("span", {}, ...marked(highlights.author)) : post.author;
  const minutes = Math.round((body.textContent ?? "").split(/\s+/).length / WORDS_A_MINUTE);
  const href = tree.subscriptions.has(post.subscription_id) && `#/subscription/${post.subscription_id}`;
  const facts = [author, fullDate(post.published), minutes > 1 && `${minutes} min read`];
  return h(
    "article",
    {},
    h(
      "header",
      {},
      h("p", { class: "source", dir: "auto" }, href ? h("a", { href }, feedName(post)) : feedName(post)),
      h(
        "h1",
        { dir: "auto" },
        externalLink(
          post.url ?? "",
          ...(highlights && title ? marked(highlights.title) : [title || "Untitled"]),
        ),
      ),
      h("p", { class: "facts" }, ...facts.map((fact) => fact && h("bdi", {}, fact))),
      duplicates && otherSources(duplicates),
      labels,
    ),
    ...recommendations.map((each) =>
      h("p", { class: "recommendation", dir: "auto" }, ...recommendedBy(each)),
    ),
    note,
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

on(["post", "marks", "tree"], render);
