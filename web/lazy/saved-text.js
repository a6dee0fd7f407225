import { api } from "../state/api.js";
import { timeline } from "../state/timeline.js";
import { articleScroller, showText, textNote } from "../ui/article.js";
import { button } from "../ui/dom.js";

/** Offers the text that was starred or labelled, after the current one, where that moves nothing. @param {Post} post */
export async function offerSavedText(post) {
  const { saved } = await api("GET /posts/{id}", { id: post.id });
  if (!saved || post !== timeline.open) return;
  const offer = textNote(
    "This post was edited after you saved it.",
    button("Show what you saved", showSaved),
  );
  const append = () => articleScroller.firstElementChild?.append(offer);
  function showSaved() {
    const back = button("Show the current text", () => (showText(post), append()));
    showText(
      { ...post, ...saved, highlights: undefined },
      textNote("This is the text that you saved.", back),
    );
  }
  append();
}
