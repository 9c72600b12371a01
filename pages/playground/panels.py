"""The panels around the canvas."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from pages.playground import shown
from pages.playground.shown import CELLS, LINEAR_MODEL, seen
from pages.shared.figures import html, sharing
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
MISTAKES = {"hidden": "Off", "training": "Training", "left_out": "Leave-one-out"}


def starting_sets() -> None:
    sample = seen("drawing.sample")
    recipe = sample or Sample()
    current = LINE if seen("drawing.on_line") else recipe.name

    def start(name: str | None = None, **changes: Any) -> None:
        """A click on the chosen set reports no name, and so resets that set."""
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
    control(
        st.select_slider, "Number of points", size, lambda size: start(size=size), SIZES, **fixed
    )
    noises: Any = {"min_value": 0.1, "max_value": 3.0, "step": 0.1, "format": "%.1f×"}
    noise = min(max(float(recipe.noise), 0.1), 3.0)
    control(st.slider, "Noise", noise, lambda noise: start(noise=noise), **noises, **fixed)
    with st.container(horizontal=True, vertical_alignment="center"):
        dice = ":material/casino:"
        controls.button(
            "New random points", lambda: start(seed=recipe.seed + 1), icon=dice, **fixed
        )
        control(
            st.toggle,
            "Best possible (Bayes) boundary",
            seen("bayes"),
            lambda on: change_canvas(partial(replace, bayes=on)),
            disabled=not (sample and sample.name in generated.MIXTURES),
        )


def settings() -> None:
    classes = bool(seen("drawing.labels"))
    fields = ["metric", "weights", "ties"] if classes else ["metric", "weights"]
    controls.model_controls(*fields)
    control(
        st.toggle,
        "Standard scaling",
        seen("drawing.scaling") != "none",
        lambda on: change_canvas(lambda canvas: canvas.scaled(on)),
        help="Divide each feature by its standard deviation, so that its units do not matter.",
    )
    cells = "A point's Voronoi cell contains the positions that are nearest to that point."
    controls.toggle("Voronoi cells", CELLS, help=cells, disabled=seen("drawing.on_line"))
    linear_model = "logistic regression" if classes else "linear regression"
    comparison = f"Fit {linear_model} to the same points, and compare its error with KNN's error."
    controls.toggle(f"Compare with {linear_model}", LINEAR_MODEL, help=comparison)
    control(
        st.segmented_control,
        "Mark the errors",
        seen("mistakes"),
        lambda which: change_canvas(partial(replace, mistakes=which)),
        MISTAKES,
        required=True,
        disabled=not classes,
        help="Training: each point is one of its own neighbours. Leave-one-out: each point is "
        "predicted from the other points only.",
    )


def question_button() -> None:
    why = "Add this picture to your list of scenes, with a question for your students"
    html.show(
        "ask",
        html.button("Ask students", sends=None, title=why),
        on_click=lambda _: sharing.handle_menu_action(shown.FIGURE, {"how": "ask"}),
        width="content",
    )


def download_button() -> None:
    html.show(
        "downloads",
        html.button("Save the points (CSV)", sends=None),
        on_click=lambda _: downloads.save_csv("points.csv", shown.drawing().table),
    )
