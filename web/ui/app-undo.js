// Offers to undo what an app did in bulk, as it happens or when the reader is next opened.
import { api, ignoreUnreachable } from "../state/api.js";
import { coalesce, on } from "../state/bus.js";
import { catchUp } from "../state/live.js";
import { recall, remember } from "../state/local.js";
import { go } from "../state/route.js";
import { count } from "./format.js";
import { offerUndo, toast } from "./toast.js";

/** @param {BulkAction} action */
export function describe({ kind, posts, token }) {
  const deeds = {
    "mark-read": `marked ${count(posts, "post")} read`,
    unsubscribe: "unsubscribed",
    "delete-folder": "deleted a folder",
    "delete-label": "deleted a label",
    "apply-rule": `applied a rule to ${count(posts, "post")}`,
  };
  return `${token === null ? "You" : `“${token}”`} ${deeds[kind]}`;
}

/** @param {BulkAction} action */
export const undoAction = ({ id }) => api("POST /undo/{undo}", { id }).then(catchUp);

export function startAppUndo() {
  let offered = recall("offered") ?? 0;
  const offer = coalesce(async () => {
    const { actions } = await api("GET /undo");
    const unseen = actions.filter(({ id, token }) => token !== null && id > offered);
    const [latest] = unseen;
    if (!latest) return;
    remember("offered", (offered = latest.id));
    if (unseen.length > 1) {
      return toast(`Your apps made ${unseen.length} bulk changes.`, {
        label: "Review",
        run: () => go("#/apps"),
      });
    }
    // An app's burst of marks comes back merged, so each offer replaces the last.
    return offerUndo(
      Promise.resolve({ message: `${describe(latest)}.`, undo: () => undoAction(latest) }),
      "app",
    );
  });
  on(["connected", "undoable"], () => offer().catch(ignoreUnreachable));
}
