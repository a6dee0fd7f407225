// Marks are written to the browser's database before they are sent, and leave it only when the
// server has taken or refused them.
import { api, Problem } from "./api.js";
import { coalesce, emit } from "./bus.js";
import { read, result, transact } from "./database.js";
import { scoped } from "./local.js";

/** Few enough ids for a proxy's limit on the length of an address. */
const BATCH = 500;
const RETRY_MS = 5000;

/**
 * The last mark of each post and field. `settled` is when it left the outbox; `fresh` means that
 * it has not had to wait.
 * @type {Map<string, {mark: Mark, settled: number, stored?: boolean, fresh?: boolean}>}
 */
const log = new Map();
let retry = 0;

const unsent = (since = performance.now()) => [...log.values()].filter(({ settled }) => settled > since);

/** How many marks a request made at `since` may have missed. @param {number} [since] */
export const waiting = (since) => unsent(since).length;

/** Corrects a reply to a request made at `since`. @param {{id: number, read: boolean, starred?: boolean}} post @param {number} since */
export function overlay(post, since) {
  for (const field of ["read", "starred"]) {
    const entry = log.get(`${post.id} ${field}`);
    if (entry && entry.settled > since) post[entry.mark.field] = entry.mark.value;
  }
}

/** @param {(Post | Twin)[]} changed @param {Mark["field"]} field @param {boolean} value */
export async function queue(changed, field, value) {
  const entries = changed.map(({ id, subscription_id: subscriptionId }) => {
    const mark = { key: `${id} ${field}`, id, subscriptionId, field, value };
    return { mark, settled: Infinity, stored: false, fresh: true };
  });
  for (const entry of entries) log.set(entry.mark.key, entry);
  emit("outbox");
  // Without room in the browser, the marks are still sent from memory.
  await transact(({ posts, outbox }) => {
    for (const { mark } of entries) outbox.put(mark);
    for (const post of changed) if ("title" in post) posts.put(storable(post));
  }).then(() => entries.forEach((entry) => (entry.stored = true)), console.warn);
  await flush();
}

/** A post without what only one list says of it. @param {Post} post */
export const storable = (post) => ({
  ...post,
  duplicates: undefined,
  highlights: undefined,
  recommendations: undefined,
});

/** Takes in what earlier visits and other tabs have queued, and lets go of what they have sent. */
export async function restore() {
  const known = [...log.values()].filter(({ stored }) => stored);
  /** @type {Mark[]} */
  const marks = await read(({ outbox }) => outbox.getAll()).catch(() => []);
  const now = performance.now();
  for (const entry of known) entry.settled = Math.min(entry.settled, now);
  for (const mark of marks) {
    const entry = log.get(mark.key);
    if (entry?.settled !== Infinity) log.set(mark.key, { ...entry, mark, settled: Infinity, stored: true });
  }
  for (const [key, { settled }] of log) if (settled < now - 60_000) log.delete(key);
}

// One tab at a time, so that an older mark never overtakes a newer. Plain HTTP has no locks.
export const flush = coalesce(async () => navigator.locks?.request(scoped("outbox"), sendAll) ?? sendAll());

/** The server's state of those of these posts that it knows. @param {number[]} ids */
export async function fetchStates(ids) {
  const replies = batches(ids).map((batch) => api("GET /posts/state", { query: { ids: batch.join() } }));
  return (await Promise.all(replies)).flatMap(({ posts }) => posts);
}

async function sendAll() {
  clearTimeout(retry);
  await restore();
  const marks = unsent().map(({ mark }) => mark);
  if (!marks.length) return emit("outbox");
  const kinds = Object.values(Object.groupBy(marks, ({ field, value }) => field + value));
  try {
    for (const batch of kinds.flatMap((kind = []) => batches(kind))) await send(batch);
  } catch {
    for (const entry of log.values()) entry.fresh = false;
    retry = setTimeout(flush, RETRY_MS);
  }
  emit("outbox");
}

/** Throws if the marks have to wait. @param {Mark[]} marks of one field and value */
async function send(marks) {
  const ids = marks.map(({ id }) => id);
  try {
    await api("POST /posts/state", { body: { ids, [marks[0].field]: marks[0].value } });
    await settle(marks);
  } catch (error) {
    if (!(error instanceof Problem) || [401, 408, 429].includes(error.status)) throw error;
    // A fault of the server's rolls back what was just done, but never a backlog.
    if (error.status >= 500 && !marks.every(({ key }) => log.get(key)?.fresh)) throw error;
    // One post that is gone fails the whole request.
    const known = new Set(error.status === 404 ? (await fetchStates(ids)).map(({ id }) => id) : []);
    const valid = known.size < ids.length ? marks.filter(({ id }) => known.has(id)) : [];
    if (valid.length) await send(valid);
    emit("refused", { marks: await settle(marks.filter((mark) => !valid.includes(mark))), error });
  }
}

/** Removes marks, and returns those that no later one has replaced. @param {Mark[]} marks */
async function settle(marks) {
  await transact(({ outbox }) =>
    Promise.all(
      marks.map(
        async ({ key, value }) => (await result(outbox.get(key)))?.value === value && outbox.delete(key),
      ),
    ),
  ).catch(console.warn);
  return marks.filter((mark) => {
    const entry = log.get(mark.key);
    if (entry?.mark !== mark) return false;
    entry.settled = performance.now();
    return true;
  });
}

/** @type {<T>(items: T[]) => T[][]} */
const batches = (items) =>
  Array.from({ length: Math.ceil(items.length / BATCH) }, (_, n) => items.slice(n * BATCH, (n + 1) * BATCH));
