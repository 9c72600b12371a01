// A plot in four layers: the map, Plotly's figure, the points, and the marks on top. Each is
// redrawn only when it changes.

import { element } from "./html.js";
import { draw, paint, themeOf } from "./marks.js";

const GRID = "rgba(125,134,150,0.2)";
const CLEAR = "rgba(0,0,0,0)";
const SMALLEST_TITLE = 10; // px

function template({ text, paper, font: family }) {
  const font = { color: text, family, size: 13 };
  const axis = { gridcolor: GRID, linecolor: GRID, zeroline: false, automargin: true };
  const layout = {
    font,
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    dragmode: false,
    xaxis: { ...axis, showgrid: false, title: { standoff: 6 } },
    yaxis: { ...axis, ticklabelstandoff: 3, title: { standoff: 6 } },
    hoverlabel: { bgcolor: paper, bordercolor: GRID, font, namelength: -1 },
  };
  return { layout };
}

export class Plot {
  /** `moved` hears when the axes have a new place on the screen. */
  constructor(frame, Plotly, moved = () => {}) {
    Object.assign(this, { frame, Plotly, moved, zoom: 1, layers: { points: [], marks: [] } });
    this.canvases = Object.fromEntries(
      ["map", "points", "marks"].map((n) => [n, element("canvas")]),
    );
    const { map, points, marks } = this.canvases;
    this.graph = element("div", { className: "knn-graph" });
    map.hidden = true;
    frame.classList.add("knn-plot");
    frame.append(map, this.graph, points, marks);
    this.resizing = new ResizeObserver(() => {
      if (this.chart && `${this.size()}` !== this.drawnSize) this.drawChart(this.chart);
    });
    this.resizing.observe(frame);
  }

  destroy() {
    this.resizing.disconnect();
    this.Plotly.purge(this.graph);
  }

  /** In the plot's own pixels. On a large stage, each is `zoom` of the screen's. */
  size() {
    this.zoom = Number(getComputedStyle(this.frame).getPropertyValue("--zoom")) || 1;
    return [this.frame.clientWidth, this.frame.clientHeight].map((side) => side / this.zoom);
  }

  drawChart(chart) {
    if (chart !== this.chart || this.size()[0] !== this.fittedWidth)
      this.frame.style.removeProperty("--needed");
    const [width, height] = this.size();
    Object.assign(this, { chart, theme: themeOf(this.frame), drawnSize: `${[width, height]}` });
    if (!width) return;
    // Plotly writes into what it is given. The same `uirevision` keeps what the legend has hidden.
    const { data, layout } = structuredClone(chart);
    Object.assign(layout, { width, height, template: template(this.theme) });
    layout.legend = { ...layout.legend, uirevision: true };
    const options = { displayModeBar: false, staticPlot: !data.length || !layout.hovermode };
    const fresh = !this.graph.on;
    this.graph.style.transform = this.zoom === 1 ? "" : `scale(${this.zoom})`;
    const drawn = this.Plotly.react(this.graph, data, layout, options).then(() => this.measure());
    if (fresh) this.graph.on("plotly_afterplot", () => this.measure());
    this.measure();
    return drawn;
  }

  measure() {
    const { xaxis: x, yaxis: y } = this.graph._fullLayout ?? {};
    if (!x?._length) return;
    if (this.shrink(this.graph._fullLayout._size.h - y._length)) return this.drawChart(this.chart);
    this.fitTitles(x, y);
    const box = { left: x._offset, top: y._offset, width: x._length, height: y._length };
    const key = JSON.stringify([box, x.range, y.range, this.drawnSize, this.theme]);
    const to = (across, up) => [box.left + x.c2p(across), box.top + y.c2p(up)];
    Object.assign(this, { box, to, axes: [x, y] });
    if (key === this.measured) return;
    this.measured = key;
    const density = this.density ?? devicePixelRatio * this.zoom;
    const [width, height] = this.size().map((side) => side * density);
    for (const name of ["points", "marks"]) {
      Object.assign(this.canvases[name], { width, height });
      this.canvases[name].getContext("2d").scale(density, density);
      this.drawLayer(name, this.layers[name]);
    }
    this.drawMap(this.map);
    this.moved();
  }

  /** Plotly centres a title on its axis, and cuts off what does not fit. Use smaller letters. */
  fitTitles(x, y) {
    const { width, height } = this.graph._fullLayout;
    for (const [axis, side] of [
      [x, width],
      [y, height],
    ]) {
      const title = this.graph.querySelector(`.${axis._id}title`);
      if (!title) continue;
      const middle = axis._offset + axis._length / 2;
      const scale = (2 * Math.min(middle, side - middle) - 2) / title.getBBox().width;
      if (scale >= 1) continue;
      const size = Math.floor(parseFloat(title.style.fontSize) * scale);
      title.style.fontSize = `${Math.max(size, SMALLEST_TITLE)}px`;
    }
  }

  /** Axes that keep their shape leave height to spare. Offer it, and say if the styles took it. */
  shrink(spare) {
    const { style } = this.frame;
    if (spare < 2 || style.getPropertyValue("--needed")) return false;
    const [width, height] = this.size();
    this.fittedWidth = width;
    style.setProperty("--needed", `${Math.ceil(this.graph._fullLayout.height - spare)}px`);
    return this.size()[1] !== height;
  }

  drawMap(map) {
    const canvas = this.canvases.map;
    this.map = map;
    canvas.hidden = !(map && this.box);
    if (canvas.hidden) return;
    paint(canvas, map, this.theme);
    const [left, top, width, height] = Object.values(this.box).map((side) => side * this.zoom);
    const place = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
    if (place !== canvas.place) canvas.style.cssText = canvas.place = place;
  }

  /** Draw a layer afresh or, if `added` is given, just lay those marks over what is there. */
  drawLayer(name, marks, added) {
    this.layers[name] = marks;
    if (!this.box) return;
    const canvas = this.canvases[name];
    const pen = canvas.getContext("2d");
    const density = pen.getTransform().a;
    if (!added) pen.clearRect(0, 0, canvas.width / density, canvas.height / density);
    canvas.hidden = !marks.length;
    draw(pen, added ?? marks, this);
  }

  /** Where a pointer is, in pixels, kept within the axes. */
  pixelsOf({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return this.within([(clientX - left) / this.zoom, (clientY - top) / this.zoom]);
  }

  within([x, y]) {
    const { left, top, width, height } = this.box;
    return [Math.min(Math.max(x, left), left + width), Math.min(Math.max(y, top), top + height)];
  }

  toData([x, y]) {
    return [this.axes[0].p2c(x - this.box.left), this.axes[1].p2c(y - this.box.top)];
  }
}
