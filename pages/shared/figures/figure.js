// A figure declared in Python: a plot, its legend, its menu, and the pointer.

import { onGesture } from "./gesture.js";
import { element, patch } from "./html.js";
import { sources } from "./image.js";
import { menu, numberActions, sceneActions } from "./menu.js";
import { Plot } from "./plot.js";

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

function listen(plot, send, current) {
  const { frame } = plot;
  let start; // of the gesture, in pixels

  function tell(op, pixels, held, arrow = [0, 0]) {
    const [at, beside] = [pixels, [pixels[0] + 1, pixels[1] - 1]].map((p) => plot.toData(p));
    const pixel = at.map((part, axis) => Math.abs(beside[axis] - part));
    send({ op, at, start: plot.toData(start), pixel, arrow, held });
  }

  const gesture = onGesture(frame, {
    accepts: ({ target }) => current().can.drag && plot.box && !target.closest(".legend") && frame,
    grabs: ({ target }) => current().can.pen || target.matches(".knn-handle.knn-free"),
    down(event) {
      start = plot.pixelsOf(event);
      tell("down", start, true);
    },
    move: (event) => tell("move", plot.pixelsOf(event), true),
    up: (event) => tell("up", plot.pixelsOf(event), false),
  });

  frame.onpointermove = frame.onpointerleave = (event) => {
    if (!plot.box || gesture.isPressed() || event.pointerType === "touch") return;
    const inside = event.type === "pointermove";
    if (inside) showTip(plot, event);
    if (current().can.hover)
      send({ op: "hover", at: inside ? plot.toData(plot.pixelsOf(event)) : null });
  };

  frame.onkeydown = (event) => {
    const [arrow, { handle }] = [ARROWS[event.key], current()];
    if (!arrow || !handle || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    if (gesture.isPressed()) return;
    start = plot.to(...handle);
    const stride = event.shiftKey ? 40 : 8;
    const end = plot.within([start[0] + arrow[0] * stride, start[1] - arrow[1] * stride]);
    tell("up", end, false, arrow);
  };
}

function showTip(plot, event) {
  const { x, y, tips } = plot.layers.points.find((mark) => mark.tips) ?? {};
  if (!tips) return;
  const [left, top] = plot.pixelsOf(event);
  const under = (across, at) => {
    const place = plot.to(across, y[at]);
    return Math.hypot(place[0] - left, place[1] - top) < 6;
  };
  plot.frame.title = tips[x.findLastIndex(under)] ?? "";
}

export default function mount(root, { Plotly, send }) {
  let parts;
  const frame = element("div");
  const key = element("div", { className: "knn-legend" });
  const grip = element("div", { className: "knn-handle", hidden: true });
  const plot = new Plot(frame, Plotly, placeGrip);
  const numbers = element("div", { className: "knn-numbers" });
  const name = root.parentElement.dataset.element;
  const actions = () => [
    ...sceneActions([name, ...parts.can.beside], send),
    ...(parts.can.save ? numberActions(parts.numbers, send) : []),
  ];
  sources.set(name, () => ({ plot, legend: parts.legend }));
  frame.append(grip);
  root.append(element("div", { className: "knn-corner" }, key, menu(actions)), frame, numbers);
  root.className = "knn-figure";
  root.role = "figure";
  root.dataset.testid = "plot";
  listen(plot, send, () => parts);

  function placeGrip() {
    grip.hidden = !(parts.handle && plot.box);
    if (!grip.hidden)
      grip.style.translate = plot
        .to(...parts.handle)
        .map((at) => `${at * plot.zoom}px`)
        .join(" ");
  }

  function describe({ can, title, legend, handle }) {
    root.dataset.name = can.name;
    frame.style.setProperty("--height", `${can.height}px`);
    frame.classList.toggle("knn-drag", can.drag);
    frame.classList.toggle("knn-pen", can.pen);
    grip.classList.toggle("knn-free", can.vertical);
    if (handle) {
      const ariaLabel = "Drag here, or press the arrow keys";
      Object.assign(frame, { tabIndex: 0, role: "application", ariaLabel });
    }
    const entries = legend.map(([swatch, words, whole]) => ({
      tag: "span",
      with: { title: whole },
      holds: [...(swatch ? [{ swatch }] : []), words],
    }));
    patch(key, [...(title ? [{ tag: "strong", with: {}, holds: [title] }] : []), ...entries]);
    key.tabIndex = legend.length > 8 ? 0 : -1;
  }

  return {
    draw(latest, changed, k) {
      parts = latest;
      if (["can", "title", "legend"].some((part) => changed.has(part))) describe(parts);
      if (changed.has("chart")) plot.drawChart(parts.chart);
      if (changed.has("numbers")) patch(numbers, parts.numbers);
      if (changed.has("map")) plot.drawMap(parts.map);
      for (const name of ["points", "marks"])
        if (changed.has(name)) plot.drawLayer(name, parts[name]);
      placeGrip();
      root.ariaLabel = parts.alt;
      root.dataset.drawn = Number(root.dataset.drawn ?? 0) + Number(changed.size > 0);
      if (k) root.dataset.k = k;
      else delete root.dataset.k;
    },
    destroy: () => plot.destroy(),
  };
}
