// Colours and markers. Python chooses them; this turns them into pixels.

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

// A colour laid thinly on the paper, as one pixel. An opaque map is far cheaper to put on screen.
function packed(hex, opacity, paper) {
  const under = channels(paper);
  const mixed = channels(hex).map((value, at) => value * opacity + under[at] * (1 - opacity));
  return new Uint32Array(Uint8Array.of(...mixed, 255).buffer)[0];
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Change an element's words, if they differ, and keep its text node: far less layout that way.
export function write(holder, words) {
  const node = holder.firstChild ?? holder.appendChild(new Text());
  if (node.data !== `${words}`) node.data = words;
}

export class Ink {
  constructor(palette, root) {
    const style = getComputedStyle(root);
    this.palette = palette;
    this.text = style.getPropertyValue("--st-text-color").trim();
    this.paper = style.getPropertyValue("--st-background-color").trim();
    this.font = style.fontFamily;
    this.sprites = new Map();
  }

  setLook(look) {
    if (JSON.stringify(look.classes) !== JSON.stringify(this.look?.classes)) this.table = null;
    this.look = look;
  }

  get isClasses() {
    return this.look.classes.length > 0;
  }

  // A class's number or a regression's value, as [colour, symbol].
  of(target) {
    if (this.isClasses) return this.look.classes[target] ?? [this.palette.neutral, "circle"];
    const [low, high] = this.look.values;
    const last = this.palette.values.length - 1;
    const step = Math.round(((target - low) / (high - low)) * last);
    return [this.palette.values[Math.min(Math.max(step, 0), last)], "circle"];
  }

  // Dress `made`, a swatch, as a target's marker.
  swatch(target, made = element("span", { className: "knn-swatch" })) {
    const [colour, symbol] = this.of(target);
    if (made.dataset.look === colour + symbol) return made;
    made.dataset.look = colour + symbol;
    made.innerHTML = `<svg viewBox="-1.5 -1.5 3 3" aria-hidden="true"><path fill="${colour}" d="${this.palette.outlines[symbol]}"/></svg>`;
    return made;
  }

  stamp(context, target, x, y, radius) {
    const [colour, symbol] = this.of(target);
    const key = colour + symbol + radius;
    const side = Math.ceil(radius * 3.4 + 2);
    if (!this.sprites.has(key)) {
      const pixels = Math.ceil(side * devicePixelRatio);
      const sprite = element("canvas", { width: pixels, height: pixels }).getContext("2d");
      const outline = new Path2D(this.palette.outlines[symbol]);
      sprite.translate(pixels / 2, pixels / 2);
      sprite.scale((radius * pixels) / side, (radius * pixels) / side);
      sprite.lineWidth = (radius > 4 ? 2 : 1.2) / radius;
      sprite.lineJoin = "round";
      sprite.strokeStyle = this.isClasses ? this.paper : this.text;
      sprite.fillStyle = colour;
      sprite.stroke(outline);
      sprite.fill(outline);
      this.sprites.set(key, sprite.canvas);
    }
    context.drawImage(this.sprites.get(key), x - side / 2, y - side / 2, side, side);
  }

  // A map's codes as an image: fainter for a closer vote, striped for a tie, lined where it flips.
  paint({ pixels, width, height }, image) {
    const { shades, values, neutral } = this.palette;
    this.table ??= Uint32Array.from(
      this.isClasses
        ? this.look.classes.flatMap(([colour]) =>
            Array.from({ length: shades }, (_, shade) =>
              packed(colour, 0.05 + (0.3 * shade) / (shades - 1), this.paper),
            ),
          )
        : values.map((colour) => packed(colour, 0.6, this.paper)),
    );
    const table = this.table;
    const out = new Uint32Array(image.data.buffer);
    if (!this.isClasses) {
      for (let at = 0; at < out.length; at++) out[at] = table[pixels[at]];
      return;
    }
    const line = packed(this.text, 0.55, this.paper);
    const stripe = packed(neutral, 0.6, this.paper);
    const shadeBits = shades - 1;
    const period = Math.max(Math.round(width / 100), 3);
    for (let y = 0, at = 0; y < height; y++) {
      const above = y ? width : 0;
      for (let x = 0, left = pixels[at]; x < width; x++, at++) {
        const code = pixels[at];
        if (((code ^ left) | (code ^ pixels[at - above])) > shadeBits) out[at] = line;
        else out[at] = code & shadeBits || (x + y) % period ? table[code] : stripe;
        left = code;
      }
    }
  }
}
