// Steps through the frames that Python recorded, and tells Python where the query was put.

import { Picture } from "./picture.js";

const PACE = 1100; // milliseconds a frame, while playing
const NUDGE = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const HTML = `
  <div class="kd-controls">
    <div class="kd-modes" role="group" aria-label="What to watch">
      <button data-mode="build">Building</button><button data-mode="search">Searching</button>
    </div>
    <button data-do="zoom" aria-pressed="false">Close-up</button>
    <div class="kd-buttons">
      <button data-do="restart">Restart</button>
      <button data-do="back">Back</button>
      <button data-do="play"></button>
      <button data-do="next">Next</button>
    </div>
    <label><input type="range" min="0"><span class="kd-place"></span></label>
  </div>
  <p class="kd-sentence" aria-live="polite"></p>
  <div class="kd-panels">
    <div class="kd-plane" tabindex="0" role="application"
      aria-label="The points and their cells. Click, or press the arrow keys, to move the query."></div>
    <div class="kd-side">
      <div class="kd-diagram" role="img" aria-label="The same cells as a tree, with its root at the top"></div>
      <p class="kd-hint"></p>
      <div class="kd-counts">
        <span>KD-tree</span><span class="kd-bar"><i></i></span><b data-testid="kd-measured"></b>
        <span>Brute force</span><span class="kd-bar"><i></i></span><b></b>
      </div>
      <p class="kd-key">
        <span><i class="kd-nearest"></i>nearest so far</span>
        <span><i class="kd-measured"></i>measured</span>
        <span><i class="kd-skipped">×</i>skipped</span>
        <span><i class="kd-box"></i>box round a cell’s points</span>
        <button data-do="save">Save picture</button>
      </p>
    </div>
  </div>`;

export default function mount(root, { setStateValue }) {
  root.className = "kd-walk";
  root.dataset.testid = "kd-walk";
  root.innerHTML = HTML;
  const find = (selector) => root.querySelector(selector);
  const [slider, plane, diagram] = ["input", ".kd-plane", ".kd-diagram"].map(find);
  const button = (name) => find(`[data-do="${name}"]`);
  const picture = new Picture(plane, diagram);
  const at = { build: 0, search: Infinity }; // Infinity stays at the end, whatever the query
  let data, treeText, laid, closeUp, pending, sent, timer, pointedAt;
  let mode = "search";

  const last = () => (mode === "build" ? data.tree.levels : data.frames).length - 1;
  const now = () => Math.min(at[mode], last());

  /** The whole window or, in close-up, a few times the final neighbourhood. */
  function view() {
    const span = closeUp
      ? Math.min(Math.max(7 * Math.max(...data.frames.at(-1).radii), 0.03), 0.6)
      : 1;
    return {
      span,
      low: data.query.map((part) => Math.min(Math.max(part - span / 2, 0), 1 - span)),
    };
  }

  function show() {
    if (laid !== JSON.stringify(view())) picture.lay(data.tree, view());
    laid = JSON.stringify(view());
    const [place, building] = [now(), mode === "build"];
    const frame = building ? { sentence: data.tree.levels[place] } : data.frames[place];
    if (building) picture.showLevel(place);
    else picture.showSearch(data.frames.slice(0, place + 1), data.query, pending);
    picture.point(pointedAt);

    const steps = data.frames.length - 2;
    let words =
      place > steps ? `Done in ${steps} step${steps > 1 ? "s" : ""}` : `Step ${place} of ${steps}`;
    if (building) words = `Level ${place} of ${last()}`;
    Object.assign(slider, { max: last(), value: place, ariaLabel: building ? "Level" : "Step" });
    slider.ariaValueText = find(".kd-place").textContent = words;
    if (find(".kd-sentence").textContent !== frame.sentence)
      find(".kd-sentence").textContent = frame.sentence;
    button("play").textContent = timer ? "Pause" : "Play";
    // Not `disabled`, which would drop the keyboard's focus at either end.
    button("restart").ariaDisabled = button("back").ariaDisabled = place === 0;
    button("next").ariaDisabled = place === last();
    for (const choice of root.querySelectorAll("[data-mode]"))
      choice.ariaPressed = choice.dataset.mode === mode;

    const total = data.tree.points.length;
    [frame.measured ?? 0, total].forEach((count, line) => {
      root.querySelectorAll(".kd-bar i")[line].style.width = `${(100 * count) / total}%`;
      root.querySelectorAll("b")[line].textContent =
        `${count.toLocaleString("en-GB")} distance${count === 1 ? "" : "s"}`;
    });
    hint();
    root.ariaBusy = Boolean(pending);
    Object.assign(root.dataset, { watching: mode, frame: place, steps, query: data.query });
  }

  function hint() {
    const usual =
      "Click among the points to move the query. Point at a cell to find it in the tree.";
    find(".kd-hint").textContent = data.tree.cells[pointedAt]?.sentence ?? usual;
  }

  function go(place, playing = false) {
    clearTimeout(timer);
    at[mode] = place >= last() ? Infinity : Math.max(place, 0);
    timer = playing && place < last() ? setTimeout(() => go(now() + 1, true), PACE) : undefined;
    show();
  }

  function ask(place) {
    const rounded = place.map((part) => +Math.min(Math.max(part, 0), 1).toFixed(4));
    mode = "search";
    pending = rounded;
    send();
    go(at.search === Infinity ? Infinity : 0);
  }

  /** One query at a time is on its way to Python, and the latest place wins. */
  function send() {
    if (String(sent) === String(data.asked)) sent = undefined;
    if (sent) return;
    if (String(pending) === String(data.asked)) pending = undefined;
    if (pending) setStateValue("query", (sent = pending));
  }

  function point(cell) {
    if (cell === pointedAt) return;
    picture.point((pointedAt = cell));
    hint();
  }

  button("restart").onclick = () => go(0);
  button("back").onclick = () => go(now() - 1);
  button("next").onclick = () => go(now() + 1);
  button("play").onclick = () => (timer ? go(now()) : go(now() === last() ? 0 : now() + 1, true));
  button("save").onclick = () =>
    picture.save(getComputedStyle(root).getPropertyValue("--st-background-color"));
  button("zoom").onclick = () => {
    button("zoom").ariaPressed = closeUp = !closeUp;
    show();
  };
  slider.oninput = () => go(slider.valueAsNumber);
  for (const choice of root.querySelectorAll("[data-mode]")) {
    choice.onclick = () => {
      mode = choice.dataset.mode;
      go(at[mode]);
    };
  }
  plane.onclick = (event) => ask(picture.placeOf(event));
  plane.onkeydown = (event) => {
    if (!NUDGE[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const stride = (event.shiftKey ? 0.1 : 0.02) * view().span;
    ask((pending ?? data.query).map((part, axis) => part + stride * NUDGE[event.key][axis]));
  };
  plane.onpointermove = (event) => point(picture.cellUnder(event));
  diagram.onpointermove = (event) => point(picture.nodeNear(event));
  plane.onpointerleave = diagram.onpointerleave = () => point(undefined);
  diagram.onclick = (event) => {
    const cell = picture.nodeNear(event);
    if (cell === undefined) return;
    pointedAt = cell;
    const place =
      mode === "build"
        ? data.tree.cells[cell].level
        : data.frames.findIndex((frame) => frame.cell === cell);
    go(place < 0 ? now() : place);
  };

  const sizes = new ResizeObserver(() => {
    laid = undefined;
    if (data) show();
  });
  sizes.observe(find(".kd-panels"));

  return {
    update(next) {
      const tree = JSON.stringify(next.tree);
      if (tree !== treeText) {
        [treeText, laid, pointedAt] = [tree, undefined, undefined];
        for (const [name, colour] of Object.entries(next.tree.colours))
          root.style.setProperty(`--${name}`, colour);
        plane.style.aspectRatio = next.tree.aspect;
      }
      data = next;
      send();
      show();
    },
    destroy() {
      clearTimeout(timer);
      sizes.disconnect();
    },
  };
}
