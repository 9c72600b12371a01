// The k slider, whose track shows the query's outcome at every k.

import { element, write } from "../shared/figures/html.js";
import { Slider } from "../shared/figures/slider.js";

export class KSlider extends Slider {
  constructor(root, app) {
    super(root, (edit) => app.send({ op: "k", ...edit }));
    this.app = app;
    this.track = element("canvas", { className: "knn-track", height: 3 });
    this.range = element("button", { type: "button", className: "knn-range" });
    this.range.onclick = () => app.send({ op: "range", all: app.state.depth <= app.state.instant });
    this.rail.prepend(this.track);
    root.append(this.range);
  }

  show(k) {
    const { state, drawing } = this.app;
    const n = drawing.x.length;
    this.draw({ label: "k", min: 1, max: Math.max(state.depth, 1) }, k, n ? null : "k = –");
    this.input.disabled = !n;
    this.range.hidden = n <= state.instant;
    write(this.range, state.depth > state.instant ? `back to ${state.instant}` : `up to ${n}`);
  }

  drawTrack() {
    const { outcomes = [], tied = [] } = this.app.answer;
    this.track.width = Math.max(outcomes.length, 1);
    // Half a step wider than the thumb's travel at each end, so that each k is on its colour.
    this.track.style.setProperty("--steps", Math.max(outcomes.length - 1, 1));
    const context = this.track.getContext("2d");
    outcomes.forEach((outcome, at) => {
      context.fillStyle = this.app.look(outcome)[0];
      context.fillRect(at, 0, 1, 3);
    });
    for (const k of tied) context.clearRect(k - 1, 1, 1, 1);
  }
}
