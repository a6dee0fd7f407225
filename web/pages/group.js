// One group: its members, and what its owner can change.
import { ask, field, form, input, select } from "../lazy/form.js";
import { visibilityOf, visibilitySelect } from "../lazy/groups.js";
import { showMenu } from "../lazy/menu.js";
import { api, ignoreUnreachable, Problem } from "../state/api.js";
import { coalesce, on } from "../state/bus.js";
import { catchUp } from "../state/live.js";
import { go } from "../state/route.js";
import { user } from "../state/session.js";
import { findGroup } from "../state/tree.js";
import { button, fill, h, linkButton } from "../ui/dom.js";
import { hint, item, items, keepingFocus, rowButton, section } from "./parts.js";

export const ROLES = { owner: "Owner", editor: "Editor", reader: "Reader" };

/**
 * Makes a change to the group as it was on screen.
 * @typedef {(request: (target: {id: number, version: number}) => Promise<unknown>) => Promise<void>} Change
 */

/** @param {number} id @param {AbortSignal} signal */
export async function groupPage(id, signal) {
  let group = await api("GET /groups/{id}", { id });
  const overview = h("div");
  const reload = coalesce(async () => {
    group = await api("GET /groups/{id}", { id });
    render();
  });

  /** @param {number} version @returns {Change} */
  const changeFrom = (version) => async (request) => {
    try {
      await request({ id, version });
    } catch (error) {
      if (!(error instanceof Problem && error.status === 412)) throw error;
      await reload();
      ({ version } = group);
      throw new Error("The group changed meanwhile, so nothing was saved. Check it, and try again.");
    }
    await catchUp();
    if (findGroup(id)?.status === "active") await reload();
  };

  const inviting = invitationSection((request) => changeFrom(group.version)(request));
  function render() {
    inviting.hidden = group.role !== "owner";
    keepingFocus(overview, () => fill(overview, ...describe(group, changeFrom(group.version))));
  }
  const follow = () =>
    findGroup(id)?.status === "active"
      ? reload().catch(ignoreUnreachable)
      : go("#/groups", { replace: true });
  on("tree", follow, signal);
  render();
  return [overview, inviting];
}

/** @param {Group} group @param {Change} change */
function describe(group, change) {
  const { name, visibility, role, folder_id, members = [] } = group;
  const isOwner = role === "owner";
  const actions = isOwner
    ? [
        button("Edit…", () => askEdit(group, change)),
        button("Delete…", () => askDelete(group, change), "danger"),
      ]
    : [button("Leave…", () => askLeave(group), "danger")];
  return [
    h(
      "section",
      { class: "card" },
      h("h2", { dir: "auto" }, name),
      hint(visibility === "listed" ? "Anybody on this server can join." : "Only those invited can join."),
      !!folder_id &&
        h("div", { class: "inline" }, linkButton("Open folder", `#/folder/${folder_id}`), ...actions),
    ),
    section(
      "Members",
      hint("Editors add, move and remove the folder's feeds. Everybody can read and recommend."),
      items(members, (member) => memberRow(member, isOwner && change)),
    ),
  ];
}

/** @param {NonNullable<Group["members"]>[number]} member @param {Change | false} change only the owner's */
function memberRow({ name, role, status }, change) {
  const details = [status === "invited" ? `${ROLES[role]} · invited` : ROLES[role]];
  if (name === user.name || !change) return item(name, details, name === user.name && hint("You"));
  /** @param {typeof role} role */
  const give = (role) =>
    change((target) => api("PUT /groups/{id}/members/{name}", { ...target, inner: name, body: { role } }));
  const remove = () =>
    change((target) => api("DELETE /groups/{id}/members/{name}", { ...target, inner: name }));
  const handOver = () =>
    ask(
      `Make ${name} the owner?`,
      [hint("You become an editor. Only they can give it back.")],
      "Hand over",
      () => give("owner"),
    );
  const edit = rowButton("Edit", name, () =>
    showMenu(
      edit,
      [
        { label: "Reader", checked: role === "reader", run: () => give("reader") },
        { label: "Editor", checked: role === "editor", run: () => give("editor") },
      ],
      [
        status === "active" && { label: "Hand the group over…", run: handOver },
        { label: status === "active" ? "Remove" : "Withdraw the invitation", run: remove },
      ],
    ),
  );
  return item(name, details, edit);
}

/** @param {Change} change */
function invitationSection(change) {
  const name = input({ autocomplete: "off", autocapitalize: "none" });
  const role = select([
    ["reader", "Reader"],
    ["editor", "Editor"],
  ]);
  const fields = [h("div", { class: "columns" }, field("User name", name), field("Role", role))];
  const element = form(fields, "Invite", async () => {
    const body = { role: /** @type {"reader" | "editor"} */ (role.value) };
    await change((target) =>
      api("PUT /groups/{id}/members/{name}", { ...target, inner: name.value.trim(), body }),
    );
    element.reset();
  });
  return section("Invite somebody", element);
}

/** @param {Group} group @param {Change} change */
function askEdit(group, change) {
  const name = input({ value: group.name, dir: "auto" });
  const visibility = visibilitySelect(group.visibility);
  ask("Edit the group", [field("Name", name), field("Who can join", visibility)], "Save", () => {
    // Only what was changed here, so that a second try keeps what changed elsewhere.
    const body = {
      name: name.value.trim() === group.name ? undefined : name.value.trim(),
      visibility: visibility.value === group.visibility ? undefined : visibilityOf(visibility),
    };
    return change((target) => api("PATCH /groups/{id}", { ...target, body }));
  });
}

/** @param {Group} group @param {Change} change */
function askDelete({ name }, change) {
  const warning = hint(
    "The others lose the folder, and its recommendations go. You keep it, with the feeds that you added.",
  );
  ask(`Delete “${name}”?`, [warning], "Delete group", () =>
    change((target) => api("DELETE /groups/{id}", target)),
  );
}

/** @param {Group} group */
function askLeave({ id, name }) {
  const warning = hint(
    "Its folder goes. You keep your starred and labelled posts, and the feeds that you added.",
  );
  ask(`Leave “${name}”?`, [warning], "Leave", () =>
    api("DELETE /groups/{id}/members/{name}", { id, inner: user.name }).then(catchUp),
  );
}
