// One player below the panes, so that an episode plays on whatever is being read.
import { coalesce } from "../state/bus.js";
import { keep, read } from "../state/database.js";
import { button, h, icon, part } from "../ui/dom.js";
import { feedName } from "../ui/list-row.js";
import { toast } from "../ui/toast.js";
import "./stylesheet.js";

const SPEEDS = [1, 1.25, 1.5, 2];
const SAVE_EVERY_MS = 3000;

/** @type {(() => void) | undefined} */
let stop;

/** Goes on from where this episode was left. @param {Post} post @param {string} url */
export async function play(post, url) {
  const key = `position ${url}`;
  const currentTime = (await read(({ values }) => values.get(key)).catch(console.warn)) ?? 0;
  stop?.();
  const audio = h("audio", { src: url, controls: true, autoplay: true, currentTime });
  audio.ontimeupdate = audio.onended = coalesce(
    () => keep(key, audio.ended ? 0 : audio.currentTime),
    SAVE_EVERY_MS,
  );
  audio.onerror = () => toast("This episode could not be played.");

  const speed = button(
    "1×",
    () => (audio.playbackRate = SPEEDS[(SPEEDS.indexOf(audio.playbackRate) + 1) % SPEEDS.length]),
  );
  speed.title = "Speed";
  audio.onratechange = () => (speed.textContent = `${audio.playbackRate}×`);
  stop = () => player.remove();
  const player = h(
    "section",
    { class: "player", ariaLabel: "Player" },
    h("a", { class: "name", href: `#/all?post=${post.id}`, dir: "auto" }, post.title || "Untitled"),
    audio,
    speed,
    h("button", { class: "tool", title: "Close the player", onclick: stop }, icon("close")),
  );
  part("dock").append(player);
  navigator.mediaSession.metadata = new MediaMetadata({ title: post.title, artist: feedName(post) });
}
