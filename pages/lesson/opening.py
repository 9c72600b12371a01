"""The first figure, built in five steps: points, query, distances, vote and decision map."""

from collections import Counter

import numpy as np
import pandas as pd

from knn_core import Explanation, Model
from knn_core.datasets.penguins import CREDIT
from knn_core.support.wording import as_given, counted, listed
from pages.lesson import alone, layout, penguins
from pages.lesson.penguins import BILLS, DEPTH, LENGTH, SHAPE
from pages.lesson.pictures import Vote
from pages.lesson.stepper import Stepper
from pages.shared.figures import figure, html, marks, palette, plane
from pages.shared.figures.figure import Legend, Pointer
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session.questions import Prediction
from pages.shared.session.settings import K, Setting
from pages.shared.widgets import frame, prose

POINTS, QUERY, DISTANCES, VOTE, MAP = range(1, 6)
WORDS = {
    POINTS: (
        "How can we find a penguin's species?",
        "Adélie, Chinstrap and Gentoo are three species (kinds) of penguin. A bird's hard mouth is "
        "called its bill. Each point shows the bill of one known penguin. Points that are near "
        "each other usually have the same species.",
    ),
    QUERY: (
        "Which species is this penguin?",
        "The “?” is a new penguin, which is called the query. Its two measurements are called "
        "features. We want to predict its species. In KNN, each species is called a class.",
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
        "The background colour shows the prediction for a query at each position. This picture "
        "is a decision map, and the grey line between two species is a decision boundary. A "
        "stronger colour means more votes. An area with stripes means that two species have the "
        "same number of votes.",
    ),
}
STEP = Stepper("penguin", Setting("lesson-penguin-step", 1), len(WORDS))
MOST_K = 15
TITLE = f"The bills of {len(BILLS)} penguins"
RANGES = BILLS.view.ranges(*SHAPE)


def _model() -> Model:
    return Model(Slider("k", K, 1, MOST_K, 1)())


# Before there is a query, k is the number of points in a circle that the reader can move.
GROUP = Vote("penguin-group", TITLE, lambda: BILLS, (48.9, 15.0), _model)
NEW = Vote("penguin", TITLE, lambda: BILLS, penguins.new_penguin(LENGTH, DEPTH), _model)


def show() -> None:
    with frame.pinned():
        k = k_slider(MOST_K, f"this figure stops at {MOST_K}")
    with frame.main_figure():
        picture, words = layout.columns()
    with picture:
        figure.show(
            "penguin",
            plane.axes(BILLS.names, RANGES, SHAPE),
            title=lambda: "Votes for each species" if STEP() >= VOTE else TITLE,
            alt=lambda: f"Penguins by bill length and bill depth, at step {STEP()} and k = {k()}",
            numbers=_numbers,
            map=_map,
            points=[plane.dots(BILLS)],
            marks=_marks,
            legend=_legend,
            pointer=_drag,
            handle=lambda: _current().query(),
            height=400,
            beside=alone.beside("lead", "penguin-buttons", k),
            about=_about,
            prediction=_prediction,
            data_only={
                "title": alone.question_title(TITLE, _about),
                "legend": [(look, name, name) for look, name in plane.legend(BILLS) if look],
                "marks": lambda: [] if STEP() == POINTS else [marks.query(NEW.query())],
            },
        )
    with words:
        STEP.show(lambda: WORDS[STEP()])
        html.lead(_result)
        html.show("penguin-details", _details)
    prose.caption(CREDIT)


def _about() -> list[str]:
    return ["Palmer penguins", *alone.settings(_model())]


def _prediction() -> Prediction | None:
    if STEP() == POINTS:
        return None
    return Prediction(BILLS.labels, str(NEW.answer().prediction))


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
    if STEP() == POINTS:
        return [*_bill_sketch(), circle]
    return [*_bill_sketch(), circle, marks.query(at)]


def _bill_sketch() -> list[marks.Mark]:
    """A penguin's head in an empty corner, with the two measurements of its bill."""
    grey, pale = palette.NEUTRAL, palette.translucent(palette.NEUTRAL, 0.25)
    turn = np.linspace(-0.5, np.pi, 20)
    top = np.c_[36.3 + 1.1 * np.cos(turn), 13.9 + 1.1 * np.sin(turn)]
    head = [(37.2, 11.8), (36.9, 12.8), *top, (35.1, 12.8), (34.7, 11.8), (37.2, 11.8)]
    length = [(37.3, 13.1), (37.3, 12.8), (40, 12.8), (40, 13.1)]
    depth = [(40.1, 14.4), (40.4, 14.4), (40.4, 13.4), (40.1, 13.4)]
    return [
        marks.path(head, grey, 1, fill=pale),
        marks.ellipse((36.5, 14.1), (36.75, 14.35), grey, 1, fill=grey),
        marks.path([(37.3, 14.4), (39, 14.3), (40, 13.8), (37.3, 13.4)], grey, 1, fill=grey),
        marks.paths([length, depth], width=1),
        marks.text([(38.7, 14.4)], ["bill"], size=13, shift=(0, 9)),
        marks.text([(38.7, 12.8)], ["length"], size=13, shift=(0, -9)),
        marks.text([(40.4, 13.9)], ["depth"], size=13, align="left", shift=(4, 0)),
    ]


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
        groups = listed(counted(count, f"{name} penguin") for name, count in counts)
        return f"The circle contains {groups}."
    if STEP() == QUERY:
        return f"The circle contains the {inside} nearest to the query."
    if STEP() == DISTANCES:
        verb = "is" if len(found.rows) == 1 else "are"
        return f"{inside} {verb} within {found.distances[-1]:.2f} mm of the query."
    return NEW.sentence()


def _details() -> html.Content:
    if STEP() == POINTS:
        return html.tag(
            "p",
            "Drag the circle to other penguins. The slider sets k, the number of penguins inside "
            "the circle or on its edge. Then press “Next step”.",
        )
    if STEP() == QUERY:
        length, depth = map(as_given, NEW.query())
        return html.tag(
            "p",
            f"The new penguin has bill length {length} mm and bill depth {depth} mm. The farthest "
            "penguin in the circle is exactly on its edge.",
        )
    if STEP() == DISTANCES:
        return _last_distance(NEW.answer())
    if STEP() == MAP:
        return html.tag(
            "p",
            "Change k. A larger k usually gives a simpler boundary. You have now seen the whole "
            "method. The button for the next chapter is at the bottom of this page.",
        )
    if NEW.query() != NEW.start:
        return None
    return html.tag("p", penguins.outcome(NEW.answer().prediction))


def _last_distance(found: Explanation) -> html.Content:
    """The distance to the k-th nearest penguin, calculated step by step."""
    differences = np.abs(BILLS.points[found.rows[-1]] - NEW.query()).round(9)
    length, depth = map(as_given, differences)
    return [
        html.tag(
            "p",
            "Look at the marked penguin on the edge of the large circle. It differs from the query "
            f"by {length} mm in bill length and by {depth} mm in bill depth. The straight-line "
            "distance is called the Euclidean distance:",
        ),
        html.tag("p", html.bold(f"√({length}² + {depth}²) = {found.distances[-1]:.2f} mm")),
    ]


def _numbers() -> pd.DataFrame:
    if STEP() < DISTANCES:
        return BILLS.table
    return plane.neighbour_table(BILLS, plane.explain(BILLS, NEW.query(), _model()))
