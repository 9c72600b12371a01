// Tells a screen reader the results that have changed, once they have stopped changing.

const [PAUSE, KEPT] = [400, 5000]; // ms

export const announcements = Object.assign(document.createElement("div"), {
  className: "knn-announcements knn-screen-reader-only",
  role: "status",
});
const waiting = new Set();
let timer;

/** Have this element's words read aloud, as they are after the pause. */
export function announce(holder) {
  waiting.add(holder);
  clearTimeout(timer);
  timer = setTimeout(() => {
    const shown = [...waiting].filter((each) => each.isConnected);
    announcements.textContent = shown.map((each) => each.innerText).join(" ");
    waiting.clear();
    // Or someone who reads the page from its top would meet an old result.
    timer = setTimeout(() => announcements.replaceChildren(), KEPT);
  }, PAUSE);
}
