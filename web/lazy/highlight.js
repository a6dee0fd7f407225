import { h } from "../ui/dom.js";

/** A letter of a script that puts spaces between its words. */
const SPACED = String.raw`[[\p{L}\p{N}]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]]`;
const EDGE = `(?:(?<!${SPACED})|(?!${SPACED}))`;

/** Marks a search's matches in a post. Nothing moves. @param {Element} body @param {string[]} spellings */
export function highlight(body, spellings) {
  const choices = spellings
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"));
  const pattern = new RegExp(`${EDGE}(${choices.join("|")})${EDGE}`, "v");
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const pieces = text.data.split(pattern);
    if (pieces.length > 1)
      text.replaceWith(...pieces.map((piece, n) => (n % 2 ? h("mark", {}, piece) : piece)));
  }
}
