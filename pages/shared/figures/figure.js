// A figure declared in Python: a plot, its legend, the buttons in its corner, and the pointer.

import { element, icon, patch } from "./html.js";
import { Plot } from "./plot.js";

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
export const CAMERA = "M4 8h4l2-3h4l2 3h4v11H4zM12 10a3 3 0 100 6 3 3 0 000-6";
const DOWNLOAD = "M12 4v11M7 10l5 5 5-5M5 19h14";

function listen(plot, send, current) {
  const { frame } = plot;
  let press;

  function tell(op, pixels, start, arrow = [0, 0]) {
    const [at, beside] = [pixels, [pixels[0] + 1, pixels[1] - 1]].map((p) => plot.toData(p));
    const pixel = at.map((part, axis) => Math.abs(beside[axis] - part));
    send({ op, at, start: plot.toData(start), pixel, arrow, held: Boolean(press) });
  }

  frame.onpointerdown = (event) => {
    if (event.button || !current().can.drag || !plot.box || event.target.closest(".legend")) return;
    frame.setPointerCapture(event.pointerId);
    frame.classList.add("knn-held");
    const start = plot.pixelsOf(event);
    // A finger may be about to scroll the page, so it waits until it is clear that it is not.
    const sure = event.pointerType !== "touch" || current().can.pen;
    press = { id: event.pointerId, start, begun: sure };
    if (sure) tell("down", start, start);
  };

  function follow(event, op) {
    if (event.pointerId !== press?.id) return;
    const [{ start, begun }, pixels] = [press, plot.pixelsOf(event)];
    const cancelled = event.type === "pointercancel";
    const slight = Math.hypot(pixels[0] - start[0], pixels[1] - start[1]) < 16;
    if (!begun && op === "move" && slight) return;
    if (!begun && !cancelled) tell("down", start, start);
    const last = cancelled ? press.last : pixels;
    press = op === "move" ? { ...press, begun: true, last } : null;
    frame.classList.toggle("knn-held", Boolean(press));
    if (begun || !cancelled) tell(op, last ?? start, start);
  }
  function hover(event) {
    if (!plot.box) return;
    if (event) showTip(plot, event);
    if (current().can.hover) send({ op: "hover", at: event && plot.toData(plot.pixelsOf(event)) });
  }
  frame.onpointermove = (event) => (press ? follow(event, "move") : hover(event));
  frame.onpointerleave = () => press || hover(null);
  frame.onpointerup = frame.onpointercancel = (event) => follow(event, "up");

  frame.onkeydown = (event) => {
    const [arrow, { handle }] = [ARROWS[event.key], current()];
    if (!arrow || !handle || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    const [start, stride] = [plot.to(...handle), event.shiftKey ? 40 : 8];
    const end = plot.within([start[0] + arrow[0] * stride, start[1] - arrow[1] * stride]);
    tell("up", end, start, arrow);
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
  const image = icon(CAMERA, "Save as image", () =>
    plot.save(parts.can.name, parts.title, parts.legend),
  );
  const numbers = icon(DOWNLOAD, "Save the numbers (CSV)", () => send({ op: "save" }));
  frame.append(grip);
  root.append(element("div", { className: "knn-corner" }, key, image, numbers), frame);
  root.className = "knn-figure";
  root.role = "figure";
  root.dataset.testid = "plot";
  listen(plot, send, () => parts);

  function placeGrip() {
    grip.hidden = !(parts.handle && plot.box);
    if (!grip.hidden)
      grip.style.translate = plot
        .to(...parts.handle)
        .map((at) => `${at}px`)
        .join(" ");
  }

  function describe({ can, title, legend, handle }) {
    numbers.hidden = !can.save;
    root.dataset.name = can.name;
    frame.style.setProperty("--height", `${can.height}px`);
    frame.classList.toggle("knn-drag", can.drag);
    frame.classList.toggle("knn-pen", can.pen);
    if (handle) {
      const ariaLabel = "Drag here, or press the arrow keys";
      Object.assign(frame, { tabIndex: 0, role: "application", ariaLabel });
    }
    const entry = (tag, ...holds) => ({ tag, with: { title: holds.at(-1) }, holds });
    const entries = legend.map(([swatch, words]) =>
      entry("span", ...(swatch ? [{ swatch }] : []), words),
    );
    patch(key, [...(title ? [entry("strong", title)] : []), ...entries]);
    key.tabIndex = legend.length > 8 ? 0 : -1;
  }

  return {
    draw(latest, changed, k) {
      parts = latest;
      if (["can", "title", "legend"].some((part) => changed.has(part))) describe(parts);
      if (changed.has("chart")) plot.drawChart(parts.chart);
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
