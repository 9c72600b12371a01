// Mouse, finger and keyboard on the plot, turned into edits.

import { keepLater } from "../shared/figures/connection.js";
import { ARROWS } from "../shared/figures/figure.js";
import { onGesture } from "../shared/figures/gesture.js";
import { panelIsOpen } from "./dock.js";

const SLOP = 5; // pixels that a click may move before it counts as a drag
const BRUSH = { spray: 30, erase: 16 };

const joinMoves = (earlier, later) => ({ ...later, from: earlier.from });

export function listen(app, signal) {
  const { plot } = app;
  const frame = plot.frame;
  let press = null;
  let closing = false; // this press closes a panel, so it may drag but must not draw
  addEventListener("pointerdown", () => (closing = panelIsOpen()), { signal, capture: true });
  const ready = () => plot.box && !app.state.concealed;

  const snapped = (place) =>
    place.map((value, axis) => {
      const step = app.drawing.steps[axis];
      return Number((Math.round(value / step) * step).toPrecision(15));
    });
  const dataAt = (pixels) => snapped(plot.toData(pixels));
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const add = (points, extra) =>
    app.edit({ op: "add", points, target: app.toolbar.target, ...extra });

  // The rows drawn within `radius` pixels of the pointer's path, closest first.
  function rowsUnder(pixels, radius, from = pixels) {
    const { x, y } = app.shown();
    const [across, down] = [pixels[0] - from[0], pixels[1] - from[1]];
    const distances = x.map((_, row) => {
      const at = plot.to(x[row], y[row]);
      const along = (at[0] - from[0]) * across + (at[1] - from[1]) * down;
      const part = Math.min(Math.max(along / (across ** 2 + down ** 2) || 0, 0), 1);
      return apart(at, [from[0] + part * across, from[1] + part * down]);
    });
    return [...distances.keys()]
      .filter((row) => distances[row] <= radius)
      .sort((a, b) => distances[a] - distances[b] || b - a);
  }

  function grabbed(pixels, finger) {
    if (apart(plot.to(...app.marker().at), pixels) <= (finger ? 24 : 13)) return { query: true };
    const [row] = rowsUnder(pixels, finger ? 18 : app.radius + 4);
    return row === undefined ? null : pointAt(row);
  }

  function pointAt(row) {
    const { x, y, targets } = app.shown();
    return { row, place: [x[row], y[row]], target: targets[row] };
  }

  function brush({ tool, pixels, gesture }, from) {
    if (tool === "erase") {
      const points = rowsUnder(pixels, BRUSH.erase, from).map((row) => pointAt(row).place);
      if (points.length) app.edit({ op: "erase", points, gesture, held: true });
      return;
    }
    const points = [0, 1, 2].map(() => {
      const [angle, reach] = [2 * Math.PI * Math.random(), BRUSH.spray * Math.sqrt(Math.random())];
      const [across, down] = [
        pixels[0] + reach * Math.cos(angle),
        pixels[1] + reach * Math.sin(angle),
      ];
      return dataAt(plot.within([across, down]));
    });
    add(points, { gesture, held: true });
  }

  function down(event) {
    const pixels = plot.pixelsOf(event);
    const { tool } = app.toolbar;
    const held = grabbed(pixels, event.pointerType === "touch");
    if (closing && !(tool === "add" ? held : held?.query)) return;
    press = { tool, start: pixels, pixels, held, gesture: Math.random() };
    if (tool === "add" && !held) {
      add([dataAt(pixels)], { gesture: press.gesture });
      Object.assign(press, { added: true, held: pointAt(app.shown().x.length - 1) });
    } else if (tool !== "add" && !held?.query) {
      press.held = null;
      brush(press);
      if (tool === "spray") press.timer = setInterval(brush, 70, press);
    }
  }

  function move(event) {
    if (!press) return;
    const pixels = plot.pixelsOf(event);
    const { held, gesture } = press;
    if (!held) {
      // A fast pointer moves far between two events, and a frame can hold several.
      const steps = event.getCoalescedEvents?.() ?? [];
      for (const step of steps.length ? steps : [event]) {
        const from = press.pixels;
        press.pixels = plot.pixelsOf(step);
        if (press.tool === "erase") brush(press, from);
      }
      return;
    }
    press.moved ||= apart(pixels, press.start) > SLOP;
    if (!press.moved) return;
    const to = dataAt(pixels);
    if (held.query) return app.edit({ op: "query", to, held: true }, keepLater);
    app.edit({ op: "move", row: held.row, from: held.place, to, gesture, held: true }, joinMoves);
    held.place = to;
    app.set({ lifted: { ...held } });
  }

  function up(_, interrupted) {
    if (!press) return;
    const { tool, moved, added, start, gesture, timer } = press;
    clearInterval(timer);
    if (moved || tool !== "add") app.edit({ op: "release" });
    else if (!added && !closing && !interrupted) add([dataAt(start)]);
    if (tool === "erase" && !moved && !closing && press.held) {
      brush({ tool, pixels: start, gesture }); // a point that hides under the query
      app.edit({ op: "release" });
    }
    press = null;
    app.set({ lifted: null });
  }

  onGesture(frame, {
    accepts: () => ready() && frame,
    grabs: (event) => app.toolbar.tool !== "add" || grabbed(plot.pixelsOf(event), true),
    down,
    move,
    up,
  });
  frame.onpointermove = (event) => {
    if (!ready()) return;
    const [pixels, radius] = [plot.pixelsOf(event), BRUSH[app.toolbar.tool]];
    if (radius || app.brush) app.set({ brush: radius && { place: plot.toData(pixels), radius } });
    if (!event.buttons) frame.style.cursor = !radius && grabbed(pixels) ? "grab" : "";
  };
  frame.onpointerleave = () => app.brush && app.set({ brush: null });

  frame.onkeydown = (event) => {
    if (!ready() || event.ctrlKey || event.metaKey || event.altKey) return;
    const nearest = app.answer?.nearest;
    if (ARROWS[event.key]) {
      const strides = app.drawing.steps.map((step) => step * (event.shiftKey ? 100 : 10));
      const to = snapped(
        app.marker().at.map((value, axis) => value + ARROWS[event.key][axis] * strides[axis]),
      );
      if (
        to.every(
          (value, axis) => plot.axes[axis].range[0] <= value && value <= plot.axes[axis].range[1],
        )
      ) {
        app.edit({ op: "query", to });
      }
    } else if (event.key === "Enter" || event.key === " ") add([app.marker().at]);
    else if ((event.key === "Delete" || event.key === "Backspace") && nearest)
      app.edit({ op: "erase", points: [nearest] });
    else if (/^[1-8]$/.test(event.key)) app.toolbar.choose(event.key - 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  signal.addEventListener("abort", () => clearInterval(press?.timer));
}
