// What is kept for reading offline: one IndexedDB database for each user.
import { connection } from "./api.js";
import { scoped } from "./local.js";

/** @typedef {Record<"posts" | "outbox" | "values", IDBObjectStore>} Stores */

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

const name = () => scoped(`user-${connection.userId}`);

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
export const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * Runs `work` in one transaction, and resolves when that has committed.
 * @template T
 * @param {(stores: Stores) => T} work
 * @param {IDBTransactionMode} mode
 * @returns {Promise<Awaited<T>>}
 */
export async function transact(work, mode = "readwrite") {
  const names = ["posts", "outbox", "values"];
  const transaction = (await (opened ??= open())).transaction(names, mode);
  const [posts, outbox, values] = names.map((store) => transaction.objectStore(store));
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  return (await Promise.all([work({ posts, outbox, values }), committed]))[0];
}

/** @type {(request: (stores: Stores) => IDBRequest) => Promise<any>} */
export const read = (request) => transact((stores) => result(request(stores)), "readonly");

/** Keeps a copy if the browser has room for it. @param {string} key @param {unknown} value */
export const keep = (key, value) => transact(({ values }) => values.put(value, key)).catch(console.warn);

export async function destroy() {
  // Work still under way must not make the database again.
  opened = new Promise(() => {});
  await result(indexedDB.deleteDatabase(name()));
}

async function open() {
  const request = indexedDB.open(name());
  request.onupgradeneeded = () => {
    request.result.createObjectStore("posts", { keyPath: "id" });
    request.result.createObjectStore("outbox", { keyPath: "key" });
    request.result.createObjectStore("values");
  };
  const database = await result(request);
  database.onversionchange = () => database.close();
  return database;
}
