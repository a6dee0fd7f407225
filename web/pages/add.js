import { folderSelect } from "../lazy/edit-dialogs.js";
import { field, form, input } from "../lazy/form.js";
import { api } from "../state/api.js";
import { catchUp } from "../state/live.js";
import { go, route } from "../state/route.js";
import { tree } from "../state/tree.js";
import { fill, h, linkButton } from "../ui/dom.js";
import { age } from "../ui/format.js";
import { toast } from "../ui/toast.js";
import { hint, section } from "./parts.js";

/** @param {AbortSignal} signal */
export default function addPage(signal) {
  // Any site can link here with an address, so nothing is fetched until the user asks.
  const value = route.params.get("url") ?? "";
  const address = input({
    value,
    inputMode: "url",
    autocapitalize: "none",
    spellcheck: false,
    autofocus: true,
    placeholder: "example.com",
  });
  const found = h("div", { ariaLive: "polite" });

  async function find() {
    const typed = address.value.trim();
    const url = /^(https?|feed):/i.test(typed) ? typed : `https://${typed}`;
    fill(found, hint("Looking for feeds…"));
    const { feeds } = await api("POST /discover", { body: { url } }).finally(() => fill(found));
    if (!feeds.length)
      throw new Error("No feed was found there. If the site shows a feed's address, try that.");
    fill(found, ...feeds.map((feed) => preview(feed, signal)));
  }
  return [
    form([field("The address of a site or a feed", address)], "Find feeds", find),
    found,
    bookmarklet(),
  ];
}

/** @param {Reply<"POST /discover">["feeds"][number]} feed @param {AbortSignal} signal */
function preview({ url, title, posts }, signal) {
  const folder = folderSelect(0);
  async function subscribe() {
    const folder_ids = Number(folder.value) ? [Number(folder.value)] : [];
    const subscription = await api("POST /subscriptions", { body: { url, folder_ids } });
    await catchUp();
    toast(`Subscribed to “${subscription.title}”.`);
    if (!signal.aborted) go(`#/subscription/${subscription.id}`);
  }
  const existing = tree.data.subscriptions.find((subscription) => subscription.url === url);
  const latest = posts.map((post) =>
    h(
      "li",
      {},
      h("bdi", { class: "name" }, post.title || "Untitled"),
      post.published && h("span", { class: "hint" }, age(post.published)),
    ),
  );
  return h(
    "section",
    { class: "card" },
    h("h2", { dir: "auto" }, title || "Untitled feed"),
    hint(url),
    latest.length ? h("ul", { class: "preview" }, ...latest) : h("p", {}, "It has no posts at present."),
    existing
      ? linkButton("Already subscribed: open it", `#/subscription/${existing.id}`)
      : form([field("Folder", folder)], "Subscribe", subscribe),
  );
}

function bookmarklet() {
  const target = JSON.stringify(`${location.origin}${location.pathname}#/add?url=`);
  const script = `void open(${target}+encodeURIComponent(location.href),"_blank","noopener")`;
  const link = linkButton("Add to Roarfeed", `javascript:${encodeURIComponent(script)}`);
  link.onclick = (event) => {
    event.preventDefault();
    toast("Drag this button to your bookmarks bar.");
  };
  return section(
    "Bookmarklet",
    hint("Drag this to your bookmarks bar. Click it there on any site that you want to follow."),
    link,
  );
}
