import { Unreachable } from "../state/api.js";
import { on } from "../state/bus.js";
import { button, fill, h, part } from "./dom.js";
import { reason } from "./format.js";

const SHOWN_MS = 10_000;
const region = part("toast");
/** @type {((() => unknown) & {source?: string})[]} */
let undos = [];
let timer = 0;

/** @param {string} message @param {Action} [action] */
export function toast(message, action) {
  const offer = action && button(action.label, () => (fill(region), action.run()));
  fill(region, h("div", {}, h("span", {}, message), offer));
  clearTimeout(timer);
  timer = setTimeout(function hide() {
    if (region.matches(":hover, :focus-within")) timer = setTimeout(hide, SHOWN_MS);
    else fill(region);
  }, SHOWN_MS);
}

/**
 * Reports an action when it is done, and offers to undo it. Undo works even before then.
 * @param {Promise<{message: string, undo?: () => unknown}>} action
 * @param {string} [source] its earlier offer is withdrawn
 */
export async function offerUndo(action, source) {
  const entry = Object.assign(async () => (await action).undo?.(), { source });
  if (source) undos = undos.filter((other) => other.source !== source);
  const withdraw = () => undos.includes(entry) && undos.splice(undos.indexOf(entry), 1);
  undos.push(entry);
  const { message, undo } = await action.catch((error) => {
    withdraw();
    throw error;
  });
  if (!undo) withdraw();
  toast(message, undo && { label: "Undo", run: undoLast });
}

export async function undoLast() {
  const undo = undos.pop();
  try {
    await undo?.();
  } catch (error) {
    if (undo && error instanceof Unreachable) undos.push(undo);
    throw error;
  }
  toast(undo ? "Undone." : "There is nothing to undo.");
}

// Whatever fails with nobody to handle it is shown, so no action fails silently.
addEventListener("unhandledrejection", (event) => toast(reason(event.reason)));
on("refused", ({ marks, error }) => marks.length && toast(`Not saved. ${reason(error)}`));
