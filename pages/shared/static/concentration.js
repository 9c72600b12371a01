// A slider over dimensions. Python has measured every stop, so moving it only redraws.

const GRID = "rgba(125,134,150,0.2)";

export default function mount(root, { Plotly }) {
  root.className = "concentration";
  root.dataset.testid = "concentration";
  root.innerHTML = `
    <p aria-live="polite"></p>
    <label>Dimensions <input type="range" min="0" aria-label="Dimensions"> <output></output></label>
    <div class="panels"><div role="img"></div><div role="img"></div><div role="img"></div></div>`;
  const [sentence, slider, output] = ["p", "input", "output"].map((tag) => root.querySelector(tag));
  const plots = [...root.querySelector(".panels").children];
  let data, drawn, frame;

  const marker = (x) => ({
    type: "line", x0: x, x1: x, y0: 0, y1: 1, yref: "paper", line: { color: "#7d8696", width: 1.5 },
  });

  function draw() {
    frame = undefined;
    const stop = data.stops[slider.value];
    const { color, fontFamily } = getComputedStyle(root);
    const paper = getComputedStyle(root).getPropertyValue("--st-background-color");
    data.panels.forEach((panel, place) => {
      const axis = (given) => ({ gridcolor: GRID, zeroline: false, ...structuredClone(given) });
      plots[place].ariaLabel = panel.alt;
      Plotly.react(
        plots[place],
        place ? panel.traces : [{ ...panel.traces[0], y: stop.histogram }],
        {
          height: 280,
          margin: { l: 56, r: 12, t: 34, b: 46 },
          font: { color, family: fontFamily, size: 12 },
          paper_bgcolor: paper,
          plot_bgcolor: paper,
          xaxis: { ...axis(panel.xaxis), showgrid: false },
          yaxis: axis(panel.yaxis),
          showlegend: place > 0,
          legend: { orientation: "h", y: 1, yanchor: "bottom" },
          shapes: place ? [marker(stop.dimensions)] : [],
          bargap: 0.05,
          dragmode: false,
        },
        {
          responsive: true,
          displaylogo: false,
          displayModeBar: true,
          modeBarButtons: [["toImage"]],
          toImageButtonOptions: { filename: panel.name, scale: 2 },
        },
      );
    });
    sentence.textContent = stop.sentence;
    output.value = slider.ariaValueText = stop.dimensions.toLocaleString("en-GB");
    root.dataset.dimensions = stop.dimensions;
  }

  slider.oninput = () => (frame ??= requestAnimationFrame(draw));
  return {
    update(next) {
      // The page runs again while an experiment fills in, usually with nothing new for us.
      const state = JSON.stringify(next) + getComputedStyle(root).color;
      if (state === drawn) return;
      slider.max = next.stops.length - 1;
      if (!data) slider.value = next.start;
      [data, drawn] = [next, state];
      draw();
    },
    destroy() {
      cancelAnimationFrame(frame);
      plots.forEach((plot) => Plotly.purge(plot));
    },
  };
}
