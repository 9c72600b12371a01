// The scores against k, with a line at the current one.

import { element, write } from "../shared/figures/html.js";
import { Plot } from "../shared/figures/plot.js";

const NAMES = ["With its own vote", "Left out"];
const WHY = "Each point is predicted from the others: once with its own vote, and once left out.";
const DECIMALS = new Intl.NumberFormat("en", { minimumFractionDigits: 3, signDisplay: "negative" });

export class Curve extends Plot {
  constructor(root, Plotly) {
    const frame = element("div", { className: "knn-curve" });
    super(frame, Plotly);
    this.values = NAMES.map(() => element("strong"));
    const keys = NAMES.map((name, at) => element("span", {}, `${name} `, this.values[at]));
    this.key = element("p", { className: "knn-curve-key", title: WHY }, ...keys);
    this.note = element("p", { className: "knn-note" });
    root.append(frame, this.key, this.note);
  }

  /** With no `scores` yet, the old ones stay, but faintly and without their numbers. */
  draw(scores, restyled) {
    this.scores = scores;
    this.frame.classList.toggle("knn-stale", !scores?.chart);
    if (scores) write(this.note, scores.note);
    const chart = scores?.chart ?? this.chart;
    if (chart && (restyled || JSON.stringify(chart) !== JSON.stringify(this.chart)))
      this.drawChart(chart);
    if (scores) this.drawLayer("points", scores.lines ?? []);
  }

  follow(k) {
    const { lines, percent } = this.scores ?? {};
    const heights = this.values.map((value, at) => {
      const score = lines?.[at].y[k - 1] ?? null;
      const text = percent
        ? `${(100 * score).toFixed(1)}%`
        : DECIMALS.format(score).replace("-", "−");
      const beyond = lines && k > lines[at].y.length; // a point left out has too few others
      write(value, beyond ? "needs a smaller k" : score === null ? "–" : text);
      return score;
    });
    const y = heights.filter((score) => score !== null);
    this.drawLayer("marks", [
      { type: "rule", x: k, y: null, colour: "#7d8696", width: 1.5 },
      { type: "dots", x: y.map(() => k), y, looks: [["text", "circle"]], size: 3.5 },
    ]);
  }
}
