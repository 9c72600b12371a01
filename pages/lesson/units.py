"""Grams against millimetres: why features need scaling, and how standard scaling is computed."""

from collections.abc import Iterable

import numpy as np

from knn_core import Model
from knn_core.support.wording import as_given, formatted
from pages.lesson import examples, layout, penguins
from pages.lesson.penguins import LENGTH, MASS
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
    "none": "Rings mark the k nearest neighbours. Their mass is almost the same as the query's. "
    "The two horizontal lines are the top and the bottom of the circle around them. That circle "
    "is much wider than the figure, because on these axes 1 mm takes much more space than 1 g. "
    "Now choose **Standard scaling**.",
    "standard": "Rings mark the k nearest neighbours. They are now close to the query in both "
    "features. The table below shows the calculation.",
}


def show() -> None:
    picture, words = layout.step(
        "Grams and millimetres",
        "The second feature is now body mass. Two bills can differ by 5 mm, but two masses "
        "can differ by 900 g. The distance formula uses only the numbers, and 900 is much larger "
        "than 5. So body mass decides which penguins are nearest.",
        main=True,
    )
    with picture:
        with layout.row():
            scaling = layout.choose("Scaling", SCALING, SCALINGS)
            K.show()
        vote = Vote(
            "mass",
            "Penguins by bill length and mass",
            lambda: DRAWINGS[scaling],
            NEW_PENGUIN,
            lambda: Model(K()),
        )
        vote.show(
            "Palmer penguins",
            SCALING,
            K,
            map=False,
            over=lambda: [
                marks.rings(vote.drawing().points[vote.answer().rows], size=7.5, width=1.5)
            ],
            height=400,
        )
    with words:
        vote.show_sentence()
        prose.paragraph(EXPLANATIONS[scaling])
        html.show("mass-details", lambda: _details(vote))

    picture, words = layout.step(
        "Standard scaling, step by step",
        "Scaling gives all features a similar range of numbers. In **standard scaling**, we "
        "subtract the mean of the feature, and then divide by its standard deviation. The "
        "standard deviation is the typical distance between a value and the mean. Point at the "
        "term to see how it is computed.",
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
        share = squares[1] / squares.sum()
        sentences.append(
            "The distance formula adds (difference in length)² and (difference in mass)². For "
            f"these neighbours, the mass gives {share:.1%} of that sum."
        )
        if drawing.scaling == "none" and share < 0.5:
            sentences.append(
                "That is low because these neighbours have almost exactly the mass of the query. "
                "Penguins with a different mass are much farther away."
            )
    if vote.query() == NEW_PENGUIN:
        sentences.append(penguins.outcome(found.prediction))
    return [html.tag("p", sentence) for sentence in sentences]


def _working(vote: Vote) -> html.Node:
    """The query's two features, scaled."""
    scaler, query = DRAWINGS["standard"].scaler, vote.query()
    scaled = scaler.transform(np.array(query))

    def with_units(numbers: Iterable[str]) -> list[str]:
        return [f"{number} {unit}" for number, unit in zip(numbers, ("mm", "g"), strict=True)]

    # The inputs have one more decimal than the result, so that a calculator gives the same result.
    rows: list[list[html.Content]] = [
        ["Value of the query", *with_units(map(as_given, query))],
        ["Mean", *with_units(map(_rounded, scaler.centre))],
        ["Difference = value − mean", *with_units(map(_rounded, query - scaler.centre))],
        ["Standard deviation", *with_units(map(_rounded, scaler.spread))],
        [
            html.bold("Scaled value = difference ÷ standard deviation"),
            *(html.bold(_rounded(value, 2)) for value in scaled),
        ],
    ]
    heads = "Step", "Bill length", "Body mass"
    return html.table("Standard scaling of the query", heads, rows)


def _rounded(value: float, decimals: int = 3) -> str:
    return formatted(value, f".{decimals}f")
