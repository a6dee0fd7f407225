import { checkbox, choice, field, select } from "../lazy/form.js";
import { read } from "../state/database.js";
import { prefs, setPrefs, TEXT_SIZES } from "../state/prefs.js";
import { h, linkButton } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { hint, section, when } from "./parts.js";

export default async function settingsPage() {
  const size = h("input", {
    type: "range",
    min: `${TEXT_SIZES.min}`,
    max: `${TEXT_SIZES.max}`,
    value: `${prefs.textSize}`,
  });
  size.oninput = () => setPrefs({ textSize: size.valueAsNumber });
  return [
    hint("These settings belong to this browser."),
    section(
      "Appearance",
      h(
        "div",
        { class: "columns" },
        field("Theme", menu("theme", { system: "As the system", light: "Light", dark: "Dark" })),
        field("Typeface", menu("font", { serif: "Serif", sans: "Sans serif" })),
        field("Text size", size),
      ),
      h(
        "p",
        { class: "card sample" },
        "A post will look like this: a line of text, long enough to show how it reads.",
      ),
    ),
    section(
      "Reading",
      toggle("markOnScroll", "Mark posts read as they scroll out of the list"),
      toggle("hideRead", "Hide feeds that are fully read"),
      toggle("fold", "Show a story once when several feeds have it"),
      toggle("thumbnails", "Show thumbnails in the list"),
      toggle("shortcuts", "Use single-key shortcuts"),
    ),
    section(
      "Apps",
      hint("Phone and desktop apps can sync with Roarfeed."),
      linkButton("Connect an app", "#/apps"),
    ),
    section("Offline", hint(await offlineState())),
  ];
}

/** @param {"theme" | "font"} name @param {Record<string, string>} options */
function menu(name, options) {
  const control = select(Object.entries(options), prefs[name]);
  control.onchange = () => setPrefs({ [name]: control.value });
  return control;
}

/** @param {"markOnScroll" | "hideRead" | "fold" | "thumbnails" | "shortcuts"} name @param {string} label */
function toggle(name, label) {
  const box = checkbox(prefs[name]);
  box.onchange = () => setPrefs({ [name]: box.checked });
  return choice(label, box);
}

async function offlineState() {
  const [kept, synced] = await Promise.all([
    read(({ posts }) => posts.count()),
    read(({ values }) => values.get("synced")),
  ]).catch(() => []);
  const copy = synced
    ? `${count(kept, "post")} kept for reading offline, updated ${when(synced)}.`
    : "No posts are kept yet.";
  const limit = isSecureContext
    ? "Logging out removes them."
    : "Without HTTPS, the reader works offline only in a tab that is already open.";
  return `${copy} ${limit}`;
}
