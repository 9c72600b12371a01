"""The picture of KNN beside a baseline and other models, with its explanation."""

from collections.abc import Mapping

import numpy as np

from knn_core.scoring.cross_validation import Evaluation, Evaluations
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.other_models import FOREST, LINEAR, OtherModels
from knn_core.support.checks import Floats
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark

NAMES = ("baseline", "KNN", LINEAR, FOREST)
COLOURS = (palette.NEUTRAL, *map(palette.colour, range(len(NAMES) - 1)))
HEIGHT = 260
TITLE = "Cross-validated score of each model"
SIGNIFICANCE = (
    "A difference is significant only if its mean is large compared with its variation between the "
    "folds (a corrected t-test). So a model can be better in every fold without a significant "
    "difference. Two models with no significant difference may still not be equally good."
)
KEY = (
    "Each dot is the score of one fold, and each bar is the mean of the folds. The baseline "
    "ignores the features. The linear model is logistic regression for classes, and ridge "
    "regression for numbers. The random forest has 100 decision trees."
)


def fold_scores(knn: Evaluation, others: OtherModels | None) -> dict[str, Floats]:
    """The fold scores of each model that has been scored so far."""
    found = {"baseline": np.array([knn.baseline]), "KNN": knn.scores}
    return found | dict(others.scores if others else {})


def alt(own: Evaluations) -> str:
    measure = MEASURES[own.measure]
    return f"The {measure.name} of a baseline, KNN, a linear model and a random forest"


def chart(own: Evaluations, others: OtherModels | None) -> Chart:
    """`own` holds every k, so that the axis stands still as k changes."""
    title = MEASURES[own.measure].title
    across = charts.axis(title, range=[_lowest(own) - 0.01, 1.02], tickvals=np.arange(-4, 5) / 4)
    titles = [name[0].upper() + name[1:] for name in NAMES]
    if others and others.provisional:
        titles[NAMES.index(FOREST)] = "Small forest"
    down = charts.named_axis("", titles, range=[len(NAMES) - 0.5, -0.5])
    return charts.chart([], across, down, margin={"l": 100, "r": 84, "t": 4, "b": 48})


def bars(own: Evaluations, scores: Mapping[str, Floats]) -> list[Mark]:
    found, measure, low = [], MEASURES[own.measure], _lowest(own)
    for row, folds in enumerate(scores.values()):
        mean, places = folds.mean(), np.c_[folds.clip(low), np.full(len(folds), row)]
        found += [
            marks.boxes([(0, row - 0.3)], [(mean, row + 0.3)], COLOURS[row], 0.45),
            marks.dots(places if row else places[:0], [(COLOURS[row], "circle")], size=4.5),
            marks.text((1.04, row), [measure.text(mean)], size=17, bold=True, align="left"),
        ]
    return found


def _lowest(own: Evaluations) -> float:
    return max(min(own.baseline, own.scores.min(), 0), -1)
