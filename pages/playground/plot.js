// The plot, in four layers: the map; Plotly's axes, neighbourhood and Bayes boundary; the points;
// and whatever is under the pointer. Each is redrawn only when it changes.

import { element } from "./ink.js";

const MARGIN = { l: 62, r: 4, t: 4, b: 40 };
const FAINT = "rgba(125,134,150,0.16)";

export class Plot {
  constructor(frame, Plotly) {
    this.frame = frame;
    this.Plotly = Plotly;
    [this.map, this.dots, this.top] = [0, 1, 2].map(() => element("canvas"));
    this.map.className = "knn-blank";
    this.graph = element("div", { className: "knn-graph" });
    frame.append(this.map, this.graph, this.dots, this.top);
    this.shapes = [];
  }

  // Fit the frame, and return the size of the part inside the axes.
  measure() {
    this.width = Math.max(this.frame.clientWidth - MARGIN.l - MARGIN.r, 50);
    this.height = Math.max(this.frame.clientHeight - MARGIN.t - MARGIN.b, 50);
    for (const canvas of [this.map, this.dots, this.top]) {
      canvas.style.cssText = `left:${MARGIN.l}px;top:${MARGIN.t}px;width:${this.width}px;height:${this.height}px`;
    }
    for (const canvas of [this.dots, this.top]) {
      canvas.width = this.width * devicePixelRatio;
      canvas.height = this.height * devicePixelRatio;
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    this.stamped = null;
    return [this.width, this.height];
  }

  toPixels(x, y) {
    const [[left, right], [bottom, top]] = this.ranges;
    return [((x - left) / (right - left)) * this.width, ((top - y) / (top - bottom)) * this.height];
  }

  toData(across, down) {
    const [[left, right], [bottom, top]] = this.ranges;
    return [
      left + (across / this.width) * (right - left),
      top - (down / this.height) * (top - bottom),
    ];
  }

  pixelsOf({ clientX, clientY }) {
    const box = this.top.getBoundingClientRect();
    return [
      Math.min(Math.max(clientX - box.left, 0), this.width),
      Math.min(Math.max(clientY - box.top, 0), this.height),
    ];
  }

  drawAxes(ink, bayes) {
    const { ranges, titles } = ink.look;
    const key = JSON.stringify([ranges, titles, this.width, this.height, ink.text]);
    if (key === this.axesKey && bayes === this.bayes) return;
    [this.axesKey, this.bayes] = [key, bayes];
    const axis = (at) => ({
      range: [...ranges[at]],
      title: { text: titles[at], standoff: 6 },
      fixedrange: true,
      zeroline: false,
      gridcolor: FAINT,
      showline: true,
      mirror: true,
      linecolor: "rgba(125,134,150,0.45)",
    });
    const contour = (z) => ({
      type: "contour",
      x: bayes.x,
      y: bayes.y,
      z,
      showscale: false,
      contours: { coloring: "none", start: 0, end: 0, size: 1 },
      line: { color: ink.text, width: 2.5, dash: "dot" },
    });
    const layout = {
      width: this.width + MARGIN.l + MARGIN.r,
      height: this.height + MARGIN.t + MARGIN.b,
      margin: { ...MARGIN, autoexpand: false },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: ink.font, color: ink.text, size: 12 },
      showlegend: false,
      xaxis: axis(0),
      yaxis: axis(1),
      shapes: this.shapes,
    };
    this.Plotly.react(this.graph, (bayes?.leads ?? []).map(contour), layout, { staticPlot: true });
  }

  drawMap(ink, map) {
    const context = this.map.getContext("2d", { alpha: false });
    this.map.classList.toggle("knn-blank", !map);
    if (!map) return;
    if (this.image?.width !== map.width || this.image?.height !== map.height) {
      [this.map.width, this.map.height] = [map.width, map.height];
      this.image = context.createImageData(map.width, map.height);
    }
    ink.paint(map, this.image);
    context.putImageData(this.image, 0, 0);
  }

  drawNeighbourhood(ink, query, verdict, ends) {
    const line = { color: ink.text, width: 1.5 };
    const fillcolor = "rgba(125,134,150,0.10)";
    this.shapes = [];
    if (verdict) {
      const { outline, round } = verdict;
      const spokes = ends.map((end) => `M${query}L${end}`).join("");
      this.shapes = [
        {
          type: "path",
          path: spokes,
          line: { ...line, width: 1 },
          opacity: ends.length > 60 ? 0.18 : 0.6,
        },
        round
          ? {
              type: "circle",
              x0: outline[2][0],
              x1: outline[0][0],
              y0: outline[3][1],
              y1: outline[1][1],
              line,
              fillcolor,
            }
          : { type: "path", path: `M${outline.join("L")}Z`, line, fillcolor },
      ];
    }
    this.Plotly.relayout(this.graph, { shapes: this.shapes });
  }

  // `wrong` has a bit for each point; `lifted` is the row that is being dragged, on the top layer.
  drawPoints(ink, { x, y, targets }, wrong, lifted) {
    const context = this.dots.getContext("2d");
    const crowding = x.length * (this.width < 500 ? 5 : 1);
    this.radius = crowding <= 30 ? 7 : crowding <= 400 ? 4.6 : crowding <= 2000 ? 3.5 : 2.5;

    // If points have only been added since last time, the rest are there already.
    const style = JSON.stringify([ink.text, ink.look, this.radius, wrong, lifted]);
    const old = this.stamped;
    const kept =
      old?.style === style &&
      old.x.every(
        (_, row) =>
          old.x[row] === x[row] && old.y[row] === y[row] && old.targets[row] === targets[row],
      );
    this.stamped = { style, x, y, targets };
    if (!kept) context.clearRect(0, 0, this.width, this.height);
    const ringed = [];
    for (let row = kept ? old.x.length : 0; row < x.length; row++) {
      if (row === lifted) continue;
      const place = this.toPixels(x[row], y[row]);
      ink.stamp(context, targets[row], ...place, this.radius);
      if (wrong && wrong.charCodeAt(row >> 3) & (128 >> (row & 7))) ringed.push(place);
    }
    for (const place of ringed) ring(context, place, this.radius * 1.5 + 2, ink.text, 1.4);
  }

  drawTop(ink, { query, verdict, lifted, brush }) {
    const context = this.top.getContext("2d");
    context.clearRect(0, 0, this.width, this.height);
    context.setLineDash([3, 3]);
    for (const rival of verdict?.rivals ?? [])
      ring(context, this.toPixels(...rival), this.radius + 7, ink.text, 1.3);
    if (brush) ring(context, brush.place, brush.radius, ink.palette.neutral, 1.3);
    context.setLineDash([]);
    if (lifted)
      ink.stamp(context, lifted.target, ...this.toPixels(...lifted.place), this.radius * 1.3);

    const place = this.toPixels(...query);
    ring(context, place, 9.5, verdict ? ink.of(verdict.prediction)[0] : ink.palette.neutral, 5);
    context.fillStyle = ink.text;
    context.fill();
    Object.assign(context, {
      fillStyle: ink.paper,
      font: `700 14px ${ink.font}`,
      textAlign: "center",
    });
    context.fillText("?", place[0], place[1] + 5);
  }

  async save(ink, legend) {
    const { width, height } = this.graph.layout;
    const axes = new Image();
    axes.src = await this.Plotly.toImage(this.graph, { format: "png", width, height, scale: 2 });
    await axes.decode();
    const context = element("canvas", { width: 2 * width, height: 2 * (height + 28) }).getContext(
      "2d",
    );
    context.scale(2, 2);
    context.fillStyle = ink.paper;
    context.fillRect(0, 0, width, height + 28);
    for (const layer of [this.map, axes, this.dots, this.top]) {
      if (layer === axes) context.drawImage(axes, 0, 28, width, height);
      else if (!layer.matches(".knn-blank"))
        context.drawImage(layer, MARGIN.l, MARGIN.t + 28, this.width, this.height);
    }
    Object.assign(context, { fillStyle: ink.text, font: `14px ${ink.font}` });
    let across = MARGIN.l;
    for (const [target, words] of legend) {
      if (target !== null) ink.stamp(context, target, (across += 14) - 9, 14, 5);
      context.fillText(words, across, 19);
      across += context.measureText(words).width + 16;
    }
    element("a", { href: context.canvas.toDataURL(), download: "playground.png" }).click();
  }
}

function ring(context, [x, y], radius, colour, width) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}
