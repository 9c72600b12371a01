"""The pictures of what each threshold would do: the ROC and precision–recall curves."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.diagnosis import Confusion, Thresholds
from knn_core.support.checks import Floats
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import Place

BLUE = palette.colour(0)
MOST_STOPS = 40  # thresholds that are each marked


@dataclass(frozen=True)
class Rates:
    """The rates at the model's own threshold, from its confusion matrix."""

    recall: float
    precision: float  # NaN if the positive class is never predicted
    false_positive_rate: float

    @classmethod
    def of(cls, result: Evaluation, positive: int) -> "Rates":
        found = Confusion.of(result, 2)
        false_positives = 1 - found.recall[1 - positive]
        return cls(found.recall[positive], found.precision[positive], false_positives)

    def sentence(self, label: str, threshold: float | None) -> str:
        rule = "wins the vote"
        if threshold is not None:
            rule = f"has at least {100 * threshold:.4g}% of the vote"
        result = f"Recall is {self.recall:.0%}, and precision is {self.precision:.0%}."
        if math.isnan(self.precision):
            result = "This does not happen for any row."
        return f"KNN predicts {label} when that class {rule}. {result}"


@dataclass(frozen=True)
class Curve:
    name: str
    title: str
    axes: tuple[str, str]
    points: Callable[[Thresholds], Floats]
    place: Callable[[Rates], Place]
    baseline: Callable[[float], list[Place]]  # from the positive class's share of the rows
    start: tuple[Place, ...] = ()  # before the highest threshold

    @property
    def alt(self) -> str:
        across, up = (axis.lower() for axis in self.axes)
        return f"{self.title}: the {up} and the {across} at each threshold"

    def chart(self) -> Chart:
        x, y = (charts.axis(a, range=[-0.04, 1.04], dtick=0.25, showgrid=True) for a in self.axes)
        return charts.chart([], x, y)

    def baseline_line(self, prevalence: float) -> Mark:
        return marks.path(self.baseline(prevalence), palette.NEUTRAL, 1.5, dash=True)

    def drawn(self, curves: Thresholds, rates: Rates) -> list[Mark]:
        steps = self.points(curves.thinned()).round(4)
        stops = steps if len(steps) <= MOST_STOPS else steps[:0]
        return [
            marks.path(np.vstack([*self.start, steps]), BLUE, 2.5),
            marks.dots(stops, [(BLUE, "circle")], size=3.5),
            marks.rings(self.place(rates), size=8, width=3),
        ]


def numbers(curves: Thresholds) -> pd.DataFrame:
    """The points of both curves."""
    return pd.DataFrame(
        {
            "threshold": curves.thresholds,
            "recall": curves.recall,
            "false positive rate": curves.false_positive_rate,
            "precision": curves.precision,
        }
    )


ROC = Curve(
    "roc",
    "ROC curve",
    ("False positive rate", "Recall"),
    lambda curves: np.c_[curves.false_positive_rate, curves.recall],
    lambda rates: (rates.false_positive_rate, rates.recall),
    lambda _: [(0, 0), (1, 1)],
    start=((0, 0),),
)
PRECISION_RECALL = Curve(
    "precision-recall",
    "Precision–recall curve",
    ("Recall", "Precision"),
    lambda curves: np.c_[curves.recall, curves.precision],
    lambda rates: (rates.recall, float(np.nan_to_num(rates.precision, nan=1))),
    lambda prevalence: [(0, prevalence), (1, prevalence)],
)
