// Sideways swipes: on a row they mark it, and on a post they turn to its neighbour.
import { timeline } from "../state/timeline.js";
import { read, toggleMark } from "./actions.js";
import { articleScroller } from "./article.js";
import { closest } from "./dom.js";
import { scroller } from "./list.js";

const START_PX = 12;
const COMMIT_PX = 72;

/**
 * @param {HTMLElement} area its CSS leaves sideways movement to this code
 * @param {string} selector what slides
 * @param {(rightwards: boolean, element: HTMLElement) => unknown} act
 */
function swipeable(area, selector, act) {
  area.addEventListener("pointerdown", (start) => {
    const element = closest(start, selector);
    if (start.pointerType !== "touch" || !start.isPrimary || !element) return;
    const gesture = new AbortController();
    let distance = 0;
    /** @param {PointerEvent} event */
    const move = ({ clientX, isPrimary }) => {
      if (!isPrimary) return;
      distance = clientX - start.clientX;
      if (Math.abs(distance) < START_PX) return;
      element.dataset.swipe = distance > 0 ? "right" : "left";
      element.style.setProperty("--swipe", `${distance}px`);
    };
    /** @param {PointerEvent} event */
    const end = ({ type }) => {
      gesture.abort();
      delete element.dataset.swipe;
      if (type === "pointerup" && Math.abs(distance) > COMMIT_PX) act(distance > 0, element);
    };
    addEventListener("pointermove", move, gesture);
    addEventListener("pointerup", end, gesture);
    addEventListener("pointercancel", end, gesture);
  });
}

swipeable(scroller, "li", (rightwards, row) =>
  toggleMark(rightwards ? "read" : "starred", timeline.byId.get(Number(row.dataset.id))),
);
swipeable(articleScroller, "article", (rightwards) => read(rightwards ? -1 : 1));
