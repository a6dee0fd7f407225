import { h } from "../ui/dom.js";

/** Resolves when a stylesheet applies, so that nothing is shown unstyled. @param {string} href */
export const stylesheet = (href) =>
  new Promise((onload, onerror) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload, onerror })),
  );

await stylesheet(import.meta.resolve("./lazy.css"));
