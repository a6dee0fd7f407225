import { field, form, input, newPassword, PASSWORD_HINT } from "../lazy/form.js";
import { api } from "../state/api.js";
import { logOut, user } from "../state/session.js";
import { button, fill, h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { copyable, hint, item, rowButton, section, serverList, when } from "./parts.js";

/** The first that a User-Agent names is the true one. */
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Windows: "Windows",
  Macintosh: "macOS",
  Linux: "Linux",
};

export default async function accountPage() {
  const [logins, tokens] = await Promise.all([loginList(), tokenSection()]);
  return [
    h(
      "div",
      { class: "inline" },
      hint("Logged in as ", h("strong", {}, user.name), "."),
      h("span", { class: "spacer" }),
      button("Log out", logOut),
    ),
    passwordSection(logins.reload),
    section("Logins", hint("The browsers where you are logged in."), logins.element),
    tokens,
  ];
}

/** @param {() => Promise<void>} reloadLogins */
function passwordSection(reloadLogins) {
  const [current, password] = [input({ type: "password", autocomplete: "current-password" }), newPassword()];
  const fields = [
    h(
      "div",
      { class: "columns" },
      field("Current password", current),
      field("New password", password, PASSWORD_HINT),
    ),
  ];
  const element = form(fields, "Change password", async () => {
    await api("PUT /password", { body: { current: current.value, password: password.value } });
    element.reset();
    toast("Your password is changed, and your other logins have ended.");
    await reloadLogins();
  });
  return section("Password", element);
}

async function loginList() {
  /** @type {Awaited<ReturnType<typeof serverList>>} */
  const list = await serverList(
    async () => (await api("GET /sessions")).sessions,
    ({ id, name, current, ...times }) => {
      const end = () => api("DELETE /sessions/{id}", { id }).then(list.reload);
      return item(
        device(name),
        [usage(times)],
        current ? hint("This browser") : rowButton("End", device(name), end, "danger"),
      );
    },
  );
  return list;
}

async function tokenSection() {
  /** @type {Awaited<ReturnType<typeof serverList>>} */
  const list = await serverList(
    async () => (await api("GET /tokens")).tokens,
    ({ id, name, ...times }) => {
      const revoke = () => api("DELETE /tokens/{id}", { id }).then(list.reload);
      return item(name, [usage(times)], rowButton("Revoke", name, revoke, "danger"));
    },
  );
  const name = input();
  const created = h("div", { role: "status" });
  const create = form([field("Name for a new token", name)], "Create token", async () => {
    const { token } = await api("POST /tokens", { body: { name: name.value.trim() } });
    fill(
      created,
      h(
        "div",
        { class: "card" },
        hint("Copy the token now. It is not shown again."),
        copyable("New token", token),
      ),
    );
    create.reset();
    await list.reload();
  });
  return section(
    "Tokens",
    hint("A token lets an app or a script use your account without your password."),
    list.element,
    created,
    create,
  );
}

/** @param {{created: string, last_used?: string | null}} times */
const usage = ({ created, last_used }) =>
  `Created ${when(created)} · ${last_used ? `used ${when(last_used)}` : "never used"}`;

/** @param {string} userAgent */
function device(userAgent) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([sign]) => userAgent.includes(sign))?.[1],
  );
  return browser && system ? `${browser} on ${system}` : userAgent || "Unknown browser";
}
