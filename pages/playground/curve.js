// The training score and the leave-one-out score against k, with a line at the current k.

import { element, patch, write } from "../shared/figures/html.js";
import { sources } from "../shared/figures/image.js";
import { menu, numberActions } from "../shared/figures/menu.js";
import { Plot } from "../shared/figures/plot.js";

const DECIMALS = new Intl.NumberFormat("en", { minimumFractionDigits: 3, signDisplay: "negative" });
const NEUTRAL = "#7d8696";

export class Curve extends Plot {
  /** `send` takes the edits that the figure's menu makes. */
  constructor(root, Plotly, send) {
    const frame = element("div", { className: "knn-curve" });
    super(frame, Plotly);
    this.names = [element("span"), element("span")];
    this.values = this.names.map(() => element("strong"));
    const entries = this.names.map((name, at) => element("div", {}, name, " ", this.values[at]));
    const key = element("div", { className: "knn-curve-key" }, ...entries);
    this.note = element("p", { className: "knn-note" });
    this.numbers = element("div", { className: "knn-numbers" });
    const actions = () => [
      ...numberActions(this.numbers.childNodes, send),
      ["Save as image", () => this.box && send({ op: "scores-image" })],
    ];
    sources.set("scores-by-k", () => ({ plot: this, legend: this.legend() }));
    const corner = element("div", { className: "knn-corner" }, key, menu(actions));
    const ariaLabel = "The training score and the leave-one-out score for each k";
    const parts = [corner, frame, this.note, this.numbers];
    root.append(element("div", { role: "figure", ariaLabel }, ...parts));
  }

  legend() {
    const looks = [NEUTRAL, "text"].map((colour) => [colour, "square"]);
    return (this.scores?.names ?? []).map((name, at) => [looks[at], name]);
  }

  /** Until new `scores` arrive, the old curves stay, pale and without their numbers. */
  draw(scores, restyled) {
    this.scores = scores;
    this.frame.classList.toggle("knn-stale", !scores?.chart);
    if (scores) write(this.note, scores.note);
    scores?.key?.forEach((nodes, at) => patch(this.names[at], nodes));
    const chart = scores?.chart ?? this.chart;
    if (chart && (restyled || JSON.stringify(chart) !== JSON.stringify(this.chart)))
      this.drawChart(chart);
    if (scores) this.drawLayer("points", scores.lines ?? []);
  }

  follow(k) {
    const lines = this.scores?.lines;
    const heights = this.values.map((value, at) => {
      const score = lines?.[at].y[k - 1] ?? null;
      // Leave-one-out needs k other points.
      if (lines && k > lines[at].y.length) write(value, "needs a smaller k");
      else write(value, score === null ? "–" : DECIMALS.format(score).replace("-", "−"));
      return score;
    });
    const y = heights.filter((score) => score !== null);
    this.drawLayer("marks", [
      { type: "rule", x: k, y: null, colour: NEUTRAL, width: 1.5 },
      { type: "dots", x: y.map(() => k), y, looks: [["text", "circle"]], size: 3.5 },
    ]);
  }
}
