// A double click or a double tap must not undo itself, or press a button that nobody aimed at.

const DOUBLE_TAP = { milliseconds: 300, pixels: 18 };
const CONTROLS = "button, a, summary";
const TOGGLES = "[aria-pressed], [aria-expanded], summary";
const FIRST = { capture: true };

let [repeated, pressed, lastTap, firstMeaning] = [false];

export const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** Whether the latest press continues a double click. For a mouse, this is known at `mousedown`. */
export const isRepeated = () => repeated;

const isNear = (a, b) => apart(a, b) < DOUBLE_TAP.pixels;

function press(event) {
  const soon = event.timeStamp - lastTap?.timeStamp < DOUBLE_TAP.milliseconds;
  repeated = soon && isNear(event, lastTap);
  pressed = event;
}

function lift(event) {
  lastTap = pressed?.pointerType === "touch" && isNear(event, pressed) ? event : undefined;
}

// A mouse's clicks are counted by the system, at the speed that the user has chosen.
function count({ detail }) {
  if (pressed?.pointerType !== "touch") repeated = detail > 1;
}

/** A control's name and command. Numbers are left out: "Next" is the same on every page. */
function meaningOf(control) {
  if (!control) return null;
  const withoutNumbers = (_, value) => (typeof value === "number" ? 0 : value);
  const command = JSON.parse(control.dataset.sends ?? "null", withoutNumbers);
  const owner = control.closest("[data-element]")?.dataset.element;
  return JSON.stringify([owner, control.ariaLabel, control.textContent, command]);
}

function click(event) {
  if (!event.detail) return; // from the keyboard or a script
  const control = event.target.closest(CONTROLS);
  if (!repeated) firstMeaning = meaningOf(control);
  else if (control && (control.matches(TOGGLES) || meaningOf(control) !== firstMeaning)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

addEventListener("pointerdown", press, FIRST);
addEventListener("pointerup", lift, FIRST);
addEventListener("mousedown", count, FIRST);
addEventListener("click", click, FIRST);
