import { on } from "../state/bus.js";
import { go, route } from "../state/route.js";
import { user } from "../state/session.js";
import { button, fill, h, linkButton, notice, part } from "../ui/dom.js";
import { reason } from "../ui/format.js";
import { lazy } from "../ui/lazy.js";
import "./parts.js";
import { PAGES } from "./registry.js";

let visit = new AbortController();
on("route", () => visit.abort());

export async function showPage() {
  if (route.isList) return;
  // The one-time link has done its work.
  if (route.name === "setup") return go("#/", { replace: true });
  visit.abort();
  const { signal } = (visit = new AbortController());
  const pages = Object.entries(PAGES).filter(([, { admin }]) => !admin || user.admin);
  const page = pages.find(([name]) => name === route.name)?.[1];
  const tabs = pages.map(([name, { title }]) =>
    h("a", { href: `#/${name}`, ariaCurrent: name === route.name ? "page" : null }, title),
  );
  const heading = h("h1", { tabIndex: -1 }, page?.title ?? "Not found");
  const sheet = h("div", { class: "sheet" }, heading);
  document.title = `${heading.textContent} · Roarfeed`;
  fill(part("page-tabs"), ...tabs);
  tabs.find((tab) => tab.ariaCurrent)?.scrollIntoView({ inline: "center", block: "nearest" });
  fill(part("page"), sheet);

  const content = await contentOf(page, signal);
  if (signal.aborted) return;
  fill(sheet, heading, ...content);
  /** @type {HTMLElement} */ (sheet.querySelector("[autofocus]") ?? heading).focus();
}

/** @param {typeof PAGES[string] | undefined} page @param {AbortSignal} signal */
async function contentOf(page, signal) {
  if (!page)
    return [
      notice(
        "alert",
        "There is no such page",
        "Its address may be mistyped.",
        linkButton("All posts", "#/all"),
      ),
    ];
  try {
    return await (await lazy(page.load())).default(signal);
  } catch (error) {
    return [notice("alert", "This page could not be loaded", reason(error), button("Try again", showPage))];
  }
}
