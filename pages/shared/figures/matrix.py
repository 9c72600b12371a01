"""The picture of a confusion matrix, with each class's recall and precision."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.diagnosis import Confusion
from knn_core.support.checks import Floats, Ints
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.html import Node, tag
from pages.shared.figures.marks import Mark
from pages.shared.widgets import text

MOST_CLASSES = 40
MOST_LABELLED = 15  # a larger matrix has no room for its counts
CORRECT, WRONG = palette.colour(0), palette.colour(1)
HEIGHT = 300


@dataclass(frozen=True, eq=False)
class Matrix:
    labels: NDArray
    shown: Ints  # the classes, as increasing indices of the labels

    @classmethod
    def of(cls, labels: NDArray, actual: Ints, most: int = MOST_CLASSES) -> "Matrix":
        """The matrix of the most common classes among these rows."""
        sizes = np.bincount(actual, minlength=len(labels))
        return cls(labels, np.sort(np.argsort(-sizes, kind="stable")[:most]))

    @cached_property
    def names(self) -> list[str]:
        return text.told_apart(self.labels[self.shown], 16)

    @property
    def height(self) -> int:
        return max(HEIGHT, 80 + 5 * max(map(len, self.names)) + 13 * len(self.shown))

    @property
    def note(self) -> str:
        """A sentence that says so if some classes are not shown."""
        size, classes = len(self.shown), len(self.labels)
        if size == classes:
            return ""
        return f"The matrix shows the {size} most common of the {classes:,} classes."

    def confusion(self, result: Evaluation) -> Confusion:
        """The counts. All the classes that are not shown are merged into one last class."""
        places = np.full(len(self.labels), len(self.shown))
        places[self.shown] = np.arange(len(self.shown))
        fewer = replace(result, actual=places[result.actual], predicted=places[result.predicted])
        return Confusion.of(fewer, len(self.shown) + 1)

    def numbers(self, result: Evaluation) -> pd.DataFrame:
        """The matrix as a table: a row for each actual class, with its recall and precision."""
        found, names = self.confusion(result), self.labels[self.shown]
        table = pd.DataFrame(found.counts[:-1, :-1], columns=[f"predicted {n}" for n in names])
        table.insert(0, "actual class", names)
        return table.assign(recall=found.recall[:-1], precision=found.precision[:-1])

    def hidden_table(self, result: Evaluation) -> Node:
        """The same table for screen readers, which cannot read the picture. It is not visible."""
        table, lines = self.numbers(result), []
        for name, *counts, recall, precision in table.itertuples(index=False):
            cells = [*(f"{count:,}" for count in counts), _percent(recall), _percent(precision)]
            head = tag("th", f"actual {name}", scope="row")
            lines.append(tag("tr", head, [tag("td", cell) for cell in cells]))
        heads = tag("tr", [tag("th", name, scope="col") for name in table.columns])
        parts = tag("caption", "Confusion matrix"), tag("thead", heads), tag("tbody", lines)
        return tag("div", tag("table", parts), kind="knn-screen-reader-only")

    def chart(self) -> Chart:
        size = len(self.shown)
        right = size - 0.5 + 2 * self._margin
        across = charts.named_axis(" ", self.names, range=[-0.5, right])
        down = charts.named_axis("Actual class", self.names, range=[size - 0.5, -0.5])
        small = {"tickfont": {"size": 10}} if size > MOST_LABELLED else {}
        margin = {"l": 62, "r": 8, "t": 22, "b": 48}
        return charts.chart([], across | small, down | small, margin=margin)

    def heads(self) -> Mark:
        """The columns' headings. An axis title would be centred under recall and precision too."""
        places = np.c_[[(len(self.shown) - 1) / 2, *self._beside], [-0.5] * 3]
        words = ["Predicted class", "Recall", "Precision"]
        return marks.text(places, words, shift=(0, 10), size=13)

    def cells(self, result: Evaluation) -> list[Mark]:
        """Counts, shaded by their share of the row, and each class's recall and precision."""
        confusion, beside = self.confusion(result), self._beside
        counts, size = confusion.counts[:-1, :-1], len(confusion.counts) - 1
        labelled = size <= MOST_LABELLED
        font = 13 if labelled else 10
        if size <= 5:
            font = 17
        down, across = np.nonzero(counts)
        places, correct = np.c_[across, down], down == across
        shares = counts[down, across] / confusion.counts.sum(axis=1)[down]
        shade = (0.16 + (0.5 if labelled else 0.84) * shares).round(2)
        grid = np.c_[np.full(size, -0.5), np.arange(size)]
        drawn = [marks.boxes(grid - (0, 0.47), np.add(grid, (size, 0.47)), palette.NEUTRAL, 0.07)]
        for which, colour in ((correct, CORRECT), (~correct, WRONG)):
            drawn.append(
                marks.boxes(places[which] - 0.47, places[which] + 0.47, colour, shade[which])
            )
        if labelled:
            drawn.append(marks.text(places, [f"{n:,}" for n in counts[down, across]], size=font))
        for x, rates in zip(beside, (confusion.recall, confusion.precision), strict=True):
            words = [_percent(rate) for rate in rates[:-1]]
            drawn.append(marks.text(np.c_[np.full(size, x), np.arange(size)], words, size=font))
        return drawn

    @property
    def _margin(self) -> float:
        """The width of each of recall and precision."""
        return len(self.shown) / 6 + 0.6

    @property
    def _beside(self) -> Floats:
        return len(self.shown) - 0.5 + self._margin * np.array([0.5, 1.5])


def _percent(rate: float) -> str:
    return "–" if np.isnan(rate) else f"{rate:.0%}"
