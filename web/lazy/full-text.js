// The text of a post's page, for feeds that give only a teaser.
import { api } from "../state/api.js";
import { timeline } from "../state/timeline.js";
import { tree } from "../state/tree.js";
import { showNote, showText, shownText, textNote } from "../ui/article.js";
import { button } from "../ui/dom.js";
import { reason } from "../ui/format.js";
import { edit } from "./edits.js";

/** Goes from the feed's text to the page's, and back. */
export async function toggleFullText() {
  const post = timeline.open;
  if (!post) return;
  const { id } = post;
  if (!shownText?.full_text) return fetchText(post, api("POST /posts/{id}/full-text", { id }));
  const { content } = post.full_text
    ? await api("GET /posts/{id}", { id, query: { full_text: false } })
    : post;
  if (post === timeline.open) showText({ ...post, content, full_text: undefined });
}

/** For a subscription that always has full text, when the list came without this post's. @param {Post} post */
export async function completeText(post) {
  if (post !== timeline.open) return;
  if (post.full_text_error) return showNote(failure(post.full_text_error));
  await fetchText(post, api("GET /posts/{id}", { id: post.id }));
}

/** @param {number} id a subscription @returns {Action | undefined} */
export function alwaysAction(id) {
  const subscription = tree.subscriptions.get(id);
  if (!subscription) return;
  const full_text = !subscription.full_text;
  async function run() {
    await edit(
      (data) => Object.assign(data.subscriptions.find((each) => each.id === id) ?? {}, { full_text }),
      () => api("PATCH /subscriptions/{id}", { id, body: { full_text } }),
    );
    if (timeline.open?.subscription_id === id && full_text !== !!shownText?.full_text) await toggleFullText();
  }
  return { label: "Always full text for this feed", checked: !full_text, run };
}

/** @param {Post} post @param {Promise<Post>} request */
async function fetchText(post, request) {
  showNote(textNote("Fetching the full text…"));
  const { content, full_text, full_text_error } = await request.catch((error) => ({
    ...post,
    full_text: undefined,
    full_text_error: reason(error),
  }));
  if (post !== timeline.open) return;
  if (full_text) showText({ ...post, content, full_text });
  else showNote(failure(full_text_error ?? "The site is slow to answer"));
}

/** @param {string} why */
const failure = (why) =>
  textNote(
    `The full text could not be fetched: ${why.replace(/\.$/, "")}. Below is the feed's.`,
    button("Try again", toggleFullText),
  );
