// Decides whether a press on a figure or a slider is a click, a drag or a scroll. Only clicks and
// drags are passed on, and each that begins is also ended.

import { apart, isRepeated } from "./clicks.js";
import "./steady.js";

// Pixels that a press may move before it is a drag. By 16, a browser has decided whether to scroll.
const SLOP = { mouse: 3, finger: 16 };
const COASTING = 100; // ms between scroll events, at most, while the page moves on after a swipe
const FIRST = { capture: true };

const isRange = (target) => target.type === "range";

// A finger that stops a coasting page is not tapping what happens to be under it.
let [swiped, coasted] = [false, -Infinity];
const isCoasting = ({ timeStamp }) => timeStamp - coasted < COASTING;
addEventListener("pointercancel", () => (swiped = true), FIRST);
addEventListener("scroll", (event) => isCoasting(event) && (coasted = event.timeStamp), FIRST);
addEventListener("touchend", ({ timeStamp }) => {
  if (swiped) coasted = timeStamp;
  swiped = false;
});

/**
 * Call `down`, `move` and `up`, each with a pointer event, for the presses within `root` that it
 * `accepts`. Meanwhile the element that `accepts` returned has the class `knn-held`. `up` is also
 * told whether the gesture was interrupted.
 *
 * A mouse begins at once, and so does a finger that `grabs` something. Any other finger may be
 * scrolling, so it begins when it has moved sideways or has been lifted. The second press of a
 * double click begins only if it moves.
 */
export function onGesture(root, { accepts, grabs, down, move, up }) {
  let press = null;

  function begin() {
    press.begun = true;
    press.held.classList.add("knn-held");
    down(press.start);
  }

  function end(lifted = false) {
    const ended = press;
    press = null;
    ended?.listening.abort();
    if (!ended?.begun) return;
    ended.held.classList.remove("knn-held");
    up?.(ended.last, !lifted);
  }

  function follow(event) {
    if (event.pointerId !== press.start.pointerId) return;
    const { start, begun, free } = press;
    if (!begun) {
      if (apart(event, start) < SLOP[start.pointerType === "mouse" ? "mouse" : "finger"]) return;
      const [across, along] = [event.clientX - start.clientX, event.clientY - start.clientY];
      if (!free && Math.abs(across) <= Math.abs(along)) return end();
      begin();
    }
    press.last = event;
    move?.(event);
  }

  function lift(event) {
    if (event.pointerId !== press.start.pointerId) return;
    if (press.begun) press.last = event;
    else if (!press.stopsPage && !isRepeated()) begin();
    end(true);
  }

  const interrupt = () => end();

  function take() {
    press.free = true;
    if (!press.begun && !isRepeated()) begin();
  }

  function land(start) {
    const held = !start.button && accepts(start);
    if (!held) return;
    const alone = !press || press.begun;
    end();
    if (!alone) return; // two fingers scroll or zoom
    const [listening, stopsPage] = [new AbortController(), isCoasting(start)];
    press = { start, last: start, held, listening, stopsPage };
    // On the window, so that the gesture ends even if its element has left the page.
    const { signal } = listening;
    const listeners = {
      pointermove: follow,
      pointerup: lift,
      pointercancel: interrupt,
      mousedown: take,
    };
    for (const [type, listener] of Object.entries(listeners))
      addEventListener(type, listener, { ...FIRST, signal });
    addEventListener("blur", interrupt, { signal });
    // A menu takes the release of the mouse button that opened it.
    if (start.pointerType === "mouse") addEventListener("contextmenu", interrupt, { signal });
    // A range input's thumb would stop following a captured pointer.
    if (!isRange(held)) held.setPointerCapture(start.pointerId);
    if (start.pointerType !== "mouse" && !stopsPage && grabs?.(start)) take();
  }
  root.addEventListener("pointerdown", land, FIRST);

  // What has been grabbed must not scroll the page as well.
  const keepStill = (event) => press?.free && event.cancelable && event.preventDefault();
  if (grabs) root.addEventListener("touchmove", keepStill, { passive: false });

  return { isPressed: () => Boolean(press) };
}

/** Call `tell(input, held)` for each new value of a range input within `root`, and on release. */
export function onSlide(root, tell) {
  // A browser moves the thumb as soon as a finger lands. It is put back until the gesture is known.
  let undecided = null;
  let [dragged, moved] = [null, false];

  function changed(input) {
    moved ||= input === dragged;
    tell(input, input === dragged);
  }

  onGesture(root, {
    accepts({ target, pointerType }) {
      if (!isRange(target) || target.disabled) return null;
      undecided = pointerType === "mouse" ? null : { input: target, before: target.value };
      return target;
    },
    down({ target }) {
      const wanted = undecided?.wanted;
      [dragged, moved, undecided] = [target, false, null];
      if (wanted === undefined) return;
      target.value = wanted;
      changed(target);
    },
    up() {
      const input = dragged;
      dragged = null;
      if (moved) tell(input, false);
    },
  });
  function hear({ target }) {
    if (!isRange(target)) return;
    if (target !== undecided?.input) return changed(target);
    undecided.wanted = target.value;
    target.value = undecided.before;
  }
  root.addEventListener("input", hear, FIRST);
  // Not on `pointercancel`: the browser may go on moving the thumb while it scrolls.
  for (const type of ["touchend", "touchcancel", "keydown"])
    root.addEventListener(type, () => (undecided = null));
}

// Streamlit's sliders also act as soon as a finger lands, so they hear of it once it is no scroll.
const onTrack = ({ target }) => target.closest?.('[data-testid="stSlider"] [role="group"]');
addEventListener("touchstart", (event) => onTrack(event) && event.stopPropagation(), FIRST);
onGesture(window, {
  accepts(event) {
    if (event.pointerType !== "touch" || !event.isTrusted || !onTrack(event)) return null;
    event.stopPropagation();
    return event.target;
  },
  down: (event) => event.target.dispatchEvent(new PointerEvent("pointerdown", event)),
});
