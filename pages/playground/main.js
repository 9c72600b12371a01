// The playground. It holds what Python last said and the edits still on their way, and once a
// frame redraws whichever parts those have changed. It measures no distance and counts no vote.

import { Connection } from "./connection.js";
import { Ink, element } from "./ink.js";
import { Panel } from "./panel.js";
import { Plot } from "./plot.js";
import { listen } from "./pointer.js";
import { Curve, Slider } from "./slider.js";
import { Toolbar } from "./toolbar.js";

const LINK = "#scene=";
const POINT_EDITS = ["add", "move", "erase"];
const WHOLESALE_EDITS = ["undo", "redo", "clear", "open", "restore"];
const PLOT_HELP =
  "Decision map. Arrow keys move the query, Enter places a point there, Delete erases the point " +
  "nearest to it, and 1 to 8 choose the class.";

class Playground {
  constructor(root, tools) {
    this.root = root;
    this.tools = tools;
    this.maps = new Map();
    this.drawn = new Map();
    const part = (className, properties) => element("div", { className, ...properties });
    const frame = part("knn-plot", { tabIndex: 0, role: "application", ariaLabel: PLOT_HELP });
    frame.dataset.testid = "playground";
    const [bar, rail, side] = [part("knn-toolbar"), part("knn-slider"), part("knn-panel")];
    this.key = part("knn-key knn-muted");
    this.notice = part("knn-notice", { role: "alert" });
    root.className = "knn-playground";
    root.append(bar, frame, this.notice, rail, side, this.key);

    this.connection = new Connection(tools.base, this);
    this.toolbar = new Toolbar(bar, this);
    this.plot = new Plot(frame, tools.Plotly);
    this.slider = new Slider(rail, this);
    this.panel = new Panel(side, this);
    this.curve = new Curve(this.panel.scores, tools.Plotly);
    this.panel.scores.ontoggle = () => this.set({});
    this.stopListening = listen(this);

    this.resizing = new ResizeObserver(() => {
      if (frame.clientWidth) this.set({ size: this.plot.measure() });
      if (this.size) this.connection.tell({ op: "size", size: this.size });
    });
    this.resizing.observe(frame);
    this.mounted = new AbortController();
    addEventListener("hashchange", () => this.openLink(), { signal: this.mounted.signal });
    addEventListener("keydown", (event) => this.shortcut(event), { signal: this.mounted.signal });
  }

  update({ token, palette, watched }) {
    this.watched = watched;
    const ink = new Ink(palette, this.root);
    if (this.ink?.look) ink.setLook(this.ink.look);
    if (ink.text !== this.ink?.text) this.set({ ink });
    this.connection.use(token);
    this.openLink();
  }

  destroy() {
    cancelAnimationFrame(this.frame);
    this.stopListening();
    this.mounted.abort();
    this.resizing.disconnect();
    this.connection.close();
    for (const { graph } of [this.plot, this.curve]) this.tools.Plotly.purge(graph);
  }

  set(changes) {
    Object.assign(this, changes);
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.state) this.draw();
    });
  }

  edit(edit) {
    if (this.said?.passing) this.say();
    this.connection.edit(edit);
    this.set(POINT_EDITS.includes(edit.op) ? { points: null } : {});
  }

  shortcut(event) {
    const typing = event.target.closest?.(
      "textarea, input:not([type=range]), [data-testid=stDataFrame]",
    );
    const op = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
    if (!op || typing || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.edit({ op });
  }

  openLink() {
    if (!location.hash.startsWith(LINK)) return;
    // Python refuses a link far shorter than this; the cut only spares the socket.
    this.edit({ op: "open", link: location.hash.slice(LINK.length, 100_000) });
    history.replaceState(history.state, "", location.pathname + location.search); // or a reload would reopen it
  }

  saveImage() {
    const { labels, targets } = this.drawing;
    const used = [...new Set(targets)].sort((a, b) => a - b);
    const legend = labels.length
      ? used.map((target) => [target, labels[target]])
      : this.ink.look.values.map((end) => [end, `${end}`]);
    this.plot.save(this.ink, [[null, `k = ${this.k()}`], ...legend]);
  }

  say(...contents) {
    const close = element(
      "button",
      { type: "button", ariaLabel: "Dismiss", onclick: () => this.say() },
      "×",
    );
    this.notice.replaceChildren(...contents, ...(contents.length ? [close] : []));
    return (this.said = {});
  }

  // From the connection.

  online(online) {
    if (online) {
      this.maps.clear(); // a new socket numbers its pictures afresh
      this.mistakes = null;
      if (this.said?.offline) this.say();
    } else if (!this.said?.offline) this.say("Reconnecting. Your points are safe.").offline = true;
  }

  map(map) {
    const [newest] = this.maps.values();
    if (map.picture < newest?.picture) return;
    if (map.picture !== newest?.picture) this.maps.clear();
    if (map.width < this.maps.get(map.k)?.width) return;
    for (const k of this.maps.keys())
      if (k > this.state.instant && map.k > this.state.instant) this.maps.delete(k);
    this.maps.set(map.k, map);
    if (map.k === this.k() || map.k > this.state.instant) this.set({ arrived: map });
  }

  message({ state, applied, link, notice, ...layers }) {
    if (notice) this.say(notice).passing = true;
    if (link) this.showLink(new URL(LINK + link, this.tools.base).href);
    this.set(layers);
    if (!state) return;
    this.state = state;
    if (state.answer) this.answer = { ...state.answer, query: state.settings.query };
    if (state.drawing) {
      this.drawing = state.drawing;
      this.ink.setLook(state.look);
      this.plot.ranges = state.look.ranges;
    }
    if (state.drawing || applied.some((edit) => POINT_EDITS.includes(edit.op))) this.points = null;
    // The widgets around the plot are Streamlit's, and only a rerun brings them up to date.
    const resting = applied.length && !applied.at(-1).held && !this.connection.pending.length;
    const edited = applied.some((edit) => [...POINT_EDITS, "release"].includes(edit.op));
    if (
      applied.some((edit) => WHOLESALE_EDITS.includes(edit.op)) ||
      (this.watched && resting && edited)
    ) {
      this.rerun();
    }
  }

  rerun() {
    this.tools.setStateValue("edit", Math.random());
  }

  showLink(value) {
    const field = element("input", { value, readOnly: true, ariaLabel: "Link to this picture" });
    const words = element("span", {}, "Copy this link:");
    this.say(words, field).passing = true;
    field.select();
    navigator.clipboard?.writeText(value).then(
      () => (words.textContent = "Link copied:"),
      () => {}, // not allowed: the link is selected, ready to copy
    );
  }

  // What is shown: Python's state, with the edits that it has yet to confirm laid over it.

  latest(op) {
    return this.connection.pending.findLast((edit) => edit.op === op);
  }

  k() {
    return this.latest("k")?.k ?? this.state.k;
  }

  query() {
    return this.latest("query")?.to ?? this.state.settings.query;
  }

  shown() {
    if (this.points) return this.points;
    let { x, y, targets } = this.drawing;
    [x, y, targets] = [[...x], [...y], [...targets]];
    for (const { op, points, target, row, to } of this.connection.pending) {
      if (op === "add")
        for (const [across, up] of points) (x.push(across), y.push(up), targets.push(target));
      if (op === "move" && row < x.length) [x[row], y[row]] = to;
      if (op === "erase") {
        const stays = x.map(
          (_, at) => !points.some(([across, up]) => across === x[at] && up === y[at]),
        );
        [x, y, targets] = [x, y, targets].map((column) => column.filter((_, at) => stays[at]));
      }
    }
    return (this.points = { x, y, targets });
  }

  // Run `work` if any of `inputs` differs from the last time.
  when(name, inputs, work) {
    const before = this.drawn.get(name);
    inputs.push(this.ink);
    this.drawn.set(name, inputs);
    if (!before || inputs.some((input, at) => input !== before[at])) work();
  }

  draw() {
    const { ink, plot, panel, state, answer, lifted, size } = this;
    const marks = plot.frame.dataset;
    const [k, query, points] = [this.k(), this.query(), this.shown()];
    // Beyond the instant range, the slider runs ahead of Python: show the latest k that has come.
    const explained =
      answer.verdicts && (answer.verdicts[k] ? k : Math.max(...Object.keys(answer.verdicts)));
    const verdict = answer.verdicts?.[explained];
    const map = answer.prompt
      ? null
      : (this.maps.get(k) ?? (k > state.instant ? this.arrived : undefined));

    plot.drawAxes(ink, this.bayes);
    this.when("map", [map], () => {
      if (map === undefined) return; // keep the old one until its successor is here
      plot.drawMap(ink, map);
      if (map) Object.assign(marks, { k: map.k, points: map.points, picture: map.picture });
    });
    if (map === null) Object.assign(marks, { k: 0, points: this.drawing.x.length });
    this.when("neighbourhood", [verdict, answer], () => {
      plot.drawNeighbourhood(ink, answer.query, verdict, answer.ends?.slice(0, explained));
      marks.query = answer.query;
    });
    const wrong =
      this.mistakes?.picture === state.picture && !lifted ? this.mistakes.wrong[k] : undefined;
    this.when("points", [lifted ? lifted.row : points, wrong, size, `${plot.ranges}`], () => {
      plot.drawPoints(ink, points, wrong && atob(wrong), lifted?.row);
      marks.dots = points.x.length;
    });
    const marked = JSON.stringify([
      query,
      verdict && ink.of(verdict.prediction),
      verdict?.rivals,
      plot.ranges,
      plot.radius,
    ]);
    this.when("top", [marked, lifted, this.brush, size], () =>
      plot.drawTop(ink, { query, verdict, lifted, brush: this.brush }),
    );

    this.when("toolbar", [this.drawing, state.undo, state.redo], () => this.toolbar.draw());
    this.when("slider", [k, state.depth, this.drawing], () => this.slider.draw(k));
    this.when("answer", [answer], () => this.slider.drawTrack());
    this.when("verdict", [verdict, answer], () => panel.drawVerdict(explained, verdict));
    this.when("curve", [this.scores, panel.scores.open, size], () =>
      this.curve.draw(ink, this.scores),
    );
    this.curve.follow(k);
    panel.drawQuery(query);
    this.when("key", [`${state.notes}`], () => (this.key.textContent = state.notes.join(" ")));
    this.when("hints", [`${state.hints}`], () => (panel.hints.textContent = state.hints.join(" ")));
  }
}

export default (root, tools) => new Playground(root, tools);
