import { arrange } from "./dom.js";
import { releaseIcons } from "./feed-icon.js";

/**
 * The rows of a long list that exist at present: those near the screen. A row keeps its element
 * for as long as it looks the same.
 * @template T
 * @param {HTMLElement} parent
 * @param {{key: (item: T) => unknown, look: (item: T) => string, draw: (item: T) => HTMLElement}} kind
 */
export function rowsIn(parent, { key, look, draw }) {
  /** @type {Map<unknown, {element: HTMLElement, look: string, index: number}>} */
  let rows = new Map();
  return {
    /** Makes room to scroll through so many rows. @param {number} length */
    resize: (length) => void (parent.style.height = `calc(${length} * var(--row-height))`),

    /** @param {T | null | undefined} item */
    get: (item) => (item ? rows.get(key(item))?.element : undefined),

    /**
     * @param {T[]} items
     * @param {{from: number, to: number, also: number[]}} indexes which of them get a row
     * @param {(element: HTMLElement, item: T, index: number) => void} update
     */
    show(items, { from, to, also }, update) {
      const indexes = new Set(also);
      for (let index = from; index <= to; index++) indexes.add(index);
      const old = rows;
      rows = new Map();
      for (const index of [...indexes].filter((index) => items[index]).sort((a, b) => a - b)) {
        const item = items[index];
        const [known, now] = [old.get(key(item)), look(item)];
        const row = known?.look === now ? known : { element: draw(item), look: now, index: -1 };
        rows.set(key(item), row);
        if (row.index !== index) row.element.style.top = `calc(${index} * var(--row-height))`;
        row.index = index;
        update(row.element, item, index);
      }
      for (const [name, row] of old) if (rows.get(name) !== row) releaseIcons(row.element);

      arrange(
        parent,
        [...rows.values()].map(({ element }) => element),
      );
    },
  };
}
