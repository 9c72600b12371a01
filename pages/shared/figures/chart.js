// One Plotly figure, in the page's theme, redrawn in place when Python sends another.

const GRID = "rgba(125,134,150,0.22)";

function template(element) {
  const style = getComputedStyle(element);
  const paper = style.getPropertyValue("--st-background-color");
  const font = {
    color: style.getPropertyValue("--st-text-color"),
    family: style.fontFamily,
    size: 12,
  };
  const axis = { gridcolor: GRID, zeroline: false, automargin: true, title: { standoff: 10 } };
  return {
    layout: {
      font,
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      xaxis: { ...axis, showgrid: false },
      yaxis: { ...axis, ticklabelstandoff: 4 },
      hoverlabel: { bgcolor: paper, bordercolor: GRID, font, namelength: -1 },
      coloraxis: { colorbar: { outlinewidth: 0 } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#7d8696", activecolor: font.color },
    },
  };
}

/** Draw a figure, whose camera button saves it under `name`. */
export function draw(Plotly, element, { data, layout }, name) {
  // The same `uirevision` keeps what the visitor has hidden in the legend.
  const themed = {
    ...layout,
    template: template(element),
    legend: { ...layout.legend, uirevision: name },
  };
  return Plotly.react(element, data, themed, {
    displaylogo: false,
    displayModeBar: true, // a finger cannot hover
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { filename: name, scale: 2 },
  });
}

/** Keep figures as wide as their elements. Returns the function that ends this, and them. */
export function follow(Plotly, elements) {
  const sizes = new ResizeObserver((changes) => {
    for (const { target, contentRect } of changes) {
      const stale =
        contentRect.width && Math.abs(target._fullLayout?.width - contentRect.width) > 1;
      if (stale) Plotly.Plots.resize(target);
    }
  });
  elements.forEach((element) => sizes.observe(element));
  return () => {
    sizes.disconnect();
    elements.forEach((element) => Plotly.purge(element));
  };
}

export default function mount(root, { Plotly, setTriggerValue }) {
  const plot = root.appendChild(document.createElement("div"));
  root.dataset.testid = "plot";
  root.role = "figure";
  const stop = follow(Plotly, [plot]);
  let latest, drawn, timer;

  async function redraw() {
    await draw(Plotly, plot, JSON.parse(latest.figure), latest.name);
    root.ariaBusy = false;
    plot.removeAllListeners("plotly_click");
    if (!latest.clickable) return;
    plot.on("plotly_click", ({ points: [point] }) =>
      setTriggerValue("click", { x: point.x, y: point.y, customdata: point.customdata }),
    );
  }

  return {
    update(data) {
      const state = data.figure + getComputedStyle(root).getPropertyValue("--st-text-color");
      if (state === drawn) return;
      [latest, drawn] = [data, state];
      root.ariaLabel = data.alt;
      root.ariaBusy = true;
      root.style.height = `${data.height}px`;
      // What is in view comes first; the rest waits until the page has answered.
      const { top, bottom } = root.getBoundingClientRect();
      clearTimeout(timer);
      timer = setTimeout(redraw, bottom > 0 && top < innerHeight ? 0 : 250);
    },
    destroy() {
      clearTimeout(timer);
      stop();
    },
  };
}
