// Lends a figure and its companions to a stage that fills the screen, and then puts them back.

import { element } from "./html.js";
import { Stage } from "./stage.js";

export const elementNamed = (name) =>
  document.querySelector(`[data-element="${CSS.escape(name)}"]`);

/** A phone's browser or a frame may refuse. The window is then all that can be filled. */
export const fillScreen = () => document.documentElement.requestFullscreen?.().catch(() => {});

function borrow(node) {
  const home = node.parentElement;
  home.style.minHeight = `${home.offsetHeight}px`; // so that the page behind keeps its place
  return () => {
    home.style.minHeight = "";
    if (node.isConnected) home.append(node);
  };
}

export async function enlarge(names) {
  const [nodes, tab] = [names.map(elementNamed).filter(Boolean), elementNamed("tab")];
  const returns = nodes.map(borrow);
  const overlays = [...tab.children]; // notices and definitions, which a dialog would cover
  const stage = new Stage();
  const close = element("button", { type: "button", className: "knn-button" }, "Close");
  const dialog = element("dialog", { className: "knn-enlarged", ariaLabel: "Enlarged figure" });
  const listening = new AbortController();
  const { signal } = listening;
  close.onclick = () => dialog.close();
  dialog.onclose = () => {
    listening.abort();
    returns.forEach((giveBack) => giveBack());
    tab.append(...overlays);
    dialog.remove();
    if (document.fullscreenElement) document.exitFullscreen();
    nodes[0].querySelector(".knn-menu > button")?.focus({ preventScroll: true });
  };
  await fillScreen();
  dialog.append(close, stage.root, ...overlays);
  tab.append(dialog);
  stage.show(nodes.map((node) => ({ role: node.dataset.role, node })));
  dialog.showModal();
  // Undo can lead to a page that does not have this figure.
  const watcher = new MutationObserver(() => nodes[0].isConnected || dialog.close());
  watcher.observe(stage.rows.figure, { childList: true });
  addEventListener("fullscreenchange", () => document.fullscreenElement || dialog.close(), {
    signal,
  });
  addEventListener("popstate", () => dialog.close(), { signal });
}

/** Scroll to a figure once it is drawn, and follow it while the page fills in around it. */
export function scrollTo(name) {
  const stop = new AbortController();
  const timer = setInterval(() => {
    const { top, bottom } = elementNamed(name)?.getBoundingClientRect() ?? {};
    if (top < 0 || (bottom > innerHeight && top > innerHeight / 3))
      elementNamed(name).scrollIntoView({ block: "center" });
  }, 100);
  stop.signal.onabort = () => clearInterval(timer);
  for (const type of ["pointerdown", "wheel", "keydown"])
    addEventListener(type, () => stop.abort(), { capture: true, signal: stop.signal });
  setTimeout(() => stop.abort(), 15_000);
}
