// Follows the server's events, and catches up after every gap in them.
import { api, connection, ignoreUnreachable, setOnline } from "./api.js";
import { coalesce, emit, on } from "./bus.js";
import { flush, waiting } from "./outbox.js";
import { refresh, refreshStates, subscriptionsOf, timeline } from "./timeline.js";
import { findGroup, loadCounts, loadTree } from "./tree.js";

const RECONNECT_MS = 2000;
/** A `state` event this soon after a mark is most likely its echo. */
const ECHO_MS = 1000;

/** What is known to be out of date. */
const upToDate = () => ({ all: false, tree: false, foreign: false, posts: new Set(), state: new Set() });
let stale = upToDate();
/** @type {EventSource | undefined} */
let stream;
let reconnect = 0;
/** The last counts were fetched while marks were on their way, and so ignored. */
let recount = false;

const update = coalesce(async () => {
  const { all, tree, foreign, posts, state } = stale;
  stale = upToDate();
  const since = performance.now();
  const [surprises] = await Promise.all([
    loadCounts(),
    (all || tree) && loadTree(),
    refreshStates(all ? null : state),
  ]);
  recount = waiting(since) > 0;
  // What arrived during a gap in the events shows only in the counts.
  for (const { id, by } of surprises) if (by > 0) posts.add(id);
  const { group, starred, label, status } = timeline.query;
  const listed = subscriptionsOf(timeline.query);
  const arrivals = group
    ? !!findGroup(group)?.unread_recommendations
    : [...posts].some((id) => listed.has(id));
  const news = all || tree || foreign || surprises.length > 0;
  if (news || arrivals) await refresh(arrivals && !starred && !label && status !== "read");
  if (news || posts.size) emit("news");
}, 200);

const schedule = () => update().catch(ignoreUnreachable);

export function catchUp() {
  stale.all = true;
  return schedule();
}

export function startLive() {
  connect();
  // Over HTTP/1.1 a browser has six connections to a host, so hidden tabs give theirs up.
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  addEventListener("offline", () => setOnline(false));
  on("connection", () => connection.online || connectLater());
  on("outbox", () => recount && !waiting() && schedule());
}

function connect() {
  clearTimeout(reconnect);
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("api/v1/events");
  stream.addEventListener("ready", () => {
    emit("connected");
    flush().then(catchUp);
  });
  stream.addEventListener("undo", () => emit("undoable"));
  stream.addEventListener("tree", () => {
    stale.tree = true;
    schedule();
  });
  for (const kind of /** @type {const} */ (["posts", "state"])) {
    stream.addEventListener(kind, ({ data }) => {
      for (const id of JSON.parse(data).subscription_ids) stale[kind].add(id);
      stale.foreign ||= kind === "state" && !waiting(performance.now() - ECHO_MS);
      schedule();
    });
  }
  stream.onerror = () => {
    connectLater();
    // A stream does not say why it failed; this tells a lost connection from an ended login.
    api("GET /session").catch(() => {});
  };
}

function connectLater() {
  stream?.close();
  clearTimeout(reconnect);
  reconnect = setTimeout(connect, RECONNECT_MS);
}
