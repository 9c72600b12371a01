"""The sentences that explain the playground's picture."""

from functools import lru_cache

import numpy as np

from knn_core.distance import METRICS
from knn_core.support.wording import counted, quoted
from pages.playground import shown
from pages.playground.shown import seen
from pages.shared.figures import html, overlays
from pages.shared.session.settings import K
from pages.shared.widgets import controls


def cautions() -> list[str]:
    """What the visitor should know before trusting the picture."""
    drawing, k, hints = shown.drawing(), K.get(), []
    if (n := len(drawing)) == 1:
        hints.append("There is only one point, so k is 1. Click to add more points.")
    elif 1 < n < k:
        hints.append(f"There are only {n:,} points, so k is {n:,}, not {k:,}.")
    if drawing.labels and n > 1 and drawing.targets.min() == drawing.targets.max():
        hints.append(
            "All the points have the same class. Add a point of another class to see a decision "
            "boundary."
        )
    if drawing.on_line and shown.rules(1).metric == "cosine":
        hints.append(
            "Cosine distance compares only directions. So all the points on one side of 0 are at "
            "the same distance from the query."
        )
    (x, y), (left, right, bottom, top) = seen("query"), shown.ranges()
    if not (left <= x <= right and (drawing.on_line or bottom <= y <= top)):
        hints.append(
            "The query is outside the picture, in the direction of the arrow. Drag the ? to move "
            "it into the picture."
        )
    return [*hints, drawing.origin] if drawing.origin else hints


def guide() -> list[html.Node]:
    """Short paragraphs on the data, on what the marks mean, and on what the visitor can do."""
    action = (
        "Click to add a point. Drag a point or the query to move it. Drag along the coloured bar "
        "to change k. Each part of the bar shows the prediction for one value of k."
    )
    return _paragraphs(" ".join(_data()), " ".join([*_layers(), *_units()]), action)


def question_guide() -> list[html.Node]:
    """The same while a question is open: the data, and the rules that give the prediction."""
    return _paragraphs(" ".join(_data()), " ".join([*_rules(), *_units()]))


@lru_cache(64)  # every step of a drag asks again for the same words
def _paragraphs(*paragraphs: str) -> list[html.Node]:
    return html.with_definitions([html.tag("p", words) for words in paragraphs])


def _data() -> list[str]:
    drawing, query = shown.drawing(), "The ? is the query, a new point."
    if drawing.origin or not len(drawing):  # `cautions` describes the points of a table
        return [query]
    points = counted(len(drawing), "example point")
    if not drawing.labels:
        return [f"The data is {points}. Each has a number as its target.", query]
    classes = counted(len(np.flatnonzero(np.bincount(drawing.numbers))), "class", "classes")
    return [f"The data is {points} of {classes}.", query]


def _units() -> list[str]:
    drawing = shown.drawing()
    if drawing.scaling != "none":
        return ["The distances use standard scaling. The axes show the original units."]
    if drawing.view.aspect != 1 and not drawing.on_line:
        return [
            "The distances are unscaled. The axes have different scales, which distorts shapes."
        ]
    return []


def _rules() -> list[str]:
    """What a student needs to know to compute the prediction herself."""
    model, fields = shown.rules(1), ["metric", "weights"]
    if seen("drawing.labels"):
        fields.append("ties")
    return [f"{controls.CHOICES[one][0]}: {controls.described(model, one)}." for one in fields]


def _layers() -> list[str]:
    drawing = shown.drawing()
    shape = "grey band" if drawing.on_line else METRICS[shown.rules(1).metric].shape
    notes = [f"The {shape} contains the k nearest neighbours."]
    if drawing.labels:
        notes += [
            "Each votes for its own class.",
            "The background shows which class would win at each position.",
            "A pale colour means that the votes are nearly equal, and stripes mean a tie.",
        ]
    else:
        layer = "curve" if drawing.on_line else "background"
        target = quoted(drawing.names[2]) if drawing.origin else "value"
        notes += [
            f"The {layer} shows the predicted {target}, which is the neighbours' average.",
        ]
    if shown.bayes():
        notes.append("The dotted line is the best possible decision boundary for this data.")
    if shown.CELLS.get() and not drawing.on_line:
        notes.append(overlays.cells_sentence(shown.rules(shown.k())))
    if seen("mistakes") != "hidden" and drawing.labels:
        kind = "training" if seen("mistakes") == "training" else "leave-one-out"
        notes.append(f"A ring marks each {kind} error.")
    return notes
