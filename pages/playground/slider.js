// The k slider, whose track shows the query's prediction at every k.

import { keepLater } from "../shared/figures/connection.js";
import { element, write } from "../shared/figures/html.js";
import { Slider } from "../shared/figures/slider.js";

const TILED = 60; // up to so many steps, each k is a tile of its own

export class KSlider extends Slider {
  constructor(root, app) {
    super(root, (edit) => app.send({ op: "k", ...edit }, keepLater));
    this.app = app;
    this.track = element("canvas", { className: "knn-track", height: 1 });
    this.range = element("button", { type: "button", className: "knn-range" });
    this.range.onclick = () => app.send({ op: "range", all: app.state.depth <= app.state.instant });
    for (const near of ["pointerenter", "focusin", "input"])
      root.addEventListener(near, () => app.lookAhead());
    this.rail.prepend(this.track);
    root.append(this.range);
  }

  show(k) {
    const { state, drawing } = this.app;
    const n = drawing.x.length;
    this.draw({ label: "k", min: 1, max: Math.max(state.depth, 1) }, k, n ? null : "k = –");
    // The rail must not move under the pointer when k gains a digit.
    this.value.style.minWidth = state.depth > 99 ? "5em" : "";
    this.input.disabled = !n || state.concealed;
    this.range.hidden = n <= state.instant || state.concealed;
    write(this.range, state.depth > state.instant ? `k up to ${state.instant}` : `k up to ${n}`);
  }

  /** A tie gets no class's colour, so only the grey stripes behind the track show there. */
  drawTrack(track) {
    const { starts = [], looks, tied, end = 1 } = track ?? {};
    this.track.width = end;
    // Half a step wider than the thumb's travel at each end, so that each k is on its colour.
    this.track.style.setProperty("--steps", Math.max(end - 1, 1));
    this.track.classList.toggle("knn-filled", Boolean(track));
    this.track.classList.toggle("knn-tiled", Boolean(track) && end <= TILED);
    const pen = this.track.getContext("2d");
    starts.forEach((start, run) => {
      if (tied[run]) return;
      pen.fillStyle = this.app.drawing.looks[looks[run]][0];
      pen.fillRect(start, 0, (starts[run + 1] ?? end) - start, 1);
    });
  }
}
