"""The picture of a confusion matrix, with each class's recall and precision."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.diagnosis import Confusion
from knn_core.support.checks import Floats, Ints
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark
from pages.shared.widgets import text

MOST_CLASSES = 40
MOST_LABELLED = 15  # a larger matrix has no room for its counts
RIGHT, WRONG = palette.colour(0), palette.colour(1)
HEIGHT = 300


@dataclass(frozen=True, eq=False)
class Matrix:
    labels: NDArray
    shown: Ints  # the classes, as rising places among the labels

    @classmethod
    def of(cls, labels: NDArray, actual: Ints, most: int = MOST_CLASSES) -> "Matrix":
        """Of the commonest classes among these rows."""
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
        """If some classes are not shown."""
        size, classes = len(self.shown), len(self.labels)
        return f"These are the {size} commonest of {classes:,} classes." if size < classes else ""

    def confusion(self, result: Evaluation) -> Confusion:
        """With all the classes that are not shown as one more, so that it stays small."""
        places = np.full(len(self.labels), len(self.shown))
        places[self.shown] = np.arange(len(self.shown))
        fewer = replace(result, actual=places[result.actual], predicted=places[result.predicted])
        return Confusion.of(fewer, len(self.shown) + 1)

    def chart(self) -> Chart:
        size = len(self.shown)
        right = size - 0.5 + 2 * self._margin
        across = charts.named_axis("Predicted", self.names, range=[-0.5, right])
        down = charts.named_axis("Actual", self.names, range=[size - 0.5, -0.5])
        small = {"tickfont": {"size": 10}} if size > MOST_LABELLED else {}
        margin = {"l": 62, "r": 8, "t": 22, "b": 48}
        return charts.chart([], across | small, down | small, margin=margin)

    def heads(self) -> Mark:
        places = np.c_[self._beside, [-0.5] * 2]
        return marks.text(places, ["Recall", "Precision"], shift=(0, 10), size=13)

    def cells(self, result: Evaluation) -> list[Mark]:
        """Counts, shaded by their share of the row, and each class's recall and precision."""
        confusion, beside = self.confusion(result), self._beside
        counts, size = confusion.counts[:-1, :-1], len(confusion.counts) - 1
        labelled, font = (
            size <= MOST_LABELLED,
            17 if size <= 5 else 13 if size <= MOST_LABELLED else 10,
        )
        down, across = np.nonzero(counts)
        places, right = np.c_[across, down], down == across
        shares = counts[down, across] / confusion.counts.sum(axis=1)[down]
        shade = (0.16 + (0.5 if labelled else 0.84) * shares).round(2)
        grid = np.c_[np.full(size, -0.5), np.arange(size)]
        drawn = [marks.boxes(grid - (0, 0.47), np.add(grid, (size, 0.47)), palette.NEUTRAL, 0.07)]
        for which, colour in ((right, RIGHT), (~right, WRONG)):
            drawn.append(
                marks.boxes(places[which] - 0.47, places[which] + 0.47, colour, shade[which])
            )
        if labelled:
            drawn.append(marks.text(places, [f"{n:,}" for n in counts[down, across]], size=font))
        for x, rates in zip(beside, (confusion.recall, confusion.precision), strict=True):
            words = ["–" if np.isnan(rate) else f"{rate:.0%}" for rate in rates[:-1]]
            drawn.append(marks.text(np.c_[np.full(size, x), np.arange(size)], words, size=font))
        return drawn

    @property
    def _margin(self) -> float:
        """The width of each of recall and precision."""
        return len(self.shown) / 6 + 0.25

    @property
    def _beside(self) -> Floats:
        return len(self.shown) - 0.5 + self._margin * np.array([0.5, 1.5])
