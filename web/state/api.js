import { emit } from "./bus.js";

const PATIENCE_MS = 10_000;

export const connection = { online: true, userId: 0 };

/** The server said no. */
export class Problem extends Error {
  /** @param {number} status @param {Record<string, any>} body */
  constructor(status, body) {
    super(
      body.detail?.replace(/`(.+?)`/g, "“$1”") ?? body.title ?? `The server answered with error ${status}.`,
    );
    this.status = status;
    this.body = body;
  }
}

/** No answer came from Roarfeed. */
export class Unreachable extends Error {
  message = "Roarfeed cannot be reached. Check your connection and try again.";
}

/**
 * @template {Route} R
 * @param {R} route
 * @param {{id?: number, inner?: string | number, version?: number, query?: Query<R>, body?: Payload<R> | File}} request
 *   `id` and `inner` fill the path; with `version`, a change applies only to that version
 * @returns {Promise<Reply<R>>}
 */
export async function api(route, { id, inner = "", version, query, body } = {}) {
  const [method, path] = route
    .replace(/{\w+}/, String(id))
    .replace(/{\w+}/, encodeURIComponent(inner))
    .split(" ");
  const given = Object.entries(query ?? {}).filter(([, value]) => value != null);
  const search = String(new URLSearchParams(/** @type {string[][]} */ (given)));
  const headers = new Headers({ "X-Requested-With": "roarfeed" });
  // Tabs share a cookie, so it may belong to somebody else by now.
  if (connection.userId) headers.set("Roarfeed-User", String(connection.userId));
  if (version !== undefined) headers.set("If-Match", `"${version}"`);
  const file = body instanceof File;
  if (body) headers.set("Content-Type", file ? "text/xml" : "application/json");
  const repeatable = method === "GET" || path === "/posts/state";

  let response, text;
  try {
    response = await fetch(`api/v1${path}${search && "?"}${search}`, {
      method,
      headers,
      body: file ? body : JSON.stringify(body),
      cache: "no-store",
      signal: repeatable ? AbortSignal.timeout(PATIENCE_MS) : null,
    });
    text = await response.text();
  } catch {
    throw unreachable();
  }
  const json = response.headers.get("Content-Type")?.includes("json");
  // A proxy or a captive portal answered in Roarfeed's place.
  if (!json && (response.status > 500 || (response.ok && text))) throw unreachable();
  setOnline(true);
  const reply = json ? JSON.parse(text) : undefined;
  if (response.ok) return reply;
  if (response.status === 401 && connection.userId) emit("unauthorized");
  throw new Problem(response.status, reply ?? {});
}

/** For background work, which the next connection repeats. @param {unknown} error */
export function ignoreUnreachable(error) {
  if (!(error instanceof Unreachable)) throw error;
}

/** @param {boolean} online */
export function setOnline(online) {
  if (connection.online === online) return;
  connection.online = online;
  emit("connection");
}

function unreachable() {
  setOnline(false);
  return new Unreachable();
}
