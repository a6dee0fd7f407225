// How this browser shows things. None of it is sent to the server.
import { emit } from "./bus.js";
import { onRemembered, recall, remember } from "./local.js";

export const TEXT_SIZES = { min: 14, max: 28 };

export const prefs = {
  theme: "system",
  font: "serif",
  textSize: 18,
  status: "unread",
  order: "newest",
  seed: 0,
  hideRead: false,
  markOnScroll: false,
  thumbnails: true,
  fold: true,
  showLabels: true,
  shortcuts: true,
  /** @type {number[]} folder ids */
  collapsed: [],
};

/** @param {Partial<typeof prefs>} changes */
export function setPrefs(changes) {
  remember("prefs", { ...recall("prefs"), ...changes });
  load();
}

function load() {
  Object.assign(prefs, recall("prefs"));
  const { dataset, style } = document.documentElement;
  dataset.theme = prefs.theme;
  dataset.font = prefs.font;
  style.setProperty("--text-size", `${prefs.textSize / 16}rem`);
  emit("prefs");
}

load();
onRemembered("prefs", load);
