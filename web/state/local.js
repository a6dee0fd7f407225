// localStorage, kept apart for each Roarfeed that shares a host.

/** @param {string} name */
export const scoped = (name) => `roarfeed:${location.pathname}:${name}`;

/** @param {string} name */
export const recall = (name) => JSON.parse(localStorage.getItem(scoped(name)) ?? "null");

/** @param {string} name @param {unknown} value null forgets it */
export function remember(name, value) {
  if (value === null) localStorage.removeItem(scoped(name));
  else localStorage.setItem(scoped(name), JSON.stringify(value));
}

/** Hears of another tab's change. @param {string} name @param {() => void} listener */
export function onRemembered(name, listener) {
  addEventListener("storage", ({ key }) => key === scoped(name) && listener());
}
