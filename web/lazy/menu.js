import { on } from "../state/bus.js";
import { closest, h, part } from "../ui/dom.js";
import "./stylesheet.js";

const MARGIN_PX = 8;

/** Opens a menu under `anchor`, or above it when there is no room. @param {HTMLElement} anchor @param {(Action | false | undefined)[][]} groups */
export function showMenu(anchor, ...groups) {
  // An "auto" popover would close when the button that asked for a context menu is released.
  const menu = h("div", { class: "menu", role: "menu", popover: "manual" });
  const open = new AbortController();
  for (const group of groups) {
    const actions = group.filter((action) => !!action);
    if (actions.length && menu.firstChild) menu.append(h("hr"));
    for (const { label, run, checked } of actions) {
      const role = checked === undefined ? "menuitem" : "menuitemcheckbox";
      const onclick = () => (close(), run());
      menu.append(h("button", { role, tabIndex: -1, onclick, "aria-checked": checked }, label));
    }
  }
  const items = [...menu.querySelectorAll("button")];
  function close() {
    open.abort();
    anchor.focus({ preventScroll: true });
  }
  open.signal.onabort = () => menu.remove();
  addEventListener("pointerdown", (event) => closest(event, ".menu") || open.abort(), open);
  on("route", () => open.abort(), open.signal);
  menu.onkeydown = (event) => {
    const here = items.findIndex((item) => item === document.activeElement);
    const target = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: -1 }[event.key];
    if (target !== undefined) items.at(target % items.length)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
  };

  part("reader").append(menu);
  menu.showPopover();
  const { top, bottom, right } = anchor.getBoundingClientRect();
  const fits = bottom + menu.offsetHeight + MARGIN_PX < innerHeight;
  menu.style.top = `${Math.max(MARGIN_PX, fits ? bottom + 4 : top - menu.offsetHeight - 4)}px`;
  menu.style.left = `${Math.max(MARGIN_PX, right - menu.offsetWidth)}px`;
  items[0].focus();
}
