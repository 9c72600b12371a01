"""The first figure, built in five steps: points, query, distances, vote and decision map."""

from collections import Counter

import numpy as np
import pandas as pd

from knn_core import Explanation, Model
from knn_core.datasets.penguins import CREDIT
from knn_core.support.wording import as_given, counted, listed
from pages.lesson import layout, penguins
from pages.lesson.penguins import BILLS, DEPTH, LENGTH, SHAPE, SPECIES
from pages.lesson.pictures import Vote
from pages.lesson.stepper import Stepper
from pages.shared.figures import figure, html, marks, palette, plane
from pages.shared.figures.figure import Legend, Pointer
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session.settings import K
from pages.shared.widgets import frame, prose

POINTS, QUERY, DISTANCES, VOTE, MAP = range(1, 6)
WORDS = {
    POINTS: (
        "Which species is this penguin?",
        f"A new penguin has a bill (a beak) that is {penguins.NEW[LENGTH]} mm long and "
        f"{penguins.NEW[DEPTH]} mm deep. To find its species, we compare it with known penguins. "
        "Each point is one known penguin, and points that are near each other usually have the "
        "same species.",
    ),
    QUERY: (
        "Here is the new penguin",
        "The new penguin is called the query, and it is marked “?”. We know its two measurements, "
        "which are called features. We want to predict its species, which is called its class.",
    ),
    DISTANCES: (
        "Measure the distances",
        "KNN measures the distance from the query to every known penguin. The k penguins with the "
        "smallest distances are the nearest neighbours. A line joins the query to each of them.",
    ),
    VOTE: (
        "Let the neighbours vote",
        "Each of the k nearest neighbours gives one vote to its own species. KNN predicts the "
        "species with the most votes. Change k or drag the query, and the prediction can change.",
    ),
    MAP: (
        "Predict at every position",
        "The background colour shows the prediction for a query at each position. This picture is "
        "a decision map, and a line between two colours is a decision boundary. A stronger colour "
        "means more votes, and stripes mean that two species have equal votes.",
    ),
}
STEP = Stepper("penguin", len(WORDS))
MOST_K = 15
RANGES = BILLS.view.ranges(*SHAPE)


def _model() -> Model:
    return Model(Slider("k", K, 1, MOST_K, 1)())


# Before there is a query, k is the number of points in a circle that the reader can move.
GROUP = Vote("penguin-group", lambda: BILLS, (48.9, 15.0), _model)
NEW = Vote("penguin", lambda: BILLS, penguins.new_penguin(LENGTH, DEPTH), _model)


def show() -> None:
    with frame.pinned():
        k_slider(MOST_K, f"this figure stops at {MOST_K}")
    with frame.main_figure():
        words, picture = layout.columns()
    with picture:
        figure.show(
            "penguin",
            plane.axes(BILLS.names, RANGES, SHAPE),
            title=lambda: "Number of votes" if STEP() >= VOTE else f"{len(BILLS)} known penguins",
            alt=lambda: f"Penguins by bill length and bill depth. {_result()}",
            numbers=_numbers,
            map=_map,
            points=[plane.dots(BILLS)],
            marks=_marks,
            legend=_legend,
            pointer=_drag,
            handle=lambda: _current().query(),
            height=400,
        )
    with words:
        STEP.show(lambda: WORDS[STEP()])
        html.lead(_result)
        html.show("penguin-details", _details)
    prose.caption(CREDIT)


def _current() -> Vote:
    return GROUP if STEP() == POINTS else NEW


def _drag(pointer: Pointer) -> None:
    _current().move(pointer.place)


def _map() -> marks.Mark | None:
    if STEP() != MAP:
        return None
    return plane.live_map(BILLS, _model(), tuple(RANGES.ravel().tolist()), SHAPE, plane.PIXELS // 2)


def _marks() -> list[marks.Mark]:
    at = _current().query()
    found = plane.explain(BILLS, at, _model())
    if STEP() >= VOTE:
        return [*plane.neighbourhood(BILLS, at, found), plane.query_mark(BILLS, at, found)]
    if STEP() == DISTANCES:
        ring = marks.rings(BILLS.points[found.rows[-1]], width=2.5)
        return [*plane.neighbourhood(BILLS, at, found), ring, marks.query(at)]
    radius, fill = found.distances[-1], palette.translucent(palette.NEUTRAL, 0.12)
    circle = marks.ellipse(np.subtract(at, radius), np.add(at, radius), width=1.5, fill=fill)
    return [circle] if STEP() == POINTS else [circle, marks.query(at)]


def _legend() -> Legend:
    """From the vote onwards it counts the votes, which then stay in view on a phone."""
    names = list(BILLS.labels)
    if STEP() >= VOTE:
        totals = NEW.answer().totals
        names = [f"{name}: {totals.get(name, 0):.3g}" for name in names]
    return list(zip(palette.looks(BILLS.labels), names, strict=True))


def _result() -> str:
    found = _current().answer()
    inside = counted(len(found.rows), "penguin")
    if STEP() == POINTS:
        counts = Counter(found.targets).most_common()
        if len(counts) == 1:
            return f"The circle contains {inside} of one species: {counts[0][0]}."
        return f"The circle contains {listed(f'{count} {name}' for name, count in counts)}."
    if STEP() == QUERY:
        return f"The circle contains the {inside} nearest to the query."
    if STEP() == DISTANCES:
        verb = "is" if len(found.rows) == 1 else "are"
        return f"{inside} {verb} within {found.distances[-1]:.2f} mm of the query."
    return found.sentence()


def _details() -> html.Content:
    if STEP() == POINTS:
        return html.tag(
            "p",
            "The circle is only an example, and you can drag it. The slider sets k, the number of "
            "penguins in the circle. Press “Next step” to see the new penguin.",
        )
    if STEP() == QUERY:
        length, depth = map(as_given, NEW.query())
        return html.tag("p", f"The bill of the query is {length} mm long and {depth} mm deep.")
    if STEP() == DISTANCES:
        return _last_distance(NEW.answer())
    if STEP() == MAP:
        return html.tag(
            "p",
            "Change k. A larger k usually gives a smoother boundary. You have now seen the whole "
            "method. Below, you can read it as a program.",
        )
    if NEW.query() != NEW.start:
        return None
    species = penguins.NEW[SPECIES]
    verdict = "correct" if NEW.answer().prediction == species else "wrong"
    return html.tag("p", f"This penguin is really a {species}, so the prediction is {verdict}.")


def _last_distance(found: Explanation) -> html.Content:
    """The distance to the k-th nearest penguin, calculated step by step."""
    differences = np.abs(BILLS.points[found.rows[-1]] - NEW.query()).round(9)
    length, depth = map(as_given, differences)
    return [
        html.tag(
            "p",
            f"Look at the penguin with a ring. It differs from the query by {length} mm in bill "
            f"length and by {depth} mm in bill depth. The straight-line distance is called the "
            "Euclidean distance:",
        ),
        html.tag("p", html.bold(f"√({length}² + {depth}²) = {found.distances[-1]:.2f} mm")),
    ]


def _numbers() -> pd.DataFrame:
    if STEP() < DISTANCES:
        return BILLS.table
    return plane.neighbour_table(BILLS, plane.explain(BILLS, NEW.query(), _model()))
