"""Where the model goes wrong: the confusion matrix, or predicted against actual values."""

import numpy as np
import pandas as pd

from knn_core.experiments.inspection import MOST_DRAWN, Confusion
from knn_core.support.checks import Floats
from knn_core.support.wording import figures
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import View
from pages.shared.session.holdings import Loaded
from pages.your_data.verdict import Verdict

MOST_CLASSES, MOST_SAVED = 40, 1000
MOST_LABELLED = 15  # a larger confusion matrix has no room for its counts
RIGHT, WRONG = palette.colour(0), palette.colour(1)
HEIGHT = 310


def show(loaded: Loaded, verdict: Verdict) -> None:
    (_show_confusion if verdict.study.target.is_classes else _show_values)(loaded, verdict)


def _show_confusion(loaded: Loaded, verdict: Verdict) -> None:
    labels = verdict.study.target.labels

    def confusion(most: int = MOST_CLASSES) -> Confusion:
        return Confusion.of(verdict().evaluation, len(labels), most)

    def numbers() -> pd.DataFrame:
        found = confusion(MOST_SAVED)
        names = labels[found.classes]
        counts = pd.DataFrame(found.counts, columns=[f"predicted {name}" for name in names])
        counts.insert(0, "actual", names)
        return counts.assign(recall=found.recall, precision=found.precision)

    shown = Confusion.of(verdict.every.in_folds.at(1), len(labels), MOST_CLASSES).classes
    size, margin = len(shown), max(0.6, len(shown) / 8)
    names = labels[shown].tolist()
    beside = size - 0.5 + margin * np.array([0.5, 1.5])
    across = charts.named_axis("Predicted", names, range=[-0.5, size - 0.5 + 2 * margin])
    down = charts.named_axis("Actual", names, range=[size - 0.5, -0.5])
    small = {"tickfont": {"size": 10}} if size > MOST_LABELLED else {}
    margins = {"l": 62, "r": 4, "t": 22, "b": 48}
    figure.show(
        "confusion-matrix",
        charts.chart([], across | small, down | small, margin=margins),
        title="Confusion matrix",
        alt=lambda: f"The confusion matrix at k = {verdict.k()}, with recall and precision",
        points=[marks.text(np.c_[beside, [-0.5] * 2], ["Recall", "Precision"], shift=(0, 10))],
        marks=lambda: _cells(confusion(), beside),
        numbers=numbers,
        height=max(HEIGHT, 110 + 13 * size),
    )
    some = f" These are the {size} commonest of {len(labels):,} classes." * (size < len(labels))
    key = (
        "Each row is predicted from the other folds; orange cells are mistakes. Recall is how much "
        "of a class was found, and precision is how often that answer was right."
    )
    html.show("errors-key", key + some, "note")


def _cells(confusion: Confusion, beside: Floats) -> list[Mark]:
    """Counts, shaded by their share of the row, and each class's recall and precision."""
    counts, size = confusion.counts, len(confusion.classes)
    labelled, font = size <= MOST_LABELLED, 17 if size <= 5 else 13 if size <= MOST_LABELLED else 10
    rows, columns = np.nonzero(counts)
    places, right = np.c_[columns, rows], rows == columns
    shares = counts[rows, columns] / confusion.actual[rows]
    shade = (0.16 + (0.5 if labelled else 0.84) * shares).round(2)
    grid = np.c_[np.full(size, -0.5), np.arange(size)]
    drawn = [marks.boxes(grid - (0, 0.47), np.add(grid, (size, 0.47)), palette.NEUTRAL, 0.07)]
    for which, colour in ((right, RIGHT), (~right, WRONG)):
        drawn.append(marks.boxes(places[which] - 0.47, places[which] + 0.47, colour, shade[which]))
    if labelled:
        drawn.append(marks.text(places, [f"{n:,}" for n in counts[rows, columns]], size=font))
    for x, rates in zip(beside, (confusion.recall, confusion.precision), strict=True):
        words = ["–" if np.isnan(rate) else f"{rate:.0%}" for rate in rates]
        drawn.append(marks.text(np.c_[np.full(size, x), np.arange(size)], words, size=font))
    return drawn


def _show_values(loaded: Loaded, verdict: Verdict) -> None:
    dataset, first = loaded.dataset, verdict.every.in_folds.at(1)
    count, known = len(first.rows), verdict.study.target.values[verdict.study.split.train]
    shown = np.random.default_rng(0).permutation(count)[:MOST_DRAWN]
    view = View.around(np.c_[known, known])  # no average can lie outside it

    def dots() -> list[Mark]:
        places = np.c_[first.actual, verdict().evaluation.predicted][shown]
        return [marks.dots(places.round(2 - int(np.log10(view.steps[0]))), [(RIGHT, "circle")])]

    def numbers() -> pd.DataFrame:
        columns = {"actual": first.actual, "predicted": verdict().evaluation.predicted}
        return pd.DataFrame({"row": dataset.rows[first.rows] + 1} | columns)

    def key() -> str:
        error = figures(np.abs(verdict().evaluation.predicted - first.actual).mean(), 3)
        some = f" The picture shows a sample of {len(shown):,} of the {count:,} rows."
        return (
            "Each row is predicted from the other folds. A perfect prediction lies on the dashed "
            f"line; on average, these miss by {error}." + some * (len(shown) < count)
        )

    names = [f"{side} {dataset.target}" for side in ("Actual", "Predicted")]
    figure.show(
        "predicted-against-actual",
        plane.axes(names, np.column_stack([view.low, view.high])),
        title="Predicted against actual",
        alt=lambda: f"Predicted against actual values at k = {verdict.k()}",
        points=[marks.path([view.low, view.high], palette.NEUTRAL, 1.5, dash=True)],
        marks=dots,
        numbers=numbers,
        height=HEIGHT,
    )
    html.show("errors-key", key, "note")
