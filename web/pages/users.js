import { ask, checkbox, choice, field, form, input, newPassword, PASSWORD_HINT } from "../lazy/form.js";
import { showMenu } from "../lazy/menu.js";
import { api } from "../state/api.js";
import { user as me } from "../state/session.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { hint, item, rowButton, section, serverList } from "./parts.js";

export default async function usersPage() {
  /** @type {Awaited<ReturnType<typeof serverList>>} */
  const list = await serverList(
    async () => (await api("GET /users")).users,
    (user) => row(user, () => list.reload()),
  );
  const [name, password, admin] = [
    input({ autocomplete: "off", autocapitalize: "none" }),
    newPassword(),
    checkbox(),
  ];
  const fields = [
    h("div", { class: "columns" }, field("Name", name), field("Password", password, PASSWORD_HINT)),
    choice("Can manage users", admin),
  ];
  const add = form(fields, "Add user", async () => {
    await api("POST /users", {
      body: { name: name.value.trim(), password: password.value, admin: admin.checked },
    });
    add.reset();
    await list.reload();
  });
  return [
    hint("Everybody has their own feeds, folders and read state."),
    list.element,
    section("Add a user", add),
  ];
}

/** @param {User} user @param {() => Promise<void>} reload */
function row(user, reload) {
  const { id, name, admin } = user;
  const toggleAdmin = () => api("PATCH /users/{id}", { id, body: { admin: !admin } }).then(reload);
  const edit = rowButton("Edit", name, () =>
    showMenu(
      edit,
      [
        { label: "Set a new password…", run: () => askPassword(user) },
        { label: "Can manage users", checked: admin, run: toggleAdmin },
      ],
      [{ label: "Remove…", run: () => askRemoval(user, reload) }],
    ),
  );
  return item(name, [admin ? "Admin" : "Reader"], id === me.id ? hint("You") : edit);
}

/** @param {User} user */
function askPassword({ id, name }) {
  const password = newPassword();
  ask(`New password for ${name}`, [field("Password", password, PASSWORD_HINT)], "Set password", async () => {
    await api("PATCH /users/{id}", { id, body: { password: password.value } });
    toast(`${name} has a new password.`);
  });
}

/** This has no undo, so it asks first. @param {User} user @param {() => Promise<void>} reload */
function askRemoval({ id, name }, reload) {
  const warning = hint("Their feeds, stars and read state are deleted for good.");
  ask(`Remove ${name}?`, [warning], "Remove user", () => api("DELETE /users/{id}", { id }).then(reload));
}
