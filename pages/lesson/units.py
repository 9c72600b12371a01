"""Grams against millimetres: why features need scaling, and how standard scaling is computed."""

import numpy as np

from knn_core import Model
from knn_core.support.wording import as_given
from pages.lesson import examples, layout, penguins
from pages.lesson.penguins import LENGTH, MASS, SPECIES
from pages.lesson.pictures import SCALINGS, Vote
from pages.shared.figures import html, marks
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import prose

SCALING = Setting("lesson-penguin-scaling", "")
K = Slider("k", Setting("lesson-penguin-scaling-k", 5), 1, 15, 1)
DRAWINGS = {name: jobs.publish(penguins.drawing(LENGTH, MASS, name)) for name in SCALINGS}
NEW_PENGUIN = penguins.new_penguin(LENGTH, MASS)
EXPLANATIONS = {
    "none": "Rings mark the k nearest neighbours. They lie in a thin band, because bill length "
    "has almost no effect on the distance. Now choose **Standard scaling**.",
    "standard": "Rings mark the k nearest neighbours. They now lie in a circle, because both "
    "features are equally important. The table below shows the calculation.",
}


def show() -> None:
    words, picture = layout.step(
        "Grams and millimetres",
        "The second feature is now body mass. Penguins differ by a few millimetres, but by "
        "hundreds of grams. A distance ignores the units, so the grams decide which penguins are "
        "nearest.",
    )
    with picture:
        with layout.row():
            scaling = layout.choose("Scaling", SCALING, SCALINGS)
            K.show()
        vote = Vote("mass", lambda: DRAWINGS[scaling], NEW_PENGUIN, lambda: Model(K()))
        vote.show(
            title="Known penguins",
            map=False,
            over=lambda: [marks.rings(vote.drawing().points[vote.answer().rows], size=8)],
            height=340,
        )
    with words:
        vote.show_sentence()
        prose.paragraph(EXPLANATIONS[scaling])
        html.show("mass-details", lambda: _details(vote))

    words, picture = layout.step(
        "Standard scaling, step by step",
        "Scaling gives all features a similar range of numbers. In **standard scaling**, we "
        "subtract the mean of the feature, and then divide by its standard deviation. The "
        "standard deviation tells us how far the values typically are from their mean.",
    )
    with picture:
        html.show("mass-working", lambda: _working(vote))
    with words:
        prose.paragraph(
            "A scaled value has no unit. The value 0 is the mean, and −1 is one standard deviation "
            "below the mean.\n\n"
            f"The mean and the standard deviation come from the {len(penguins.KNOWN)} known "
            "penguins. We scale these penguins and the query with the same numbers. Then we "
            "measure the distances."
        )
        examples.to_page("Try scaling on other data", "scaling", State())


def _details(vote: Vote) -> html.Content:
    """What each feature contributes to the distances and, for the real penguin, its species."""
    drawing, found = vote.drawing(), vote.answer()
    squares = ((drawing.scaled[found.rows] - drawing.scale(np.array(vote.query()))) ** 2).sum(0)
    sentences = []
    if squares.sum() > 0:
        sentences.append(
            f"Body mass contributes {squares[1] / squares.sum():.1%} of the squared distances to "
            "these neighbours."
        )
    if vote.query() == NEW_PENGUIN:
        species = penguins.NEW[SPECIES]
        verdict = "correct" if found.prediction == species else "wrong"
        sentences.append(f"This penguin is really a {species}, so the prediction is {verdict}.")
    return [html.tag("p", sentence) for sentence in sentences]


def _working(vote: Vote) -> html.Node:
    """The query's two features, scaled."""
    scaler, query = DRAWINGS["standard"].scaler, vote.query()
    scaled = scaler.transform(np.array(query))
    rows: list[list[html.Content]] = [
        ["Value of the query", *map(as_given, query)],
        ["Mean", *map(_rounded, scaler.centre)],
        ["Value − mean", *map(_rounded, query - scaler.centre)],
        ["Standard deviation", *map(_rounded, scaler.spread)],
        [html.bold("Scaled value"), *(html.bold(_rounded(value)) for value in scaled)],
    ]
    heads = "Quantity", "Length (mm)", "Mass (g)"
    return html.table("Standard scaling of the query", heads, rows)


def _rounded(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")
