// Whatever is pressed keeps its place on the screen until it is released. If words above it gain a
// line, the page moves up by that line instead.

const PAGE = '[data-testid="stMainBlockContainer"]';
const DRAGGED = ".knn-plot, input[type=range]";

let release = () => {};

/** Override styles until `cancel()`. An animation leaves the `style` attribute to its owner. */
const override = (target, styles) => target.animate(styles, { fill: "forwards" });

function hold(target, page) {
  const start = target.getBoundingClientRect();
  const size = target.matches(DRAGGED) && {
    width: `${start.width}px`,
    height: `${start.height}px`,
  };
  const sized = size ? override(target, size) : null;
  let [across, down, shifts] = [0, 0, []];

  // This is called only when something has changed size, after layout and before it is painted.
  const observer = new ResizeObserver(() => {
    const { left, top, width } = target.getBoundingClientRect();
    if (!width || Math.hypot(left - start.left, top - start.top) < 0.5) return;
    across += start.left - left;
    down += start.top - top;
    shifts.forEach((shift) => shift.cancel());
    shifts = [override(target, { translate: `${across}px` }), override(page, { top: `${down}px` })];
  });
  for (let inner = target; inner !== page; inner = inner.parentElement)
    for (const sibling of inner.parentElement.children) observer.observe(sibling);

  return () => {
    observer.disconnect();
    for (const each of [sized, ...shifts]) each?.cancel();
    // As far as the page can scroll, the target stays where it is for the next stroke too.
    if (down && target.isConnected)
      page.closest('[data-testid="stMain"]').scrollTop +=
        target.getBoundingClientRect().top - start.top;
  };
}

function letGo() {
  release();
  release = () => {};
}

function press({ target, isPrimary }) {
  if (!isPrimary) return;
  letGo();
  const [control, page] = [target.closest(`${DRAGGED}, button, summary`), target.closest(PAGE)];
  if (control && page) release = hold(control, page);
}

const FIRST = { capture: true, passive: true };
addEventListener("pointerdown", press, FIRST);
addEventListener("pointerup", ({ isPrimary }) => isPrimary && letGo(), FIRST);
for (const type of ["pointercancel", "wheel"]) addEventListener(type, letGo, FIRST);
addEventListener("blur", letGo);
