"""The distance between two categories: numbering them, against one-hot encoding."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd

from knn_core.datasets.penguins import penguin_table
from knn_core.experiments.categories import Encoding, numbered, one_hot
from knn_core.support.checks import Floats
from knn_core.support.wording import listed
from pages.lesson import alone, layout
from pages.lesson.pictures import written
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

ISLANDS: tuple[str, ...] = tuple(sorted(penguin_table()["island"].unique()))
PAIRS = tuple(combinations(ISLANDS, 2))
ORDERS = tuple(permutations(ISLANDS))
ORDER = Slider("Order", Setting("categories-order", 1), 1, len(ORDERS), 1)
# The three one-hot vectors lie in one plane. These axes of that plane keep their distances.
PLANE = np.array([[-1, 0, 1], [-1, 2, -1]]) / np.sqrt([[2], [6]])
VIEW = [[-1.55, 1.55], [-0.8, 2.7]]
LINE_HEIGHT = 2.02  # at which the numbered islands are drawn


def show() -> None:
    picture, words = layout.main_question(
        "Categories",
        "How far apart are two categories, for KNN?",
        "A feature can be a category, such as a penguin's island. The islands are "
        f"{listed(ISLANDS)}. KNN does not know where the islands are, and it needs numbers to "
        "compute a distance. We could number the islands 1, 2 and 3, but then islands 1 and 3 "
        "seem more different than islands 1 and 2.\n\n"
        "**One-hot encoding** gives each island its own column. A penguin has 1 in the column of "
        "its island, and 0 in the other columns.",
        "Drag the slider to give the islands other numbers. The distances on the line "
        "change, although the islands are the same. The one-hot distances do not change.",
    )
    with picture:
        ORDER.show(lambda order: f"Numbering {order} of {len(ORDERS)}")
        figure.show(
            "categories",
            charts.bare(VIEW, to_scale=True),
            title="How different are three islands, for KNN?",
            alt="The numbered islands are on a line, and the one-hot islands form a triangle.",
            points=_triangle(),
            marks=_line,
            numbers=_distances,
            beside=alone.beside("categories-words", ORDER),
            about=["Islands of the Palmer penguins", "Euclidean distance"],
            height=390,
        )
    with words:
        html.finding("categories-words", _sentence)
        html.show("categories-columns", _columns)
        prose.paragraph(
            "Compare any two rows of this table. Two of their numbers differ, so the Euclidean "
            "distance is √(1² + 1²) = 1.414.\n\n"
            "This app uses one-hot encoding, and does not scale the 0s and 1s. Use numbering "
            "only if the categories have an order, such as small, medium and large."
        )


def _numbered() -> Encoding:
    return numbered(ORDERS[ORDER() - 1])


def _one_hot() -> Encoding:
    return jobs.cached(one_hot, ISLANDS)


def _columns() -> html.Node:
    rows = [
        [name, *(f"{value:g}" for value in vector)]
        for name, vector in zip(ISLANDS, _one_hot().vectors, strict=True)
    ]
    return html.table("One-hot encoding", ["Island", *(f"{name}?" for name in ISLANDS)], rows)


def _sentence() -> str:
    line = _numbered()
    first, middle, last = line.categories
    return (
        f"With numbering, the distance from {first} to {middle} is "
        f"{line.distance(first, middle):g}, but the distance from {first} to {last} is "
        f"{line.distance(first, last):g}. With one-hot encoding, both distances are "
        f"{_one_hot().distance(first, last):.3f}."
    )


def _distances() -> pd.DataFrame:
    rows = [(*pair, _numbered().distance(*pair), _one_hot().distance(*pair)) for pair in PAIRS]
    heads = ["From", "To", "Distance with numbering", "Distance with one-hot encoding"]
    return pd.DataFrame(rows, columns=heads)


def _line() -> list[Mark]:
    """The numbered islands, with the distances between neighbours and between the two ends."""
    encoding, y = _numbered(), LINE_HEIGHT
    first, middle, last = encoding.categories
    numbers = encoding.vectors[:, 0]
    places = np.column_stack([numbers - numbers.mean(), np.full(len(numbers), y)])
    names = [f"{name} = {n:g}" for name, n in zip(encoding.categories, numbers, strict=True)]
    pairs = (first, middle), (middle, last), (first, last)
    return [
        marks.text((0, y + 0.52), ["Numbering"], bold=True, size=16),
        marks.path(places, palette.NEUTRAL),
        marks.path([(-1, y), (-1, y - 0.3), (1, y - 0.3), (1, y)], palette.NEUTRAL, 1, dash=True),
        marks.text(
            [(-0.5, y), (0.5, y), (0, y - 0.3)],
            [f"{encoding.distance(*pair):g}" for pair in pairs],
            bold=True,
            shift=(0, -12),
        ),
        marks.text(places, names, shift=(0, 22)),
        _dots(encoding, places),
    ]


def _triangle() -> list[Mark]:
    """The one-hot vectors, on the same scale as the line."""
    encoding = _one_hot()
    places = encoding.vectors @ PLANE.T - (0, 0.05)
    names = [f"{n} = {written(v)}" for n, v in zip(ISLANDS, encoding.vectors, strict=True)]
    sides = np.array(list(combinations(places, 2)))
    lengths = [f"{encoding.distance(*pair):.3f}" for pair in PAIRS]
    return [
        marks.text((0, 1.22), ["One-hot encoding"], bold=True, size=16),
        marks.paths(sides, palette.NEUTRAL),
        marks.text(sides.mean(axis=1) * (1.7, 0.75), lengths, bold=True),
        marks.text(places[1], names[1:2], shift=(0, 21)),
        marks.text(places[::2], names[::2], shift=(0, -22)),
        _dots(encoding, places),
    ]


def _dots(encoding: Encoding, places: Floats) -> Mark:
    which = [ISLANDS.index(name) for name in encoding.categories]
    return marks.dots(places, [(palette.NEUTRAL, "circle")] * len(ISLANDS), which, size=8)
