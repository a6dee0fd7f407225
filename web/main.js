import { emit, on } from "./state/bus.js";
import { startLive } from "./state/live.js";
import { syncOffline } from "./state/offline.js";
import { restore, waiting } from "./state/outbox.js";
import { followReleases } from "./state/release.js";
import { startSession } from "./state/session.js";
import { timeline } from "./state/timeline.js";
import { startTree } from "./state/tree.js";
import { startAppUndo } from "./ui/app-undo.js";
import { startCommands } from "./ui/commands.js";
import { button, fill, notice, part } from "./ui/dom.js";
import "./ui/drag.js";
import { reason } from "./ui/format.js";
import { lazy } from "./ui/lazy.js";
import "./ui/list-frame.js";
import { startSearchBar } from "./ui/search.js";
import { showRoute } from "./ui/shell.js";
import "./ui/swipe.js";
import { startTreePane } from "./ui/tree.js";
import { startViews } from "./ui/views.js";

/** After this many marks, the offline copy is topped up. */
const TOP_UP_MARKS = 25;

async function start() {
  await startSession(async () => (await lazy(import("./pages/login.js"))).logIn());
  part("gate").hidden = true;
  part("reader").hidden = false;
  const loaded = startTree();
  on("route", showRoute);
  showRoute();
  startSearchBar();
  startCommands();
  // Not awaited: opening the database is slow, and sending the marks corrects the list anyway.
  restore().then(() => emit("outbox"));
  await Promise.all([loaded, timeline.loading]);
  // The list is painted first.
  requestAnimationFrame(() => setTimeout(() => (startViews(), startTreePane())));
  startAppUndo();
  startLive();

  const sync = () => syncOffline().catch(console.warn);
  let marks = 0;
  on("news", sync);
  on("outbox", () => waiting() || ++marks % TOP_UP_MARKS || sync());
  followReleases().catch(console.warn);
}

start().catch((error) => {
  part("reader").hidden = true;
  part("gate").hidden = false;
  const retry = button("Try again", () => location.reload(), "primary");
  fill(part("gate"), notice("offline", "Roarfeed could not start", reason(error), retry));
});
