// The cells in the plane, and the same cells as a tree. Python gives places from 0 to 1.

const MARGIN = { left: 50, right: 4, top: 4, bottom: 38 };
const SAVED_STYLES = [
  ...["display", "fill", "fill-opacity", "font-family", "font-size", "text-anchor"],
  ...["stroke", "stroke-dasharray", "stroke-linecap", "stroke-width"],
];

function add(parent, tag, attributes = {}) {
  return set(
    parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag)),
    attributes,
  );
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
  return element;
}

const line = (...corners) => `M${corners.join("L")}`;

/** A few round values along an axis, each with its place from 0 to 1. */
function roundValues(start, length) {
  const step = [1, 2, 5, 10]
    .map((size) => size * 10 ** Math.floor(Math.log10(length / 6)))
    .find((size) => size >= length / 6);
  const values = Array.from({ length: 7 }, (_, index) => (Math.ceil(start / step) + index) * step);
  const words = (value) => String(+value.toPrecision(14)).replace("-", "−");
  return values
    .filter((value) => value <= start + length)
    .map((value) => [(value - start) / length, words(value)]);
}

export class Picture {
  constructor(plane, diagram) {
    this.plane = add(plane, "svg", { "aria-hidden": true });
    this.diagram = add(diagram, "svg");
  }

  /** Draw all that stays the same from frame to frame. The view is the part of the window to show. */
  lay(tree, view) {
    [this.tree, this.view] = [tree, view];
    this.layPlane();
    this.layDiagram();
  }

  layPlane() {
    const { plane, tree, view } = this;
    const room = plane.getBoundingClientRect();
    const ticks = [0, 1].map((axis) =>
      roundValues(
        tree.corner[axis] + tree.size[axis] * view.low[axis],
        tree.size[axis] * view.span,
      ),
    );
    const widest = Math.max(...ticks[1].map(([, label]) => label.length));
    const left = Math.max(MARGIN.left, 30 + 6.5 * widest);
    const tallest = room.height - MARGIN.top - MARGIN.bottom;
    const height = Math.max(Math.min(tallest, (room.width - left - MARGIN.right) / tree.aspect), 1);
    const [width, bottom] = [height * tree.aspect, MARGIN.top + height];
    this.frame = { left, bottom, width, height };
    plane.replaceChildren();

    const label = (words, attributes) => (add(plane, "text", attributes).textContent = words);
    const crowded = ticks[0].reduce((sum, [, words]) => sum + 7 * words.length + 12, 0) > width;
    for (const [place, words] of ticks[0].filter((_, index) => !crowded || index % 2)) {
      label(words, { x: left + place * width, y: bottom + 15 });
    }
    for (const [place, words] of ticks[1])
      label(words, { x: left - 6, y: bottom - place * height + 4, class: "end" });
    label(tree.titles[0], { x: left + width / 2, y: bottom + 33 });
    label(tree.titles[1], { transform: `translate(12,${bottom - height / 2})rotate(-90)` });

    // An inner svg cuts off a neighbourhood that spills over the edge.
    const inside = add(plane, "svg", { x: left, y: MARGIN.top, width, height });
    const [regions, cuts, dots] = [0, 1, 2].map(() => add(inside, "g"));
    const crowd = tree.points.length * view.span;
    this.dot = crowd > 1200 ? 3 : crowd > 400 ? 4.5 : 6;
    this.cells = tree.cells.map((cell) => {
      const [low, high] = cell.region.map((corner) => [...corner]);
      if (cell.axis !== null)
        low[cell.axis] = high[cell.axis] = tree.cells[cell.children[0]].region[1][cell.axis];
      const cut = cell.axis === null ? "" : line(this.xy(low), this.xy(high));
      return {
        region: add(regions, "path", { d: this.rectangle(cell.region) }),
        cut: add(cuts, "path", { d: cut, "stroke-width": Math.max(2.2 - 0.4 * cell.level, 0.7) }),
        dots: add(dots, "path", { d: this.dots(cell.rows), "stroke-width": this.dot }),
      };
    });
    add(plane, "rect", { x: left, y: MARGIN.top, width, height, class: "edge" });
    const names = ["boxes", "reach", "current", "gap", "best", "pointed", "halo", "query"];
    this.marks = Object.fromEntries(
      names.map((name) => [name, add(inside, "path", { class: name })]),
    );
    set(this.marks.best, { "stroke-width": this.dot + 2 });
  }

  layDiagram() {
    const { diagram } = this;
    const { cells, levels } = this.tree;
    const room = diagram.getBoundingClientRect();
    const leaves = (cells.length + 1) / 2;
    const [column, rung] = [
      (room.width - 20) / leaves,
      Math.min((room.height - 24) / (levels.length - 1), 70),
    ];
    let placed = 0;
    this.nodes = [];
    const place = (number) => {
      const { children, level } = cells[number];
      const x = children.length
        ? (place(children[0]) + place(children[1])) / 2
        : 10 + column * (placed++ + 0.5);
      this.nodes[number] = { x, y: 12 + level * rung };
      return x;
    };
    place(0);

    diagram.replaceChildren();
    const [edges, discs] = [add(diagram, "g"), add(diagram, "g")];
    this.radius = Math.min(Math.max(column * 0.4, 1.5), 7);
    this.nodes.forEach((node, number) => {
      const [{ x, y }, above, r] = [
        node,
        this.nodes[cells[number].parent] ?? node,
        this.radius * 0.8,
      ];
      node.edge = add(edges, "path", { d: line([above.x, above.y], [x, y]) });
      node.disc = add(discs, "circle", { cx: x, cy: y, r: this.radius });
      node.cross = add(discs, "path", {
        d: line([x - r, y - r], [x + r, y + r]) + line([x - r, y + r], [x + r, y - r]),
      });
    });
    this.rings = {
      current: add(diagram, "circle", { class: "current" }),
      pointed: add(diagram, "circle", { class: "pointed" }),
    };
  }

  /** The tree as it stands after so many rounds of cutting. */
  showLevel(level) {
    this.level = level;
    this.tree.cells.forEach((cell, number) => {
      const node = cell.level > level ? "absent" : cell.level === level && level ? "new" : "old";
      const cut = cell.level >= level ? "absent" : cell.level === level - 1 ? "new" : "old";
      this.style(number, node, cut, "none");
    });
    for (const name of ["boxes", "reach", "gap", "best", "halo", "query"])
      set(this.marks[name], { d: "" });
    this.outline("current", undefined);
  }

  /** The search after the last of these frames. A query on its way to Python is drawn at once. */
  showSearch(frames, query, pending) {
    this.level = Infinity;
    const { cells } = this.tree;
    const actions = new Map(frames.map((frame) => [frame.cell, frame.action]));
    const states = [];
    cells.forEach((cell, number) => {
      const spared = ["skipped", "spared"].includes(states[cell.parent]);
      const state = (states[number] = actions.get(number) ?? (spared ? "spared" : "waiting"));
      this.style(number, state, state, state);
    });

    const frame = frames.at(-1);
    const corner = (unit) =>
      this.xy(query.map((part, axis) => part + unit[axis] * frame.radii[axis]));
    const [x, y] = this.xy(pending ?? query);
    const cross = line([x - 7, y], [x + 7, y]) + line([x, y - 7], [x, y + 7]);
    const skipped = cells.filter((_, number) => states[number] === "skipped");
    const paths = {
      boxes: skipped.map((cell) => this.rectangle(cell.box)).join(""),
      reach: frame.radii ? `${line(...this.tree.shape.map(corner))}Z` : "",
      gap: frame.action === "skipped" ? line(this.xy(query), this.xy(frame.spot)) : "",
      best: this.dots(frame.best),
      halo: cross,
      query: cross,
    };
    for (const [name, d] of Object.entries(paths)) set(this.marks[name], { d });
    this.outline("current", frame.cell, "box");
  }

  /** Pick out one cell in both pictures, or none. */
  point(cell) {
    this.outline(
      "pointed",
      this.tree.cells[cell]?.level <= this.level ? cell : undefined,
      "region",
    );
  }

  /** Download both drawings, side by side, as one SVG file that needs no style sheet. */
  save(background) {
    const sheet = add(document.createDocumentFragment(), "svg", {
      style: `background:${background}`,
    });
    let [x, tallest] = [0, 0];
    for (const drawing of [this.plane, this.diagram]) {
      const { width, height } = drawing.getBoundingClientRect();
      const copy = set(sheet.appendChild(drawing.cloneNode(true)), { x, width, height });
      const copies = copy.querySelectorAll("*");
      drawing.querySelectorAll("*").forEach((original, index) => {
        const style = getComputedStyle(original);
        for (const name of SAVED_STYLES)
          copies[index].style.setProperty(name, style.getPropertyValue(name));
      });
      [x, tallest] = [x + width + 20, Math.max(tallest, height)];
    }
    const text = new XMLSerializer().serializeToString(set(sheet, { width: x, height: tallest }));
    const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: "kd-tree.svg" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  placeOf({ clientX, clientY }) {
    const [room, { left, bottom, width, height }] = [
      this.plane.getBoundingClientRect(),
      this.frame,
    ];
    const shown = [(clientX - room.left - left) / width, (room.top + bottom - clientY) / height];
    return shown.map((part, axis) => this.view.low[axis] + part * this.view.span);
  }

  /** The smallest cell now drawn that lies under the pointer. */
  cellUnder(event) {
    const place = this.placeOf(event);
    const holds = ({ level, region: [low, high] }) =>
      level <= this.level && place.every((part, axis) => low[axis] <= part && part <= high[axis]);
    const found = this.tree.cells.findLastIndex(holds);
    return found < 0 ? undefined : found;
  }

  nodeNear({ clientX, clientY }) {
    const room = this.diagram.getBoundingClientRect();
    const gaps = this.nodes.map(({ x, y }, number) =>
      this.tree.cells[number].level > this.level
        ? Infinity
        : Math.hypot(room.left + x - clientX, room.top + y - clientY),
    );
    const least = Math.min(...gaps);
    return least < 24 ? gaps.indexOf(least) : undefined;
  }

  style(number, node, cut, cell) {
    const [drawn, { edge, disc, cross }] = [this.cells[number], this.nodes[number]];
    set(drawn.region, { class: `region ${cell}` });
    set(drawn.dots, { class: `dots ${cell}` });
    set(drawn.cut, { class: `cut ${cut}` });
    set(edge, { class: `branch ${node}` });
    set(disc, { class: `node ${node}` });
    set(cross, { class: `cross ${node}` });
  }

  outline(name, cell, part) {
    const node = this.nodes[cell];
    set(this.marks[name], { d: node ? this.rectangle(this.tree.cells[cell][part]) : "" });
    set(this.rings[name], node ? { cx: node.x, cy: node.y, r: this.radius + 4 } : { r: 0 });
  }

  xy(place) {
    const [x, y] = place.map((part, axis) => (part - this.view.low[axis]) / this.view.span);
    return [+(x * this.frame.width).toFixed(1), +((1 - y) * this.frame.height).toFixed(1)];
  }

  rectangle(corners) {
    const [[left, bottom], [right, top]] = corners.map((corner) => this.xy(corner));
    return `M${left},${bottom}H${right}V${top}H${left}Z`;
  }

  /** Strokes of no length, whose round ends are the dots. */
  dots(rows) {
    return rows.map((row) => `M${this.xy(this.tree.points[row])}h0`).join("");
  }
}
