import { field, form, select } from "../lazy/form.js";
import { api } from "../state/api.js";
import { on } from "../state/bus.js";
import { user } from "../state/session.js";
import { describe, undoAction } from "../ui/app-undo.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { copyable, hint, item, rowButton, section, serverList, when } from "./parts.js";

const ROOT = location.origin + location.pathname.replace(/\/$/, "");

/** As docs/apps.md has them. @type {Record<string, {type: string, path?: string}>} */
const APPS = {
  NetNewsWire: { type: "FreshRSS" },
  Reeder: { type: "FreshRSS" },
  "Capy Reader": { type: "FreshRSS" },
  ReadYou: { type: "Google Reader", path: "/" },
  NewsFlash: { type: "FreshRSS" },
  "RSS Guard": { type: "Google Reader API" },
  "Fluent Reader": { type: "Google Reader API" },
  FeedMe: { type: "FreshRSS" },
  Unread: { type: "FreshRSS" },
  newsboat: { type: "feedhq" },
  "Another Google Reader app": { type: "Google Reader or FreshRSS" },
  "A Fever app": { type: "Fever", path: "/fever/" },
};

/** @param {AbortSignal} signal */
export default async function appsPage(signal) {
  const app = select(Object.keys(APPS).map((name) => [name, name]));
  const steps = h("div", { ariaLive: "polite" });
  const connect = form([field("App", app)], "Make a password", async () => {
    const name = app.value;
    const { token } = await api("POST /tokens", { body: { name } });
    fill(steps, instructions(name, token));
  });
  return [
    hint(
      "Read on a phone or a desktop app, in step with this reader. Each app gets a password of its own, which you can revoke under ",
      h("a", { href: "#/account" }, "Account"),
      ".",
    ),
    connect,
    steps,
    await undoSection(signal),
  ];
}

/** @param {string} name @param {string} token */
function instructions(name, token) {
  const { type, path = "" } = APPS[name];
  const values = { Address: ROOT + path, "User name": user.name, Password: token };
  const content =
    name === "newsboat"
      ? [hint("Add these lines to its config file."), h("pre", { tabIndex: 0 }, newsboatConfig(token))]
      : [
          hint("Add an account of the type ", h("strong", {}, type), ", and enter:"),
          ...Object.entries(values).map(([label, value]) =>
            h("div", { class: "field" }, label, copyable(label, value)),
          ),
        ];
  return h(
    "section",
    { class: "card steps" },
    h("h2", {}, name),
    ...content,
    hint("The password is not shown again."),
    /^(localhost|127\.|\[::1])/.test(location.hostname) &&
      hint("This address works only on this computer. On another device, use the server's name in it."),
  );
}

/** @param {string} token */
const newsboatConfig = (token) =>
  [
    'urls-source "feedhq"',
    `feedhq-url "${ROOT}"`,
    `feedhq-login "${user.name.replace(/["\\`]/g, "\\$&")}"`,
    `feedhq-password "${token}"`,
    "feedhq-min-items 100",
    'feedhq-flag-star "s"',
    "# Without this, newsboat sends the password to feedhq.org.",
    "feedhq-show-special-feeds no",
  ].join("\n");

/** @param {AbortSignal} signal */
async function undoSection(signal) {
  /** @type {Awaited<ReturnType<typeof serverList>>} */
  const list = await serverList(
    async () => (await api("GET /undo")).actions,
    (action) => {
      const undo = () => undoAction(action).then(() => toast("Undone."));
      const text = describe(action);
      return item(
        text,
        [when(action.at)],
        rowButton("Undo", text, () => undo().finally(list.reload)),
      );
    },
  );
  on("undoable", list.reload, signal);
  return section(
    "Undo",
    hint("The last 20 bulk changes of the past 30 days are listed here, such as an app's “mark all read”."),
    list.element,
  );
}
