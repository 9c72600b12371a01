// Shows a term's definition beside it, on hover, on focus or on a tap. Escape hides it.

import { element } from "./html.js";

const TERM = 'a[href*="#term-"]';
const [MARGIN, DELAY] = [8, 200]; // pixels from the window's edge; ms to move onto the definition

export const tooltip = element("div", {
  id: "knn-definition",
  className: "knn-definition",
  role: "tooltip",
  hidden: true,
});
let [glossary, shownFor, hiding] = [{}];

/** `terms` maps each term's address to its name and its definition. */
export const useGlossary = (terms) => (glossary = terms);

function show(term) {
  hide();
  const entry = glossary[term.hash];
  if (!entry) return;
  tooltip.replaceChildren(element("strong", {}, entry[0]), " ", entry[1]);
  tooltip.hidden = false;
  term.setAttribute("aria-describedby", tooltip.id);
  shownFor = term;
  place();
}

function place() {
  if (!shownFor) return;
  const [word] = shownFor.getClientRects();
  if (!word) return hide();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.max(MARGIN, Math.min(word.left, innerWidth - width - MARGIN));
  const fitsBelow = word.bottom + height + MARGIN < innerHeight;
  tooltip.style.translate = `${left}px ${fitsBelow ? word.bottom + 4 : word.top - height - 4}px`;
}

function hide() {
  clearTimeout(hiding);
  shownFor?.removeAttribute("aria-describedby");
  [shownFor, tooltip.hidden] = [null, true];
}

function follow(event) {
  const term = event.target.closest?.(TERM);
  if (term && event.type === "click") {
    event.preventDefault();
    event.stopPropagation();
  }
  if (term) show(term);
  else if (tooltip.contains(event.target)) clearTimeout(hiding);
  else if (event.type !== "pointerover") hide();
  else if (shownFor && !shownFor.matches(":focus-visible")) {
    clearTimeout(hiding);
    hiding = setTimeout(hide, DELAY);
  }
}

for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, follow, true);
addEventListener("keydown", ({ key }) => key === "Escape" && hide());
addEventListener("scroll", place, { capture: true, passive: true });
addEventListener("popstate", hide);
