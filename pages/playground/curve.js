// The scores against k, with a line at the current one.

import { element, write } from "../shared/figures/html.js";
import { Plot } from "../shared/figures/plot.js";

export class Curve extends Plot {
  constructor(root, Plotly) {
    const frame = element("div", { className: "knn-curve" });
    super(frame, Plotly);
    this.words = element("p");
    root.append(frame, this.words);
  }

  draw(app, scores) {
    this.scores = scores ?? this.scores; // the old ones stay until the new are here
    this.frame.hidden = !this.scores?.chart;
    if (!this.frame.hidden) this.drawChart(this.scores.chart);
  }

  follow(k) {
    write(this.words, this.scores?.sentences?.[k - 1] ?? this.scores?.prompt ?? "");
    if (k === this.k) return;
    this.k = k;
    this.drawLayer("marks", [{ type: "rule", x: k, y: null, colour: "#4f8be6", width: 2 }]);
  }
}
