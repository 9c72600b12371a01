"""The panels around the canvas."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from pages.playground import answer, shown
from pages.playground.scores import Scores
from pages.playground.shown import CELLS, RIVAL, seen
from pages.shared.figures import html, plane
from pages.shared.server import downloads
from pages.shared.session.drawing import MOST_ROWS, Drawing
from pages.shared.session.workspace import change_canvas
from pages.shared.widgets import controls
from pages.shared.widgets.controls import control

SIZES = (10, 20, 50, 100, 150, 200, 300, 500, 1000, 2000, MOST_ROWS)
LINE = "On a line"
SETS = {
    "Classes": [*generated.MIXTURES, generated.WORKED_EXAMPLE],
    "Regression": [*generated.SURFACES, LINE],
}
MISTAKES = {"hidden": "Off", "training": "In training", "left_out": "When left out"}


def starting_sets() -> None:
    sample = seen("drawing.sample")
    recipe = sample or Sample()
    current = LINE if seen("drawing.on_line") else recipe.name

    def start(name: str | None = None, **changes: Any) -> None:
        """A click on the chosen set reports no name, and so starts it afresh."""
        if (name := name or current) == LINE:
            line = Drawing.line_of(replace(recipe, name="Hills", **changes))
            change_canvas(lambda canvas: canvas.showing(line))
        else:
            change_canvas(
                lambda canvas: canvas.starting_from(replace(recipe, name=name, **changes))
            )

    for label, names in SETS.items():
        control(st.pills, label, current if sample and current in names else None, start, names)

    fixed: Any = {"disabled": sample is None or sample.name == generated.WORKED_EXAMPLE}
    size = min(SIZES, key=lambda size: abs(size - recipe.size))
    control(st.select_slider, "Points", size, lambda size: start(size=size), SIZES, **fixed)
    noises: Any = {"min_value": 0.1, "max_value": 3.0, "step": 0.1, "format": "%.1f×"}
    noise = min(max(float(recipe.noise), 0.1), 3.0)
    control(st.slider, "Noise", noise, lambda noise: start(noise=noise), **noises, **fixed)
    with st.container(horizontal=True, vertical_alignment="center"):
        dice = ":material/casino:"
        controls.button("Resample", lambda: start(seed=recipe.seed + 1), icon=dice, **fixed)
        control(
            st.toggle,
            "Best possible (Bayes) boundary",
            seen("bayes"),
            lambda on: change_canvas(partial(replace, bayes=on)),
            disabled=not (sample and sample.name in generated.MIXTURES),
        )


def settings() -> None:
    classes = bool(seen("drawing.labels"))
    controls.model_controls("metric", "weights", *["ties"] * classes)
    control(
        st.toggle,
        "Scale the axes",
        seen("drawing.scaling") != "none",
        lambda on: change_canvas(lambda canvas: canvas.scaled(on)),
        help="Measure each axis in standard deviations, so that its units do not matter.",
    )
    cells = "A point's cell is all the places nearest to it: the map at k = 1."
    controls.toggle("Each point's cell", CELLS, help=cells, disabled=seen("drawing.on_line"))
    rival = "The best straight line through the same points, and how its error compares."
    controls.toggle("A straight-line rival", RIVAL, help=rival)
    control(
        st.segmented_control,
        "Ring misclassified points",
        seen("mistakes"),
        lambda which: change_canvas(partial(replace, mistakes=which)),
        MISTAKES,
        required=True,
        disabled=not classes,
        help="In training, a point votes for itself. Left out, only the others vote.",
    )


def download_buttons() -> None:
    files = {
        "points.csv": ("Points (CSV)", lambda: shown.drawing().table),
        "neighbours.csv": ("Neighbours (CSV)", _neighbours),
        "scores-by-k.csv": ("Scores by k (CSV)", _scores),
    }
    buttons = [html.button(label, sends=name) for name, (label, _) in files.items()]
    row = html.tag("div", buttons, style="display:flex;flex-wrap:wrap;gap:0.5rem")
    html.show("downloads", row, on_click=lambda name: downloads.save_csv(name, files[name][1]()))


def _scores() -> pd.DataFrame:
    drawing, model = shown.drawing(), shown.rules(shown.depth())
    return Scores.of(drawing, model).table() if len(drawing) else drawing.table


def _neighbours() -> pd.DataFrame:
    if not (k := shown.k()):
        return shown.drawing().table
    one = answer.rank(shown.drawing(), seen("query"), shown.rules(k)).explain(k)
    return plane.neighbour_table(shown.drawing(), one)
