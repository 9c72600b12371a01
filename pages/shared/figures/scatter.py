"""The picture of a regression's predictions against the actual values."""

import numpy as np

from knn_core.experiments.inspection import MOST_DRAWN
from knn_core.scoring.cross_validation import Evaluation, Evaluations
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import figures
from pages.shared.figures import marks, palette, plane
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import View

TITLE = "Predicted and actual values"


def view_of(study: Study, *scored: Evaluation | Evaluations) -> View:
    """Axes that include every prediction. An adjusted one can lie outside the actual values."""
    ends = [end for one in scored for end in (one.predicted.min(), one.predicted.max())]
    values = np.append(study.target.values[study.split.train], ends)
    return View.around(np.c_[values, values])


def chart(target: str, view: View) -> Chart:
    return plane.axes([f"{side} {target}" for side in ("Actual", "Predicted")], view.ends)


def diagonal(view: View) -> Mark:
    return marks.path([view.low, view.high], palette.NEUTRAL, 1.5, dash=True)


def sample(rows: int) -> Ints:
    """The indices of the rows that are drawn."""
    return np.random.default_rng(0).permutation(rows)[:MOST_DRAWN]


def dots(places: Floats, view: View) -> Mark:
    return marks.dots(places.round(2 - int(np.log10(view.steps[0]))), [palette.look(0)])


def mean_error(result: Evaluation) -> str:
    return figures(np.abs(result.predicted - result.actual).mean(), 3)


def sample_note(rows: int) -> str:
    said = f"The figure shows a sample of {MOST_DRAWN:,} of the {rows:,} rows."
    return said if rows > MOST_DRAWN else ""
