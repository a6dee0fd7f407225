// Logging in, and making the first account through the one-time link.
import { field, form, input, newPassword, PASSWORD_HINT } from "../lazy/form.js";
import { api } from "../state/api.js";
import { go, route } from "../state/route.js";
import { fill, h, part } from "../ui/dom.js";
import { hint } from "./parts.js";

/** @returns {Promise<User>} */
export async function logIn() {
  const { needed } = await api("GET /setup");
  return new Promise((resolve) => {
    const leave = new AbortController();
    /** @param {User} user */
    const done = (user) => {
      leave.abort();
      fill(part("gate"));
      if (route.name === "setup") go("#/all", { replace: true });
      resolve(user);
    };
    const render = () => {
      const logo = h("img", { src: import.meta.resolve("../icons/icon.svg"), alt: "" });
      fill(part("gate"), h("div", { class: "gate" }, logo, ...(needed ? setUp(done) : logInForm(done))));
      part("gate").querySelector("input")?.focus();
    };
    // The link may be pasted into a tab that is already here.
    addEventListener("hashchange", render, leave);
    render();
  });
}

const nameInput = () => input({ autocomplete: "username", autocapitalize: "none", spellcheck: false });

/** @param {(user: User) => void} done */
function logInForm(done) {
  const [name, password] = [nameInput(), input({ type: "password", autocomplete: "current-password" })];
  const submit = () =>
    api("POST /session", { body: { name: name.value.trim(), password: password.value } }).then(done);
  return [
    h("h1", {}, "Log in to Roarfeed"),
    form([field("Name", name), field("Password", password)], "Log in", submit),
  ];
}

/** @param {(user: User) => void} done */
function setUp(done) {
  const heading = h("h1", {}, "Welcome to Roarfeed");
  const secret = route.params.get("secret");
  if (!secret) {
    const command = h("code", {}, "roarfeed user add NAME --admin");
    return [
      heading,
      hint(
        "There is no account yet. Open the set-up link that Roarfeed printed when it started, or run ",
        command,
        ".",
      ),
    ];
  }
  const [name, password] = [nameInput(), newPassword()];
  const submit = () =>
    api("POST /setup", { body: { secret, name: name.value.trim(), password: password.value } }).then(done);
  return [
    heading,
    hint("Create the first account. It can add others later."),
    form([field("Name", name), field("Password", password, PASSWORD_HINT)], "Create account", submit),
  ];
}
