const numbers = new Intl.NumberFormat();
/** @type {Record<string, Intl.DateTimeFormat>} formats are slow to make */
const dates = {};

/** @type {(time: string, options: Intl.DateTimeFormatOptions) => string} */
const date = (time, options) =>
  (dates[JSON.stringify(options)] ??= new Intl.DateTimeFormat(undefined, options)).format(new Date(time));

export const DAY_MS = 86_400_000;

/** @param {number} n */
export const number = (n) => numbers.format(n);

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} time */
export const fullDate = (time) => date(time, { dateStyle: "long", timeStyle: "short" });

/** "5m", "3h", "2d", then the date. @param {string} time */
export function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  const days = Math.floor(minutes / 1440);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes}m`;
  if (days < 7) return days ? `${days}d` : `${Math.floor(minutes / 60)}h`;
  return date(time, { day: "numeric", month: "short", year: days > 300 ? "numeric" : undefined });
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
