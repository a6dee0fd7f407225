import { toast } from "./toast.js";

/** How many modules are on their way. */
export let loading = 0;

/**
 * Waits for a module outside the first load. A browser never retries one that failed, and a new
 * release moves them all, so the cure is a reload.
 * @template T
 * @param {Promise<T>} module
 * @returns {Promise<T>}
 */
export function lazy(module) {
  loading++;
  return module
    .finally(() => loading--)
    .catch((error) => {
      console.error(error);
      toast("This part of Roarfeed could not be loaded.", { label: "Reload", run: () => location.reload() });
      return new Promise(() => {});
    });
}
