// Streamlit's panels open beside the plot and under the answer, so that both stay in sight.

const PANEL = "[data-testid=stPopoverBody]";
const LEAST_HEIGHT = 280;

export const panelIsOpen = () => Boolean(document.querySelector(PANEL));

/** `plot` and `answer` are what a panel must leave in sight. */
export function dockPanels(plot, answer, signal) {
  const { body } = document;

  function place() {
    const below = () => answer.getBoundingClientRect().bottom + 8;
    const stacked = answer.getBoundingClientRect().top > plot.getBoundingClientRect().bottom;
    if (stacked && innerHeight - below() < LEAST_HEIGHT) plot.scrollIntoView();
    const { left, width } = answer.getBoundingClientRect();
    const top = Math.min(below(), innerHeight - LEAST_HEIGHT / 2);
    for (const [name, pixels] of Object.entries({ top, left, width }))
      body.style.setProperty(`--knn-dock-${name}`, `${pixels}px`);
  }

  // An open panel follows the answer as that grows, or as the page moves, but it does not move
  // under a pointer that is down.
  let pressed = false;
  const follow = () => panelIsOpen() && !pressed && place();
  const note = ({ type, target }) => {
    const before = pressed;
    pressed = type === "pointerdown" && Boolean(target.closest(PANEL));
    if (before) follow();
  };
  for (const type of ["pointerdown", "pointerup", "pointercancel"])
    addEventListener(type, note, { signal, capture: true });
  const growth = new ResizeObserver(follow);
  growth.observe(answer);
  addEventListener("resize", follow, { signal });
  const opening = ({ target }) => target.closest?.("[data-testid=stPopoverButton]") && place();
  addEventListener("click", opening, { signal, capture: true });
  body.classList.add("knn-docked");
  signal.onabort = () => {
    growth.disconnect();
    body.classList.remove("knn-docked");
  };
}
