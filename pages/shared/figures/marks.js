// Turns Python's marks into pixels. `to(x, y)` gives a place on the canvas.

import { element } from "./html.js";
import { SYMBOLS } from "./symbols.js";

const TURN = 2 * Math.PI;
const STRIPE = "#7d8696";
const sprites = new Map();
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export function themeOf(root) {
  const style = getComputedStyle(root);
  const colour = (name) => style.getPropertyValue(`--st-${name}-color`).trim();
  return { text: colour("text"), paper: colour("background"), font: style.fontFamily };
}

/** The radius of each of so many dots, on axes so wide. */
export function dotSize(count, width) {
  const crowding = count * (width < 400 ? 4 : 1);
  return crowding <= 30 ? 7 : crowding <= 400 ? 4.6 : crowding <= 2000 ? 3.5 : 2.5;
}

function sprite(colour, symbol, radius, edge, density) {
  const key = [colour, symbol, radius, edge, density].join();
  if (!sprites.has(key)) {
    const pixels = Math.ceil((radius * 3.4 + 2) * density);
    const pen = element("canvas", { width: pixels, height: pixels }).getContext("2d");
    const outline = new Path2D(SYMBOLS[symbol]);
    pen.translate(pixels / 2, pixels / 2);
    pen.scale(radius * density, radius * density);
    const lineWidth = (radius > 4 ? 2 : 1.2) / radius;
    Object.assign(pen, { lineWidth, lineJoin: "round", strokeStyle: edge, fillStyle: colour });
    pen.stroke(outline);
    pen.fill(outline);
    sprites.set(key, pen.canvas);
  }
  return sprites.get(key);
}

/** Paint an image on a canvas of its own size. A map of votes is striped where they tie. */
export function paint(canvas, { codes, width, height, colours, shades, opacity = 1 }, theme) {
  // Each colour is laid thinly on the paper: an opaque map is far cheaper to put on screen.
  const paper = channels(theme.paper);
  const packed = (hex, part) => {
    const mixed = channels(theme[hex] ?? hex).map((own, at) => own * part + paper[at] * (1 - part));
    return new Uint32Array(Uint8Array.of(...mixed, 255).buffer)[0];
  };
  const shaded = (hex) =>
    Array.from({ length: shades }, (_, shade) => packed(hex, 0.05 + (0.3 * shade) / (shades - 1)));
  const table = Uint32Array.from(
    shades ? colours.flatMap(shaded) : colours.map((hex) => packed(hex, opacity)),
  );
  const pen = canvas.getContext("2d", { alpha: false });
  if (canvas.image?.width !== width || canvas.image?.height !== height)
    Object.assign(canvas, { width, height, image: pen.createImageData(width, height) });
  const out = new Uint32Array(canvas.image.data.buffer);
  if (shades) {
    const [line, stripe] = [packed(theme.text, 0.55), packed(STRIPE, 0.6)];
    const [shadeBits, period] = [shades - 1, Math.max(Math.round(width / 100), 3)];
    for (let y = 0, at = 0; y < height; y++) {
      const above = y ? width : 0;
      for (let x = 0, left = codes[at]; x < width; x++, at++) {
        const code = codes[at];
        if (((code ^ left) | (code ^ codes[at - above])) > shadeBits) out[at] = line;
        else out[at] = code & shadeBits || (x + y) % period ? table[code] : stripe;
        left = code;
      }
    }
  } else for (let at = 0; at < out.length; at++) out[at] = table[codes[at]];
  pen.putImageData(canvas.image, 0, 0);
  return canvas;
}

function stroke(pen, { width, dash, fill }) {
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  pen.setLineDash(dash ? [3 * width, 2 * width] : []);
  pen.lineWidth = width;
  if (width) pen.stroke();
}

function circle(pen, [x, y], radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, TURN);
}

const DRAW = {
  path(pen, mark, { to }) {
    let joined = false;
    mark.x.forEach((x, at) => {
      const gap = x === null || mark.y[at] === null;
      if (!gap) pen[joined ? "lineTo" : "moveTo"](...to(x, mark.y[at]));
      joined = !gap;
    });
    stroke(pen, mark);
  },
  ellipse(pen, mark, { to }) {
    const [[left, bottom], [right, top]] = [to(...mark.low), to(...mark.high)];
    const radii = [Math.abs(right - left) / 2, Math.abs(bottom - top) / 2];
    pen.ellipse((left + right) / 2, (top + bottom) / 2, ...radii, 0, 0, TURN);
    stroke(pen, mark);
  },
  spokes(pen, mark, { to }) {
    mark.x.forEach((x, at) => {
      pen.moveTo(...to(...mark.start));
      pen.lineTo(...to(x, mark.y[at]));
    });
    stroke(pen, mark);
  },
  rule(pen, mark, { to, box }) {
    const [x, y] = to(mark.x ?? 1, mark.y ?? 1);
    pen.moveTo(...(mark.x === null ? [box.left, y] : [x, box.top]));
    pen.lineTo(...(mark.x === null ? [box.left + box.width, y] : [x, box.top + box.height]));
    stroke(pen, mark);
  },
  rings(pen, mark, { to }) {
    mark.x.forEach((x, at) => circle(pen, to(x, mark.y[at]), mark.size));
    stroke(pen, mark);
  },
  dots(pen, { x, y, looks, which, size }, { to, box, theme }) {
    const radius = size ?? dotSize(x.length, box.width);
    const [made, density] = [[], pen.getTransform().a];
    const make = ([colour, symbol]) =>
      sprite(theme[colour] ?? colour, symbol, radius, theme.paper, density);
    x.forEach((across, at) => {
      const look = which?.[at] ?? 0;
      const image = (made[look] ??= make(looks[look]));
      const [[left, top], side] = [to(across, y[at]), image.width / density];
      pen.drawImage(image, left - side / 2, top - side / 2, side, side);
    });
  },
  boxes(pen, { low, high, opacities }, { to }) {
    low.forEach((corner, at) => {
      const [[left, bottom], [right, top]] = [to(...corner), to(...high[at])];
      pen.globalAlpha = opacities[at] ?? opacities;
      pen.fillRect(left, top, right - left, bottom - top);
    });
  },
  text(pen, { x, y, words, size = 14, bold, align = "center", shift = [0, 0] }, { to, theme }) {
    const font = `${bold ? 700 : 400} ${size}px ${theme.font}`;
    Object.assign(pen, { font, textAlign: align, textBaseline: "middle" });
    words.forEach((said, at) => {
      const [left, top] = to(x[at], y[at]);
      pen.fillText(said, left + shift[0], top - shift[1]);
    });
  },
  query(pen, { at }, surface) {
    circle(pen, surface.to(...at), 9.5);
    stroke(pen, { width: 5 });
    pen.fillStyle = surface.theme.text;
    pen.fill();
    pen.fillStyle = surface.theme.paper;
    DRAW.text(pen, { x: [at[0]], y: [at[1]], words: ["?"], bold: true, shift: [0, -1] }, surface);
  },
  image(pen, mark, { to, theme }) {
    const [left, right, bottom, top] = mark.ranges.flat();
    const [[x0, y0], [x1, y1]] = [to(left, top), to(right, bottom)];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(paint(element("canvas"), mark, theme), x0, y0, x1 - x0, y1 - y0);
  },
};

/** `surface` has `to`, the `box` of the axes, and the `theme`. Only words may leave the box. */
export function draw(pen, marks, surface) {
  const { left, top, width, height } = surface.box;
  for (const mark of marks) {
    pen.save();
    if (mark.type !== "text" && mark.type !== "query") {
      pen.beginPath();
      pen.rect(left, top, width, height);
      pen.clip();
    }
    pen.beginPath();
    pen.strokeStyle = pen.fillStyle = surface.theme[mark.colour] ?? mark.colour;
    pen.globalAlpha = mark.opacity ?? 1;
    pen.lineJoin = "round";
    DRAW[mark.type](pen, mark, surface);
    pen.restore();
  }
}
