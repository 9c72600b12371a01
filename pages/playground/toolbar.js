// What a click adds, and the tools. While a question is open, a legend is in their place.

import { onSlide } from "../shared/figures/gesture.js";
import { element, icon, swatch } from "../shared/figures/html.js";
import { menu } from "../shared/figures/menu.js";

const ICONS = {
  add: "M6 4l13 7-6 2-3 6z",
  more: "M12 6v12M6 12h12",
  spray: "M6 8h.01M12 5h.01M18 8h.01M9 12h.01M15 12h.01M6 17h.01M12 19h.01M18 16h.01",
  erase: "M9 19l-5-5 10-10 6 6-9 9zM9 19h11M9 9l6 6",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 010 10h-4",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 000 10h4",
  clear: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
};

const KINDS = { classes: "Classes", values: "Values", line: "Values on a line" };

const TICKS = 6; // on the legend's colour scale

const rounded = (value) => Number(value.toPrecision(3));
const gradient = (looks) => `linear-gradient(90deg,${looks.map(([colour]) => colour)})`;

const button = (name, label, onclick) => icon(ICONS[name], label, onclick);

const group = (label, ...children) =>
  element("div", { className: "knn-group", role: "group", ariaLabel: label }, ...children);

export class Toolbar {
  constructor(root, app) {
    this.app = app;
    this.target = 0;
    this.offered = 2;
    this.classes = group("Target of new points");
    this.classes.classList.add("knn-classes");
    this.tools = Object.entries({ add: "Add and move", spray: "Spray", erase: "Erase" }).map(
      ([tool, label]) => [tool, button(tool, label, () => this.use(tool))],
    );
    this.undo = button("undo", "Undo", () => app.edit({ op: "undo" }));
    this.redo = button("redo", "Redo", () => app.edit({ op: "redo" }));
    // An empty canvas can become any kind.
    this.kinds = element("select", { ariaLabel: "Kind of points" });
    this.kinds.append(...Object.entries(KINDS).map(([kind, name]) => new Option(name, kind)));
    this.kinds.onchange = () => app.edit({ op: "clear", kind: this.kinds.value });
    this.legend = element("div", { className: "knn-colours", role: "group", ariaLabel: "Legend" });
    root.append(
      this.legend,
      this.kinds,
      this.classes,
      group("Tool", ...this.tools.map(([, made]) => made)),
      group(
        "History",
        this.undo,
        this.redo,
        button("clear", "Clear", () => {
          this.use("add");
          app.edit({ op: "clear" });
        }),
      ),
      menu(() => app.menuActions()),
    );
    this.use("add");
  }

  use(tool) {
    this.tool = tool;
    for (const [name, made] of this.tools) made.ariaPressed = name === tool;
  }

  choose(target) {
    if (target >= this.app.drawing.labels.length) return;
    this.target = target;
    this.offered = Math.max(this.offered, target + 1);
    if (this.tool === "erase") this.use("add");
    this.draw();
  }

  draw() {
    const { drawing, state } = this.app;
    for (const way of ["undo", "redo"])
      Object.assign(this[way], { disabled: !state[way], title: state[way] || this[way].ariaLabel });
    Object.assign(this.kinds, { value: drawing.kind, hidden: drawing.x.length > 0 });
    if (!drawing.x.length && this.tool === "erase") this.use("add");
    const kind = JSON.stringify([drawing.labels, drawing.names]);
    if (kind !== this.kind) {
      const [low, high] = drawing.values;
      [this.kind, this.offered] = [kind, 2];
      this.target = drawing.labels.length ? 0 : rounded((low + high) / 2);
    }
    const count = drawing.lettered
      ? Math.max(this.offered, ...drawing.targets.map((target) => target + 1))
      : drawing.labels.length;
    const key = drawing.labels.length ? [kind, count].join() : [kind, drawing.values].join();
    const present = [...new Set(drawing.labels.length ? drawing.targets : [])].sort(
      (a, b) => a - b,
    );
    this.app.when("legend", [key, `${present}`], () => this.drawLegend(present));
    if (key !== this.key) {
      this.key = key;
      const named = drawing.kind !== "line" && !["class", "value"].includes(drawing.names[2]);
      const words = named ? `Add ${drawing.names[2]}:` : "Add:";
      const caption = element("span", { className: "knn-muted knn-caption", title: words }, words);
      this.classes.replaceChildren(
        caption,
        ...{
          classes: () => this.classChips(count),
          values: () => this.valuePicker(),
          line: () => [element("span", {}, "a point. Its height is its value.")],
        }[drawing.kind](),
      );
    }
    this.classes
      .querySelectorAll(".knn-chip")
      .forEach((chip, target) => (chip.ariaPressed = target === this.target));
  }

  drawLegend(present) {
    const { labels, short_labels, looks, names, values } = this.app.drawing;
    const heading = element("span", { className: "knn-muted knn-caption" }, `${names[2]}:`);
    heading.title = names[2];
    if (labels.length) {
      const entry = (at) =>
        element("span", { title: labels[at] }, swatch(looks[at]), short_labels[at]);
      return this.legend.replaceChildren(heading, ...present.map(entry));
    }
    const [low, high] = values;
    const step = (high - low) / (TICKS - 1);
    // Enough decimals to tell each tick from the next, however far they are from zero.
    const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(step)), 0), 100);
    const ticks = Array.from({ length: TICKS }, (_, at) => {
      const value = Number((low + at * step).toFixed(decimals));
      return element("span", {}, `${value}`.replace("-", "−"));
    });
    const scale = element("div", { className: "knn-ticks" }, ...ticks);
    scale.style.setProperty("--track", gradient(looks));
    scale.style.setProperty("--ticks", TICKS);
    this.legend.replaceChildren(heading, scale);
  }

  classChips(count) {
    const { drawing } = this.app;
    const chips = drawing.labels.slice(0, count).map((label, target) => {
      const properties = {
        type: "button",
        className: "knn-chip",
        title: label,
        onclick: () => this.choose(target),
      };
      return element(
        "button",
        properties,
        swatch(this.app.look(target)),
        element("span", {}, drawing.short_labels[target]),
      );
    });
    const another = () => {
      this.choose(count);
      this.classes.querySelectorAll(".knn-chip")[count].focus();
    };
    return count < drawing.labels.length
      ? [...chips, button("more", "Another class", another)]
      : chips;
  }

  // The colour scale is also the slider for the value of new points.
  valuePicker() {
    const { drawing } = this.app;
    const [min, max] = drawing.values;
    const scale = element("input", {
      type: "range",
      className: "knn-scale",
      min,
      max,
      step: "any",
      ariaLabel: "Value of new points",
    });
    const number = element("input", {
      type: "number",
      step: "any",
      ariaLabel: "Value of new points, as a number",
    });
    scale.style.setProperty("--track", gradient(drawing.looks));
    scale.value = number.value = this.target;
    onSlide(scale, () => (number.value = this.target = rounded(scale.valueAsNumber)));
    number.oninput = () =>
      Number.isFinite(number.valueAsNumber) && (scale.value = this.target = number.valueAsNumber);
    const end = (value) => element("span", { className: "knn-muted" }, `${rounded(value)}`);
    return [number, element("div", { className: "knn-group" }, end(min), scale, end(max))];
  }
}
