"""The Streamlit widgets around the canvas. The canvas is the truth, and they are set from it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from plotly.colors import convert_to_RGB_255, sample_colorscale

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from pages.playground import layers
from pages.playground.answer import neighbour_table
from pages.playground.drawing import MOST_POINTS
from pages.playground.painter import INSTANT
from pages.playground.scores import Scores
from pages.shared.export.downloads import download_numbers
from pages.shared.figures import component, palette
from pages.shared.session.workspace import model_controls, workspace

SIZES = (10, 20, 50, 100, 150, 200, 300, 500, 1000, 2000, MOST_POINTS)
MISTAKES = {"hidden": "Off", "training": "In training", "left_out": "When left out"}

_values = sample_colorscale(
    palette.VALUES, np.linspace(0, 1, layers.VALUE_STEPS), colortype="tuple"
)
PALETTE = {
    "outlines": palette.OUTLINES,
    "neutral": palette.NEUTRAL,
    "shades": layers.SHADES,
    "values": ["#" + bytes(convert_to_RGB_255(colour)).hex() for colour in _values],
}


def live_canvas(watched: bool) -> None:
    """The plot, its tools, the slider and the vote. If `watched`, every edit reruns the page."""
    data = {"token": workspace().token, "palette": PALETTE, "watched": watched}
    files: Any = {"module": "playground/main.js", "css": "playground/playground.css"}
    component.mount(data=data, key="playground", on_edit_change=lambda: None, **files)


def bound(key: str, value: object, take: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and hand any new one to `take`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: take(st.session_state[key])}


def starting_sets() -> None:
    canvas = workspace().canvas
    sample = canvas.scene.drawing.sample
    recipe = sample or Sample()

    def start(**changes: Any) -> None:
        canvas.start_from(replace(recipe, **changes))

    groups = {
        "Classes": [*generated.MIXTURES, generated.WORKED_EXAMPLE],
        "Regression": generated.SURFACES,
    }
    for label, names in groups.items():
        chosen = recipe.name if sample and recipe.name in names else None
        # A click on the chosen set reports None: that starts it afresh.
        pick = bound(f"set-{label}", chosen, lambda name: start(name=name or recipe.name))
        st.pills(label, list(names), **pick)

    fixed = sample is None or sample.name == generated.WORKED_EXAMPLE
    size = min(SIZES, key=lambda size: abs(size - recipe.size))
    resize = bound("set-size", size, lambda size: start(size=size))
    st.select_slider("Points", SIZES, disabled=fixed, **resize)
    noise = bound("set-noise", min(max(recipe.noise, 0.1), 3.0), lambda noise: start(noise=noise))
    st.slider("Noise", 0.1, 3.0, step=0.1, format="%.1f×", disabled=fixed, **noise)
    with st.container(horizontal=True, vertical_alignment="center"):
        again = {"seed": recipe.seed + 1}
        st.button(
            "Resample", icon=":material/casino:", disabled=fixed, on_click=start, kwargs=again
        )
        st.toggle(
            "Best possible (Bayes) boundary",
            disabled=not (sample and sample.name in generated.MIXTURES),
            **bound("bayes", canvas.scene.bayes, lambda on: canvas.change(bayes=on)),
        )


def settings() -> None:
    canvas = workspace().canvas
    drawing = canvas.scene.drawing
    model_controls("metric", "weights", *["ties"] * bool(drawing.labels))
    st.toggle(
        "Scale the axes",
        help="Measure each axis in standard deviations, so that its units do not matter.",
        **bound("scaled", drawing.scaled, canvas.set_scaled),
    )
    st.segmented_control(
        "Ring misclassified points",
        MISTAKES,
        format_func=MISTAKES.__getitem__,
        required=True,
        disabled=not drawing.labels,
        help="In training, a point votes for itself. Left out, only the others vote.",
        **bound("mistakes", canvas.scene.mistakes, lambda which: canvas.change(mistakes=which)),
    )


def downloads() -> None:
    space = workspace()  # read on the click, since edits on the canvas do not rerun the page

    def scores() -> Any:
        drawing = space.canvas.scene.drawing
        if not len(drawing):
            return drawing.table
        depth = min(max(space.model.k, INSTANT), len(drawing))
        return Scores(drawing, space.model, depth).table()

    def neighbours() -> Any:
        scene = space.canvas.scene
        return neighbour_table(scene, space.model) if len(scene.drawing) else scene.drawing.table

    with st.container(horizontal=True, gap="medium"):
        download_numbers(lambda: space.canvas.scene.drawing.table, "points", "Points (CSV)")
        download_numbers(neighbours, "neighbours", "Neighbours (CSV)")
        download_numbers(scores, "scores-by-k", "Scores by k (CSV)")
