// The arrow keys and a presenter's clicker, which sends Page Up and Page Down, change the scene.

const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 };
const TYPING = "textarea, select, input:not([type=range], [type=checkbox])";
const USES_ARROWS = "input[type=range], [role=application]";

/** Press the button within `bar` whose `data-step` goes that way. */
export function listenForSteps(bar) {
  // A slider that was reached with Tab keeps its arrow keys. One that was dragged does not.
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false), true);

  function press(event) {
    const { key, target } = event;
    tabbed ||= key === "Tab";
    const button = bar.querySelector(`[data-step="${STEPS[key]}"]`);
    if (!button || event.altKey || event.ctrlKey || event.metaKey) return;
    const wantsArrows = target.matches(TYPING) || (tabbed && target.matches(USES_ARROWS));
    if (wantsArrows && key.startsWith("Arrow")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button.click();
  }
  addEventListener("keydown", press, true);
}
