// A figure as an image for a slide: drawn again at a slide's shape, under a title and a legend.

import { element, save } from "./html.js";
import { draw } from "./marks.js";
import { Plot } from "./plot.js";

// It is laid out small and saved large, so that its letters are legible from the back of a room.
const [WIDTH, HEIGHT, SCALE, MARGIN] = [800, 450, 2.4, 16];
// Plotly's part of the image cannot load the page's font, and its words would overlap in another.
const FONT = "Arial, sans-serif";
const LINE = 20; // the height of a line of words
const MOST_ENTRIES = 24; // of a legend

/** For each figure on the page, by its name: a function that gives its plot, legend and result. */
export const sources = new Map();

/** The marks of a legend of [look, words] that starts at this height, and the height below it. */
function legendMarks(pen, legend, top) {
  const marks = [];
  const more = legend.length - MOST_ENTRIES;
  const entries =
    more > 0 ? [...legend.slice(0, MOST_ENTRIES), [null, `and ${more} more`]] : legend;
  let [x, y] = [MARGIN, top + 10];
  for (const [look, words] of entries) {
    const room = pen.measureText(words).width + (look ? 32 : 16);
    if (x + room > WIDTH && x > MARGIN) [x, y] = [MARGIN, y + LINE];
    if (look) marks.push({ type: "dots", x: [x + 5], y: [y], looks: [look], size: 5 });
    const at = { x: [x + (look ? 15 : 0)], y: [y] };
    marks.push({ type: "text", ...at, words: [words], colour: "text", align: "left" });
    x += room;
  }
  return [marks, legend.length ? y + 12 : top];
}

/** A copy of a plot, out of sight. With `keepsShape`, its axes keep their proportions. */
function copyOf(plot, height, keepsShape) {
  const [[wide, tall], { box }] = [plot.size(), plot];
  const room = WIDTH - 2 * MARGIN;
  const [across, down] = [wide - box.width, tall - box.height]; // around the axes
  const scale = Math.min((room - across) / box.width, (height - down) / box.height);
  const size = keepsShape
    ? [box.width * scale + across, box.height * scale + down]
    : [room, height];
  const frame = element("div");
  frame.style.cssText =
    "position: fixed; left: -9999px; max-height: none; min-height: 0; --zoom: 1";
  frame.style.fontFamily = FONT;
  [frame.style.width, frame.style.height] = size.map((side) => `${side}px`);
  plot.frame.closest("[data-element]").append(frame);
  const copy = new Plot(frame, plot.Plotly);
  Object.assign(copy, { density: SCALE, map: plot.map, layers: { ...plot.layers } });
  return copy;
}

export async function saveImage(name, title, subtitle) {
  const { plot, legend, keepsShape, result = [] } = sources.get(name)();
  const theme = { ...plot.theme, font: FONT };
  const pen = element("canvas", { width: WIDTH * SCALE, height: HEIGHT * SCALE }).getContext("2d");
  pen.scale(SCALE, SCALE);
  pen.fillStyle = theme.paper;
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.fillStyle = theme.text;
  pen.font = `600 21px ${theme.font}`;
  pen.fillText(title, MARGIN, 30, WIDTH - 2 * MARGIN);
  pen.font = `14px ${theme.font}`;
  for (const [at, line] of [subtitle, ...result].entries())
    pen.fillText(line, MARGIN, 51 + at * LINE, WIDTH - 2 * MARGIN);
  const [key, top] = legendMarks(pen, legend, 60 + result.length * LINE);
  draw(pen, key, { to: (...at) => at, box: { left: 0, top: 0, width: WIDTH, height: top }, theme });

  const copy = copyOf(plot, HEIGHT - top - 6, keepsShape);
  try {
    await copy.drawChart(plot.chart);
    const [[width, height], chart] = [copy.size(), new Image()];
    chart.src = await plot.Plotly.toImage(copy.graph, { width, height, scale: SCALE });
    await chart.decode();
    const [{ map, points, marks }, { box }, left] = [copy.canvases, copy, (WIDTH - width) / 2];
    if (!map.hidden) pen.drawImage(map, left + box.left, top + box.top, box.width, box.height);
    for (const layer of [chart, points, marks]) pen.drawImage(layer, left, top, width, height);
  } finally {
    copy.destroy();
    copy.frame.remove();
  }
  pen.canvas.toBlob((blob) => save(`${name}.png`, blob));
}
