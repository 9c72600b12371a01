"""A regression's predictions against the actual values. A click lists a point's row."""

import numpy as np
import pandas as pd

from knn_core.intervals import HIGH, LOW
from knn_core.support.checks import Floats, InputError, Ints
from pages.shared.figures import figure, html, marks, scatter
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import Place, pair
from pages.shared.session.loading import Loaded
from pages.your_data import mistakes
from pages.your_data.scoring import BESIDE_SCORE, Scoring
from pages.your_data.view import pointed_at

HEIGHT = 300


def show(loaded: Loaded, scoring: Scoring) -> None:
    dataset, study = loaded.dataset, scoring.study
    rows, actual = scoring.every.in_folds.rows, scoring.every.in_folds.actual.values
    shown = scatter.sample(len(rows))
    view = scatter.view_of(study, *(one.in_folds for one in (scoring.every, scoring.nested) if one))

    def places() -> Floats:
        return np.c_[actual, scoring().evaluation.predicted]

    def picked() -> Ints:
        return np.flatnonzero(rows == mistakes.PICKED.get())

    def drawn() -> list[Mark]:
        every = places()
        return [scatter.dots(every[shown], view), marks.rings(every[picked()], width=2.5)]

    def handle() -> Place:
        """The chosen point or, if there is none, the point with the largest error."""
        every, at = places(), picked()
        return pair(every[at[0] if len(at) else np.ptp(every, axis=1).argmax()])

    def point(pointer: Pointer) -> None:
        if any(pointer.arrow) and not len(picked()):
            mistakes.list_from(rows[np.ptp(places(), axis=1).argmax()])
        elif (at := pointed_at(pointer, places()[shown], handle())) is not None:
            mistakes.list_from(rows[shown[at]])

    def numbers() -> pd.DataFrame:
        columns = {"actual": actual, "predicted": scoring().evaluation.predicted}
        if not (found := mistakes.out_of_fold(scoring)):
            mistakes.open_list()
            raise InputError(mistakes.NOT_READY)
        if found.intervals is not None:
            columns[LOW], columns[HIGH] = found.intervals.T
        return pd.DataFrame({"row": dataset.rows[rows] + 1} | columns)

    figure.show(
        "predicted-against-actual",
        scatter.chart(dataset.target, view),
        title=scatter.TITLE,
        alt=lambda: f"A scatter plot of predicted and actual values at k = {scoring.k()}",
        points=[scatter.diagonal(view)],
        marks=drawn,
        pointer=point,
        handle=handle,
        vertical_drag=False,
        numbers=numbers,
        height=HEIGHT,
        beside=BESIDE_SCORE,
    )


def show_key(scoring: Scoring) -> None:
    """How to read the figure."""

    def key() -> html.Content:
        result = scoring().evaluation
        said = (
            "Each point is one training row. A perfect prediction lies on the dashed line. The "
            f"mean absolute error is {scatter.mean_error(result)}. Click a point to find its row "
            f"in the list of errors. {scatter.sample_note(len(result.rows))}"
        )
        return html.tag("p", said.strip())

    html.show("errors-key", key)
