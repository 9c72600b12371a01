"""The confusion matrix, with each class's recall and precision. A cell opens its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.diagnosis import Confusion
from knn_core.support.checks import Floats, Ints
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.widgets import text
from pages.your_data import mistakes
from pages.your_data.verdict import Verdict

MOST_CLASSES, MOST_SAVED = 40, 1000
MOST_LABELLED = 15  # a larger matrix has no room for its counts
RIGHT, WRONG = palette.colour(0), palette.colour(1)
HEIGHT = 300


def show(verdict: Verdict) -> None:
    labels = verdict.study.target.labels
    sizes = np.bincount(verdict.every.in_folds.actual.values, minlength=len(labels))
    shown, saved = (
        np.sort(np.argsort(-sizes, kind="stable")[:n]) for n in (MOST_CLASSES, MOST_SAVED)
    )
    size, names = len(shown), text.told_apart(labels[shown], 16)
    margin = size / 6 + 0.25  # for each of recall and precision
    beside = size - 0.5 + margin * np.array([0.5, 1.5])

    def numbers() -> pd.DataFrame:
        found = _among(verdict().evaluation, saved, len(labels))
        heads = [f"predicted {name}" for name in labels[saved]]
        counts = pd.DataFrame(found.counts[:-1, :-1], columns=heads)
        counts.insert(0, "actual", labels[saved])
        return counts.assign(recall=found.recall[:-1], precision=found.precision[:-1])

    def chosen() -> tuple[int, int] | None:
        if (cell := mistakes.cell(len(labels))) is None:
            return None
        row, column = np.minimum(shown.searchsorted(cell), size - 1).tolist()
        return column, row

    def drawn() -> list[Mark]:
        cells = _cells(_among(verdict().evaluation, shown, len(labels)), beside)
        if place := chosen():
            corners = 0.47 * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)])
            cells.append(marks.path(np.add(place, corners), width=2.5))
        return cells

    def point(pointer: Pointer) -> None:
        place = np.round(pointer.place)
        if any(pointer.arrow):
            place = np.add(chosen() or (0, 0), np.multiply(pointer.arrow, (1, -1))).clip(
                0, size - 1
            )
        if place.min() >= 0 and place.max() < size:
            mistakes.list_cell(*shown[place[::-1].astype(int)].tolist())

    across = charts.named_axis("Predicted", names, range=[-0.5, size - 0.5 + 2 * margin])
    down = charts.named_axis("Actual", names, range=[size - 0.5, -0.5])
    small = {"tickfont": {"size": 10}} if size > MOST_LABELLED else {}
    heads = np.c_[beside, [-0.5] * 2], ["Recall", "Precision"]
    figure.show(
        "confusion-matrix",
        charts.chart([], across | small, down | small, margin={"l": 62, "r": 8, "t": 22, "b": 48}),
        title="Confusion matrix",
        alt=lambda: f"The confusion matrix at k = {verdict.k()}, with recall and precision",
        points=[marks.text(*heads, shift=(0, 10), size=13)],
        marks=drawn,
        pointer=point,
        vertical_drag=False,
        handle=lambda: chosen() or (0, 0),
        numbers=numbers,
        height=max(HEIGHT, 80 + 5 * max(map(len, names)) + 13 * size),
    )
    some = f" These are the {size} commonest of {len(labels):,} classes." * (size < len(labels))
    key = (
        "Orange cells are mistakes; click one to list its rows. Recall is how much of a class was "
        "found, and precision is how often that answer was right."
    )
    html.show("errors-key", key + some, "note")


def _among(result: Evaluation, classes: Ints, labels: int) -> Confusion:
    """The confusion of some classes, with all the others as one more, so that it stays small."""
    places = np.full(labels, len(classes))
    places[classes] = np.arange(len(classes))
    fewer = replace(result, actual=places[result.actual], predicted=places[result.predicted])
    return Confusion.of(fewer, len(classes) + 1)


def _cells(confusion: Confusion, beside: Floats) -> list[Mark]:
    """Counts, shaded by their share of the row, and each class's recall and precision."""
    counts, size = confusion.counts[:-1, :-1], len(confusion.counts) - 1
    labelled, font = size <= MOST_LABELLED, 17 if size <= 5 else 13 if size <= MOST_LABELLED else 10
    down, across = np.nonzero(counts)
    places, right = np.c_[across, down], down == across
    shares = counts[down, across] / confusion.counts.sum(axis=1)[down]
    shade = (0.16 + (0.5 if labelled else 0.84) * shares).round(2)
    grid = np.c_[np.full(size, -0.5), np.arange(size)]
    drawn = [marks.boxes(grid - (0, 0.47), np.add(grid, (size, 0.47)), palette.NEUTRAL, 0.07)]
    for which, colour in ((right, RIGHT), (~right, WRONG)):
        drawn.append(marks.boxes(places[which] - 0.47, places[which] + 0.47, colour, shade[which]))
    if labelled:
        drawn.append(marks.text(places, [f"{n:,}" for n in counts[down, across]], size=font))
    for x, rates in zip(beside, (confusion.recall, confusion.precision), strict=True):
        words = ["–" if np.isnan(rate) else f"{rate:.0%}" for rate in rates[:-1]]
        drawn.append(marks.text(np.c_[np.full(size, x), np.arange(size)], words, size=font))
    return drawn
