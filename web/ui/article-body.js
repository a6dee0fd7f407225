import { h } from "./dom.js";

/**
 * The only place where text becomes markup. The server has sanitised it, and the page's
 * Content-Security-Policy stands behind that.
 * @param {string} html
 * @param {string | null | undefined} url the post's own address
 */
export function articleBody(html, url) {
  // Inert, so that nothing loads before it is prepared.
  // eslint-disable-next-line no-restricted-syntax
  const { content } = h("template", { innerHTML: html });
  for (const image of content.querySelectorAll("img")) {
    Object.assign(image, { alt: image.alt, loading: "lazy", decoding: "async" });
  }
  for (const media of content.querySelectorAll("audio, video"))
    Object.assign(media, { controls: true, preload: "none" });
  for (const link of content.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  for (const table of content.querySelectorAll("table")) {
    const frame = h("div", { class: "table", tabIndex: 0 });
    table.replaceWith(frame);
    frame.append(table);
  }
  for (const code of content.querySelectorAll("pre")) Object.assign(code, { tabIndex: 0, dir: "ltr" });
  for (const block of content.children) if (!block.hasAttribute("dir")) block.setAttribute("dir", "auto");

  // Whatever levels a site uses, a screen reader hears an outline below the title.
  const outline = ["H0"];
  for (const heading of content.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    while (outline[outline.length - 1] >= heading.tagName) outline.pop();
    heading.ariaLevel = String(outline.push(heading.tagName));
  }

  const body = h("div", { class: "body", dir: "auto" }, content);
  body.onclick = (event) => followFootnote(event, body, url);
  return body;
}

/** A link within the post scrolls to its target, and never changes the reader's address. @param {MouseEvent} event @param {HTMLElement} body @param {string | null | undefined} url */
function followFootnote(event, body, url) {
  const [page, fragment] =
    /** @type {Element} */ (event.target).closest("a")?.getAttribute("href")?.split("#") ?? [];
  if (!fragment || (page && page !== url?.split("#")[0])) return;
  const target = body.querySelector(`[id="${CSS.escape(fragment)}"]`);
  if (target || !page) event.preventDefault();
  target?.scrollIntoView({ block: "center" });
}
