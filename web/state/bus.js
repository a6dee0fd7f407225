const bus = new EventTarget();

/**
 * @template {keyof Topics} T
 * @param {T | T[]} topics
 * @param {(detail: Topics[T]) => unknown} listener
 * @param {AbortSignal} [signal] ends the listening
 */
export function on(topics, listener, signal) {
  for (const topic of Array.isArray(topics) ? topics : [topics]) {
    bus.addEventListener(topic, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
  }
}

/** @type {<T extends keyof Topics>(topic: T, detail?: Topics[T]) => void} */
export const emit = (topic, detail) => void bus.dispatchEvent(new CustomEvent(topic, { detail }));

/**
 * Runs `job` at once, but never twice at a time: calls made meanwhile share one more run.
 * @template T
 * @param {() => Promise<T>} job
 * @param {number} rest milliseconds between runs
 */
export function coalesce(job, rest = 0) {
  /** @type {Promise<unknown>} */
  let free = Promise.resolve();
  /** @type {Promise<T> | undefined} */
  let next;
  const pause = () => new Promise((resume) => setTimeout(resume, rest));
  return () => {
    if (!next) {
      next = free.then(() => {
        next = undefined;
        return job();
      });
      free = next.then(pause, pause);
    }
    return next;
  };
}
