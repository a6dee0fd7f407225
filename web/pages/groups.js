import { askShare } from "../lazy/groups.js";
import { api } from "../state/api.js";
import { on } from "../state/bus.js";
import { catchUp } from "../state/live.js";
import { route } from "../state/route.js";
import { user } from "../state/session.js";
import { loadTree, tree } from "../state/tree.js";
import { button, fill, h, linkButton } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { groupPage, ROLES } from "./group.js";
import { hint, item, items, keepingFocus, rowButton, section } from "./parts.js";

/** @param {AbortSignal} signal */
export default async function groupsPage(signal) {
  if (route.id) return groupPage(route.id, signal);
  // No event tells of other people's listed groups.
  await loadTree();
  const lists = h("div");
  function render() {
    /** @type {(title: string, status: Group["status"], row: (group: Group) => HTMLElement) => Child} */
    const list = (title, status, row) => {
      const groups = tree.data.groups.filter((group) => group.status === status);
      return groups.length > 0 && section(title, items(groups, row));
    };
    keepingFocus(lists, () =>
      fill(
        lists,
        list("Invitations", "invited", invitation),
        list("Your groups", "active", membership),
        list("Open to join", null, listing),
      ),
    );
  }
  on("tree", render, signal);
  render();
  return [
    hint("A group shares a folder with others on this server. What you read, star and label stays your own."),
    button("Share a folder…", () => askShare(), "primary"),
    lists,
  ];
}

/** @param {Group} group */
function invitation(group) {
  const { id, name, owner, role } = group;
  const decline = () => api("DELETE /groups/{id}/members/{name}", { id, inner: user.name }).then(catchUp);
  return item(
    name,
    [`From ${owner}, as ${role === "editor" ? "an editor" : "a reader"}`],
    rowButton("Accept", name, () => join(group), "primary"),
    rowButton("Decline", name, decline),
  );
}

/** @param {Group} group */
const membership = ({ id, name, owner, role }) =>
  item(
    name,
    [role === "owner" ? "You own it" : `${ROLES[role ?? "reader"]} · owned by ${owner}`],
    Object.assign(linkButton("Members", `#/groups/${id}`), { ariaLabel: `Members: ${name}` }),
  );

/** @param {Group} group */
const listing = (group) =>
  item(
    group.name,
    [`Owned by ${group.owner}`],
    rowButton("Join", group.name, () => join(group)),
  );

/** @param {Group} group */
async function join({ id, name }) {
  await api("POST /groups/{id}/join", { id });
  await catchUp();
  toast(`You joined “${name}”. Its folder is among your feeds.`);
}
