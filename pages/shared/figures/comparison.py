"""The picture of KNN beside a baseline and its rivals, and the words that go with it."""

from collections.abc import Mapping

import numpy as np

from knn_core.scoring.cross_validation import Evaluation, Evaluations
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.rivals import FOREST, LINEAR, Rivals
from knn_core.support.checks import Floats
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark

NAMES = ("baseline", "KNN", LINEAR, FOREST)
COLOURS = (palette.NEUTRAL, *map(palette.colour, range(len(NAMES) - 1)))
HEIGHT = 260
TITLE = "Each bar is the mean of its dots, the folds"
WHAT_COUNTS = (
    "A difference counts only if its mean over the folds is large compared with how much it varies "
    "between them (a corrected t-test). So a lead in every fold may not be enough, and two models "
    "that cannot be told apart need not be equal."
)
KEY = (
    "The baseline ignores the features. The linear model (logistic or ridge regression) adds "
    "them up, each times a weight. The full random forest averages 100 decision trees. "
    f"{WHAT_COUNTS}"
)


def fold_scores(knn: Evaluation, rivals: Rivals | None) -> dict[str, Floats]:
    """Each model's, as far as they have got."""
    found = {"baseline": np.array([knn.baseline]), "KNN": knn.scores}
    return found | dict(rivals.scores if rivals else {})


def alt(own: Evaluations) -> str:
    measure = MEASURES[own.measure]
    return f"The {measure.name} of a baseline, KNN, a linear model and a random forest"


def chart(own: Evaluations, rivals: Rivals | None) -> Chart:
    """`own` holds every k, so that the axis stands still as k changes."""
    title = MEASURES[own.measure].title
    across = charts.axis(title, range=[_lowest(own) - 0.01, 1.02], tickvals=np.arange(-4, 5) / 4)
    titles = [name[0].upper() + name[1:] for name in NAMES]
    if rivals and rivals.provisional:
        titles[NAMES.index(FOREST)] = "Small forest"
    down = charts.named_axis("", titles, range=[len(NAMES) - 0.5, -0.5])
    return charts.chart([], across, down, margin={"l": 100, "r": 64, "t": 4, "b": 48})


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
