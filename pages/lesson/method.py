"""The method: the idea, distance, a worked example, weights, and all of it as code."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core import Model, plain
from knn_core.distance import METRICS
from knn_core.support.wording import as_given
from pages.lesson import layout
from pages.lesson.pictures import Vote, listing, written
from pages.lesson.problems import WORKED
from pages.shared.figures import html, marks, plane
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls

MOONS = jobs.publish(OPENING.drawing)
# From (5, 3.5), each of the three rules finds another of these the nearest.
THREE = jobs.publish(Drawing(np.array([(7, 4.5), (2.5, 3.5), (6.8, 1.7)]), np.arange(3.0)))
WAYS = {
    "euclidean": "as the crow flies",
    "manhattan": "along a grid of streets",
    "chebyshev": "by the largest gap alone",
}
METRIC, WEIGHTS = Setting("lesson-metric", ""), Setting("lesson-weights", "")
WORKED_K = Slider("k", Setting("lesson-worked-k", 3), 1, len(WORKED), 1)
WEIGHTS_K = Slider("k", Setting("lesson-weights-k", 3), 1, len(WORKED), 1)


def idea() -> None:
    words, picture = layout.step(
        "Ask the neighbours",
        "To label a new point, the **query**, find the k labelled points nearest to it and let "
        "them vote. **Drag the query**, marked ?, and change k.",
    )
    with picture:
        k = k_slider(25, "this figure goes no further")
        vote = Vote("idea", lambda: MOONS, OPENING.query, lambda: Model(k()))
        vote.show(height=365)  # all on a projector's first screen
    with words:
        html.lead(vote.sentence)
        st.markdown(
            "The background is the **decision map**: the answer that a query would get at each "
            "place. Stripes mark a tied vote.\n\n"
            "There is no training step. The model *is* the stored points, and all the work is put "
            "off until a question comes, which is why KNN is called **lazy**."
        )
        if replace(current_model(k=1), scaling=Model().scaling) != Model(1):
            st.caption("The lesson sets its own distance, weights and tie rule. Yours are kept.")
        vote.playground_button()


def distances() -> None:
    words, picture = layout.step(
        "“Nearest” needs a rule",
        "Each axis is a **feature**: one thing that was measured. A distance starts from the gaps "
        "between two points, one gap for each feature, and makes them into one number. Each rule "
        "gives the neighbourhood its own shape, and can pick another neighbour.",
    )

    def model() -> Model:
        return Model(1, metric)

    vote = Vote("distance", lambda: THREE, (5.0, 3.5), model, by_hand=True)

    def gaps(row: int) -> list[str]:
        return [as_given(gap) for gap in np.abs(THREE.points[row] - vote.query()).round(9)]

    def sums() -> html.Node:
        everyone = plane.explain(THREE, vote.query(), Model(len(THREE), metric))
        formula = METRICS[metric].formula.replace("({})", "{}")
        rows = [
            [[vote.label(row), " ", written(THREE.points[row])], formula.format(*gaps(row)), d]
            for row, d in zip(everyone.rows, map("{:.3f}".format, everyone.distances), strict=True)
        ]
        return html.table("The sums", ["Point", f"From {written(vote.query())}", "Distance"], rows)

    def legs() -> list[marks.Mark]:
        row, (x, y) = vote.answer().rows[0], vote.query()
        (to_x, to_y), (across, up) = THREE.points[row], gaps(row)
        below, aside = (0, -13 if to_y >= y else 13), (18 if to_x >= x else -18, 0)
        return [
            marks.path([(x, y), (to_x, y), (to_x, to_y)], dash=True),
            marks.text([((x + to_x) / 2, y)], [across], bold=True, size=16, shift=below),
            marks.text([(to_x, (y + to_y) / 2)], [up], bold=True, size=16, shift=aside),
        ]

    with picture:
        metric = layout.choose("Distance", METRIC, {way: way.capitalize() for way in WAYS})
        vote.show(over=legs)
    with words:
        st.markdown(f"{metric.capitalize()} distance measures {WAYS[metric]}.")
        html.show("distance-working", sums)
        vote.show_sentence()
        vote.playground_button()


def worked_example() -> None:
    words, picture = layout.step(
        "A worked example: measure, sort, count",
        "Here are five points, few enough to do by hand. Points that tie for the last place share "
        "it: from (3, 3) at k = 1, an A and a B are equally near, and each gets half a vote.",
    )
    vote = Vote("worked", lambda: WORKED, (3.0, 3.0), lambda: Model(WORKED_K()), by_hand=True)
    with picture:
        WORKED_K.show()
    _worked_out(vote, words, picture)


def weights() -> None:
    words, picture = layout.step(
        "Let the nearer count for more",
        "In a plain vote the farthest neighbour counts as much as the closest. Weighted by "
        "**1/d²**, where d is the distance, a neighbour twice as far has a quarter of the say. "
        "Ties become rare, and the choice of k matters less.",
    )
    with picture, layout.row():
        way = layout.choose("Weights", WEIGHTS, controls.CHOICES["weights"][1])
        WEIGHTS_K.show()

    def model() -> Model:
        return Model(WEIGHTS_K(), weights=way)

    _worked_out(Vote("weights", lambda: WORKED, (2.5, 3.5), model, by_hand=True), words, picture)


def source() -> None:
    layout.introduce(
        "All of it, in NumPy",
        "This is `knn_core/plain.py`. Start at `classify`: it measures, takes the k nearest and "
        "votes. To predict a number, `regress` takes their average instead. Everything else in "
        "this app is speed and care.",
    )
    listing(Path(plain.__file__))


def _worked_out(vote: Vote, words: DeltaGenerator, picture: DeltaGenerator) -> None:
    with picture:
        vote.show()
    with words:
        vote.show_working()
        vote.show_sentence()
        vote.playground_button()
