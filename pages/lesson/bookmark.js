// Keeps the reader's place while they are on another page. A new chapter starts at its top, and
// a link or an example starts at its figure.

import { scrollTo } from "../shared/figures/enlarge.js";

const GESTURES = ["wheel", "pointerdown", "keydown", "hashchange"];
const OPENS_FIGURE = "st-key-open-figure-";
let kept = {};

export default function mount(root) {
  const [page, path] = [root.closest('[data-testid="stMain"]'), location.pathname];
  root.className = "knn-empty";
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true, passive: true };
  // Figures load one by one and move what is below them, so the position is restored again and
  // again until the reader does something.
  let returning = false;
  const restore = () => returning && location.pathname === path && page.scrollTo(0, kept.top);
  // On a phone the tabs do not fit, and Streamlit does not scroll to the selected one.
  function showTab() {
    const tab = page.querySelector('[role="tab"][aria-selected="true"]');
    const strip = tab?.closest('[role="tablist"]');
    if (strip) strip.scrollLeft = tab.offsetLeft - (strip.clientWidth - tab.offsetWidth) / 2;
  }
  const growth = new ResizeObserver(() => {
    restore();
    showTab();
  });
  growth.observe(root.closest('[data-testid="stMainBlockContainer"]'));
  for (const gesture of GESTURES) addEventListener(gesture, () => (returning = false), options);
  const remember = () => {
    // Leaving scrolls the page too, but by then it has another address.
    if (!returning && location.pathname === path) kept.top = page.scrollTop;
  };
  page.addEventListener("scroll", remember, options);
  function followExample({ target }) {
    const holder = target.closest("button")?.closest(`[class*="${OPENS_FIGURE}"]`);
    const key = [...(holder?.classList ?? [])].find((name) => name.startsWith(OPENS_FIGURE));
    if (key) scrollTo(key.slice(OPENS_FIGURE.length));
  }
  page.addEventListener("click", followExample, options);

  return {
    draw({ chapter }) {
      if (chapter !== kept.chapter) {
        if (kept.chapter) page.scrollTo(0, 0);
        kept = { chapter, top: page.scrollTop };
        returning = false;
      } else if (!root.dataset.chapter) returning = kept.top > 0;
      root.dataset.chapter = chapter;
      restore();
      showTab();
    },
    destroy() {
      listening.abort();
      growth.disconnect();
    },
  };
}
