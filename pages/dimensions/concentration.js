// A slider over dimensions. Python has measured every stop, so moving it only redraws.

import { draw, follow } from "../shared/figures/chart.js";

export default function mount(root, { Plotly }) {
  root.className = "concentration";
  root.dataset.testid = "concentration";
  root.innerHTML = `
    <p aria-live="polite"></p>
    <label>Dimensions <input type="range" min="0" aria-label="Dimensions"> <output></output></label>
    <div class="panels"><div role="figure"></div><div role="figure"></div><div role="figure"></div></div>`;
  const [sentence, slider, output] = ["p", "input", "output"].map((tag) => root.querySelector(tag));
  const plots = [...root.querySelector(".panels").children];
  const release = follow(Plotly, plots);
  let data, drawn, frame;

  function show() {
    frame = undefined;
    const stop = data.stops[slider.value];
    const place = { x0: stop.dimensions, x1: stop.dimensions };
    data.panels.forEach(({ name, alt, traces, layout }, index) => {
      plots[index].ariaLabel = alt;
      const figure = index
        ? { data: traces, layout: { ...layout, shapes: [{ ...layout.shapes[0], ...place }] } }
        : { data: [{ ...traces[0], y: stop.histogram }], layout };
      draw(Plotly, plots[index], figure, name);
    });
    sentence.textContent = stop.sentence;
    output.value = slider.ariaValueText = stop.dimensions.toLocaleString("en-GB");
    root.dataset.dimensions = stop.dimensions;
  }

  slider.oninput = () => (frame ??= requestAnimationFrame(show));
  return {
    update(next) {
      // The page runs again while an experiment fills in, usually with nothing new for us.
      const state = JSON.stringify(next) + getComputedStyle(root).color;
      if (state === drawn) return;
      slider.max = next.stops.length - 1;
      if (!data) slider.value = next.start;
      [data, drawn] = [next, state];
      show();
    },
    destroy() {
      cancelAnimationFrame(frame);
      release();
    },
  };
}
