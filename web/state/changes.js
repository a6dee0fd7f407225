// Changes that need the server's word: they show at once, and are taken back if it refuses.
import { api } from "./api.js";
import { catchUp } from "./live.js";
import { changes } from "./tree.js";

/**
 * @template T
 * @param {() => () => void} show returns what takes it back
 * @param {() => Promise<T>} request
 */
export async function change(show, request) {
  const takeBack = show();
  changes.open++;
  try {
    return await request();
  } catch (error) {
    takeBack();
    throw error;
  } finally {
    changes.open--;
    changes.ended = performance.now();
    catchUp();
  }
}

/**
 * A change whose reply names its undo, which then shows at once too.
 * @template {{undo: number}} T
 * @param {() => () => void} show
 * @param {() => Promise<T>} request
 */
export async function undoableChange(show, request) {
  let takeBack = () => {};
  const showAndNote = () => (takeBack = show());
  const reply = await change(showAndNote, request);
  const showUndone = () => {
    takeBack();
    return showAndNote;
  };
  return { ...reply, undo: () => change(showUndone, () => api("POST /undo/{undo}", { id: reply.undo })) };
}
