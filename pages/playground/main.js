// The playground. It applies the unconfirmed edits to Python's latest state, and redraws the parts
// that have changed. It computes no distance and counts no vote.

import { connection } from "../shared/figures/connection.js";
import { element, patch, write } from "../shared/figures/html.js";
import { sources } from "../shared/figures/image.js";
import { dotSize } from "../shared/figures/marks.js";
import { numberActions, sceneActions } from "../shared/figures/menu.js";
import { Plot } from "../shared/figures/plot.js";
import { Curve } from "./curve.js";
import { dockPanels } from "./dock.js";
import { Panel } from "./panel.js";
import { listen } from "./pointer.js";
import { KSlider } from "./slider.js";
import { Toolbar } from "./toolbar.js";

const MARGIN = { l: 62, r: 4, t: 4, b: 42, autoexpand: false };
const NEUTRAL = "#7d8696";
const ARROWS = ["↖↑↗", "← →", "↙↓↘"];
const POINT_EDITS = ["add", "move", "erase"];
const PLOT_HELP =
  "Decision map. The arrow keys move the query. Enter adds a point at the query. Delete erases " +
  "the point that is nearest to the query. The keys 1 to 8 choose the class of new points.";

const one = ([x, y]) => ({ x: [x], y: [y] });

class Playground {
  constructor(root, tools) {
    Object.assign(this, { root, tools, drawn: new Map() });
    const part = (className, properties) => element("div", { className, ...properties });
    const frame = part("", { tabIndex: 0, role: "application", ariaLabel: PLOT_HELP });
    frame.dataset.testid = "playground";
    const [bar, rail, side] = [part("knn-toolbar"), part(""), part("knn-panel")];
    this.numbers = part("knn-numbers");
    root.className = "knn-playground";
    root.append(bar, frame, rail, side, this.numbers);

    this.toolbar = new Toolbar(bar, this);
    this.plot = new Plot(frame, tools.Plotly, () => this.resized());
    this.slider = new KSlider(rail, this);
    this.panel = new Panel(side, this);
    this.curve = new Curve(this.panel.scores, tools.Plotly, (edit) =>
      this.send({ ...edit, table: "scores-by-k" }),
    );
    sources.set("playground", () => this.imageSource());
    const { signal } = (this.mounted = new AbortController());
    listen(this, signal);
    dockPanels(frame, this.panel.answer, signal);
  }

  // These are read from the parts, which a reply changes at once. A copy made at the last frame
  // would be out of date for a key that is pressed between the reply and the next frame.

  get state() {
    return this.parts?.state;
  }

  get drawing() {
    return this.parts?.drawing;
  }

  destroy() {
    this.mounted.abort();
    this.plot.destroy();
    this.curve.destroy();
  }

  resized() {
    const size = [this.plot.box.width, this.plot.box.height];
    connection.tell({ element: "playground", op: "size", size });
    this.tools.redraw();
  }

  /** Ask for the maps at every k. */
  lookAhead() {
    if (!this.state?.ahead) connection.send({ element: "playground", op: "ahead" });
  }

  set(changes) {
    Object.assign(this, changes);
    this.tools.redraw();
  }

  send(edit, merge) {
    this.tools.send(edit, merge);
    this.tools.redraw();
  }

  edit(edit, merge) {
    this.send({ ...edit, canvas: true }, merge);
  }

  menuActions() {
    const send = (edit) => this.send({ ...edit, table: "neighbours" });
    return [
      ...sceneActions(["playground"], this.tools.send),
      ...numberActions(this.numbers.childNodes, send),
    ];
  }

  imageSource() {
    const { short_labels: labels, targets, values, names } = this.drawing;
    const [low, high] = values;
    const steps = [0, 0.25, 0.5, 0.75, 1].map((share) => low + share * (high - low));
    const shown = labels.length ? [...new Set(targets)].sort((a, b) => a - b) : steps;
    const words = (target) => labels[target] ?? `${+target.toPrecision(4)}`.replace("-", "−");
    const entries = shown.map((target) => [this.look(target), words(target)]);
    // On a stage, the axes keep their shape by themselves.
    const keepsShape = !this.parts.chart.layout.yaxis.scaleanchor;
    // Among dense points, the query's marker can cover its neighbours. The words still give them.
    const result = [this.verdict?.sentence, this.verdict?.working].filter(Boolean);
    return { plot: this.plot, legend: [[null, `${names[2]}:`], ...entries], keepsShape, result };
  }

  // A target is a class's number or a regression's value. `which` gives its index in the looks, and
  // `look` gives its [colour, symbol].

  which(target) {
    const { labels, looks, values } = this.drawing;
    const step = Math.round(((target - values[0]) / (values[1] - values[0])) * (looks.length - 1));
    return Math.min(Math.max(labels.length ? target : step, 0), looks.length - 1);
  }

  look(target) {
    return this.drawing.looks[this.which(target)];
  }

  // What is shown: Python's state, with the unconfirmed edits applied to it.

  latest(op) {
    return connection.pending.findLast((edit) => edit.op === op && edit.element === "playground");
  }

  k() {
    return this.latest("k")?.value ?? this.state.k;
  }

  isCurveOpen() {
    return this.latest("curve")?.open ?? this.state.curve_open;
  }

  query() {
    return this.latest("query")?.to ?? this.state.query;
  }

  shown() {
    const edits = connection.pending.filter((edit) => edit.canvas && POINT_EDITS.includes(edit.op));
    this.when("shown", [this.drawing, edits[0], edits.at(-1)], () => {
      let [x, y, targets] = ["x", "y", "targets"].map((name) => [...this.drawing[name]]);
      for (const { op, points, target, row, to } of edits) {
        if (op === "add")
          for (const [across, up] of points) {
            x.push(across);
            y.push(up);
            targets.push(target);
          }
        if (op === "move" && row < x.length) [x[row], y[row]] = to;
        if (op !== "erase") continue;
        const stays = x.map((_, at) => !points.some(([a, b]) => a === x[at] && b === y[at]));
        [x, y, targets] = [x, y, targets].map((column) => column.filter((_, at) => stays[at]));
      }
      this.points = { x, y, targets: this.drawing.kind === "line" ? y : targets };
    });
    return this.points;
  }

  /** Run `work` if any of `inputs` differs from the last time. */
  when(name, inputs, work) {
    const before = this.drawn.get(name);
    this.drawn.set(name, inputs);
    if (!before || inputs.some((input, at) => input !== before[at])) work();
  }

  dots({ x, y, targets }, size = this.radius) {
    const which = targets.map((target) => this.which(target));
    return { type: "dots", x, y, looks: this.drawing.looks, which, size };
  }

  /** `wrong` has a bit for each point; `lifted` is the row that is being dragged, on top. */
  drawPoints(points, under, wrong, lifted) {
    const only = (keep) => ({
      x: points.x.filter(keep),
      y: points.y.filter(keep),
      targets: points.targets.filter(keep),
    });
    this.radius = dotSize(points.x.length, this.plot.box.width);
    const ringed = only((_, row) => wrong?.charCodeAt(row >> 3) & (128 >> (row & 7)));
    const size = this.radius * 1.5 + 2;
    const rings = { type: "rings", ...ringed, colour: "text", width: 1.4, size };
    const resting = only((_, row) => row !== lifted);

    // If points have only been added since last time, the rest are there already.
    const { looks, values } = this.drawing;
    const [old, style] = [this.stamped, `${[looks, values, this.radius, wrong, lifted]}`];
    const same = (name) => old[name].every((value, row) => value === points[name][row]);
    const grown = old?.style === style && old.under === under && ["x", "y", "targets"].every(same);
    this.stamped = { style, under, ...points };
    const added = grown ? [this.dots(only((_, row) => row >= old.x.length))] : undefined;
    this.plot.drawLayer("points", [...(under ?? []), this.dots(resting), rings], added);
  }

  /** The query's marker stays within the axes, with an arrow if the query itself does not. */
  marker() {
    const [x, y] = this.query();
    const place = [x, this.drawing.kind === "line" ? (this.verdict?.prediction ?? y) : y];
    const pixels = this.plot.to(...place);
    const kept = this.plot.within(pixels);
    const [right, up] = [Math.sign(pixels[0] - kept[0]), Math.sign(kept[1] - pixels[1])];
    const inset = [kept[0] - 36 * right, kept[1] + 36 * up];
    return { at: right || up ? this.plot.toData(inset) : place, right, up };
  }

  queryMarks(verdict) {
    const { at, right, up } = this.marker();
    const colour = verdict?.sentence ? this.look(verdict.prediction)[0] : NEUTRAL;
    const marks = [{ type: "query", at, colour }];
    const arrow = { words: [ARROWS[1 - up][1 + right]], shift: [23 * right, 23 * up] };
    const style = { colour: "text", size: 22, bold: true };
    return right || up ? [...marks, { type: "text", ...one(at), ...arrow, ...style }] : marks;
  }

  topMarks(verdict, curve) {
    const { lifted, brush } = this;
    const marks = [...(curve ? [curve] : []), ...(verdict?.marks ?? [])];
    const style = { colour: NEUTRAL, width: 1.3, dash: true };
    if (brush) marks.push({ type: "rings", ...one(brush.place), size: brush.radius, ...style });
    if (lifted)
      marks.push(this.dots({ ...one(lifted.place), targets: [lifted.target] }, this.radius * 1.3));
    return [...marks, ...this.queryMarks(verdict)];
  }

  drawChart({ data, layout }) {
    const { color } = getComputedStyle(this.root);
    const [xaxis, yaxis] = [layout.xaxis, layout.yaxis].map((a) => ({ ...a, automargin: false }));
    this.plot.drawChart({
      data: data.map((trace) => ({ ...trace, line: { ...trace.line, color } })),
      layout: { ...layout, xaxis, yaxis, margin: MARGIN, hovermode: false },
    });
  }

  draw(parts, changed) {
    const { drawing, state, answers, track, overlays, mistakes, scores } = parts;
    this.parts = parts;
    const { plot, panel, lifted, brush } = this;
    this.root.classList.toggle("knn-concealed", state.concealed);
    if (changed.has("chart")) this.drawChart(parts.chart);
    if (!plot.box) return;
    const [k, query, points, tags] = [this.k(), this.query(), this.shown(), plot.frame.dataset];
    // The slider can run ahead of Python: then show the latest k that has come.
    const answer = (this.answer = answers?.verdicts[k] ? answers : parts.answer);
    const verdict = (this.verdict =
      answer?.verdicts?.[k] ?? Object.values(answer?.verdicts ?? {})[0]);
    const ahead = Object.keys(parts).flatMap((name) => (/^maps/.test(name) && parts[name]) || []);
    const map = verdict && (ahead.find((each) => each.k === k) ?? parts.map);
    const curve = map?.type === "path" ? map : null;

    this.when("map", [map, drawing, !answer, state.concealed && k], () => {
      if (verdict && !map) return; // keep the old one until its successor is here
      plot.drawMap(curve ? null : map);
      if (!answer && !state.concealed) return;
      Object.assign(tags, { k: state.concealed ? k : (map?.k ?? 0), points: drawing.x.length });
      tags.drawn = Number(tags.drawn ?? 0) + 1;
    });
    const wrong = lifted ? undefined : mistakes?.[k];
    this.when("points", [lifted ? lifted.row : points, overlays, wrong, plot.box.width], () => {
      this.drawPoints(points, overlays, wrong && atob(wrong), lifted?.row);
      tags.dots = points.x.length;
    });
    this.when("marks", [verdict, curve, `${query}`, lifted, brush, plot.measured], () => {
      plot.drawLayer("marks", this.topMarks(verdict, curve));
      tags.query = answer?.query ?? query;
    });

    this.when("toolbar", [drawing, state.undo, state.redo], () => this.toolbar.draw());
    this.when("slider", [k, state.depth, state.concealed, drawing], () => this.slider.show(k));
    this.when("track", [track], () => this.slider.drawTrack(track));
    this.when("about", [state.concealed], () => panel.drawAbout(state.concealed));
    this.when("verdict", [verdict, answer], () =>
      panel.drawVerdict(state.concealed ? null : verdict),
    );
    this.when("open", [this.isCurveOpen()], () => (panel.scores.open = this.isCurveOpen()));
    this.when("scores", [scores, plot.theme.text], () =>
      this.curve.draw(scores, this.curve.theme?.text !== plot.theme.text),
    );
    this.when("curve", [scores, k], () => this.curve.follow(k));
    this.when("query", [`${query}`, state.concealed, drawing.kind], () => panel.drawQuery(query));
    for (const [name, holder] of [
      ["guide", panel.guide],
      ["neighbour_table", this.numbers],
      ["score_table", this.curve.numbers],
    ])
      this.when(name, [parts[name]], () => patch(holder, parts[name] ?? []));
    for (const [holder, words] of [
      [panel.hints, state.hints.join(" ")],
      [panel.comparison, parts.comparison ?? ""],
    ]) {
      if (holder.hidden !== !words) holder.hidden = !words;
      write(holder, words);
    }
  }
}

export default (root, tools) => new Playground(root, tools);
