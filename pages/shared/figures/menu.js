// The one menu of a figure: a button, and a list of actions that opens below it.

import { enlarge, fillScreen } from "./enlarge.js";
import { element, icon } from "./html.js";

const DOTS = "M5 11.5v1M12 11.5v1M19 11.5v1";

/** `actions()` gives the [label, function] pairs, when the menu opens. */
export function menu(actions) {
  const list = element("div", { hidden: true });
  const button = icon(DOTS, "Figure menu", () => setOpen(list.hidden));
  const root = element("div", { className: "knn-menu" }, button, list);
  const closeIfOutside = ({ target }) => root.contains(target) || setOpen(false);

  function setOpen(open) {
    const items = open ? actions().map(item) : [];
    list.replaceChildren(...items);
    list.hidden = !open;
    button.ariaExpanded = open;
    for (const type of ["pointerdown", "focusin"]) {
      if (open) addEventListener(type, closeIfOutside, true);
      else removeEventListener(type, closeIfOutside, true);
    }
  }

  function close() {
    button.focus();
    setOpen(false);
  }

  function item([label, act]) {
    const onclick = () => {
      close();
      act();
    };
    return element("button", { type: "button", onclick }, label);
  }

  root.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden) return;
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    const items = [...list.children];
    const now = items.indexOf(event.target);
    items.at(now < 0 ? Math.min(step, 0) : (now + step) % items.length).focus();
  };
  setOpen(false);
  return root;
}

/** The actions on the figure itself. `names` are its own, and then those of its companions. */
export function sceneActions(names, send) {
  const share = (how) => () => send({ op: "share", how, origin: location.origin });
  const image = ["Save as image", share("image")];
  if (document.body.dataset.mode) return [["Full screen", fillScreen], image]; // it is on a stage
  if (document.querySelector(".knn-enlarged")) return [image];
  return [
    ["Enlarge", () => enlarge(names)],
    ["Copy a link to it", share("link")],
    ["Embed it in a web page", share("embed")],
    ["Add to my list of scenes", share("add")],
    ["Ask a question about it", share("ask")],
    image,
  ];
}

/** The actions on a figure's numbers. `table` holds them if they are shown. */
export function numberActions(table, send) {
  const open = !table.length;
  return [
    [open ? "Show the numbers" : "Hide the numbers", () => send({ op: "numbers", open })],
    ["Save the numbers (CSV)", () => send({ op: "save" })],
  ];
}
