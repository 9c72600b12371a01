// The k slider, whose track shows the query's outcome at every k, and the curve of scores by k.

import { element, write } from "./ink.js";

export class Slider {
  constructor(root, app) {
    this.app = app;
    this.track = element("canvas", { className: "knn-track", height: 3 });
    this.input = element("input", {
      type: "range",
      min: 1,
      max: 50,
      step: 1,
      value: 1,
      ariaLabel: "k",
    });
    this.input.oninput = () => app.edit({ op: "k", k: this.input.valueAsNumber });
    this.value = element("strong", { className: "knn-k" });
    this.range = element("button", { type: "button", className: "knn-range" });
    this.range.onclick = () =>
      app.connection.tell({ op: "range", all: app.state.depth <= app.state.instant });
    root.append(
      this.value,
      element("div", { className: "knn-rail" }, this.track, this.input),
      this.range,
    );
  }

  draw(k) {
    const { state, drawing } = this.app;
    const n = drawing.x.length;
    const last = `${Math.max(state.depth, 1)}`;
    if (this.input.max !== last) this.input.max = last;
    this.input.value = k;
    this.input.disabled = !n;
    write(this.value, `k = ${n ? k : "–"}`);
    this.range.hidden = n <= state.instant;
    write(this.range, state.depth > state.instant ? `back to ${state.instant}` : `up to ${n}`);
  }

  drawTrack() {
    const { ink, answer } = this.app;
    const outcomes = answer?.outcomes ?? [];
    this.track.width = Math.max(outcomes.length, 1);
    // Half a step wider than the thumb's travel at each end, so that each k is centred on its colour.
    this.track.style.setProperty("--steps", Math.max(outcomes.length - 1, 1));
    const context = this.track.getContext("2d");
    outcomes.forEach((outcome, at) => {
      context.fillStyle = ink.of(outcome)[0];
      context.fillRect(at, 0, 1, 3);
    });
    for (const k of answer?.tied ?? []) context.clearRect(k - 1, 1, 1, 1);
  }
}

const MARGIN = { l: 38, r: 10, t: 26, b: 32, autoexpand: false };

export class Curve {
  constructor(root, Plotly) {
    this.Plotly = Plotly;
    this.graph = element("div", { className: "knn-curve" });
    this.marker = element("div", { className: "knn-marker" });
    this.words = element("p", { className: "knn-scores" });
    this.root = root;
    root.append(
      element("div", { style: "position:relative" }, this.graph, this.marker),
      this.words,
    );
  }

  draw(ink, scores) {
    this.scores = scores;
    this.graph.hidden = this.marker.hidden = !scores?.training;
    if (this.graph.hidden || !this.root.open) return;
    const trace = (name, y, line) => ({
      name,
      y,
      x0: 1,
      mode: y.length > 1 ? "lines" : "markers",
      line,
    });
    const axis = { fixedrange: true, zeroline: false, gridcolor: "rgba(125,134,150,0.16)" };
    const last = scores.training.length;
    this.Plotly.react(
      this.graph,
      [
        trace("Training", scores.training, { color: ink.palette.neutral, dash: "dash", width: 2 }),
        trace("Leave-one-out", scores.left_out, { color: ink.text, width: 2 }),
      ],
      {
        width: this.root.clientWidth,
        height: 170,
        margin: MARGIN,
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        font: { family: ink.font, color: ink.text, size: 11 },
        legend: {
          orientation: "h",
          x: -0.1,
          y: 1,
          yanchor: "bottom",
          itemclick: false,
          itemdoubleclick: false,
        },
        hovermode: false,
        xaxis: {
          ...axis,
          range: [0.5, last + 0.5],
          title: { text: "k", standoff: 2 },
          dtick: last < 8 ? 1 : undefined,
        },
        yaxis: { ...axis, tickformat: ink.isClasses ? ".0%" : "" },
      },
      {
        displayModeBar: true,
        displaylogo: false,
        modeBarButtons: [["toImage"]],
        toImageButtonOptions: { filename: "scores-by-k", scale: 3 },
      },
    );
  }

  follow(k) {
    const { training, sentences, prompt } = this.scores ?? {};
    if (!this.root.open) return;
    write(this.words, sentences?.[k - 1] ?? prompt ?? "");
    if (!training) return;
    const along = Math.min((k - 0.5) / training.length, 1);
    this.marker.style.cssText = `left:calc(${MARGIN.l}px + (100% - ${MARGIN.l + MARGIN.r}px) * ${along});top:${MARGIN.t}px;bottom:${MARGIN.b}px`;
  }
}
