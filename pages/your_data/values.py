"""A regression's predictions against the actual values. A point opens its row."""

import numpy as np
import pandas as pd

from knn_core.experiments.inspection import MOST_DRAWN
from knn_core.intervals import HIGH, LOW
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.wording import figures
from pages.shared.figures import figure, html, marks, palette, plane
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import Place, View, pair
from pages.shared.session.loading import Loaded
from pages.your_data import mistakes
from pages.your_data.verdict import Verdict
from pages.your_data.view import pointed_at

HEIGHT = 300


def show(loaded: Loaded, verdict: Verdict) -> None:
    dataset, study = loaded.dataset, verdict.study
    rows, actual = verdict.every.in_folds.rows, verdict.every.in_folds.actual.values
    shown = np.random.default_rng(0).permutation(len(rows))[:MOST_DRAWN]
    known = study.target.values[study.split.train]
    if verdict.rules.adjusted or verdict.honest:  # only a plain average must lie among those
        every = [one.in_folds.predicted for one in (verdict.every, verdict.honest) if one]
        known = np.r_[known, [end for one in every for end in (one.min(), one.max())]]
    view = View.around(np.c_[known, known])

    def places() -> Floats:
        return np.c_[actual, verdict().evaluation.predicted]

    def picked() -> Ints:
        return np.flatnonzero(rows == mistakes.PICKED.get())

    def drawn() -> list[Mark]:
        every = places().round(2 - int(np.log10(view.steps[0])))
        dots = marks.dots(every[shown], [palette.look(0)])
        return [dots, marks.rings(every[picked()], width=2.5)]

    def handle() -> Place:
        """The picked point, or else the worst."""
        every, at = places(), picked()
        return pair(every[at[0] if len(at) else np.ptp(every, axis=1).argmax()])

    def point(pointer: Pointer) -> None:
        if any(pointer.arrow) and not len(picked()):
            mistakes.list_from(rows[np.ptp(places(), axis=1).argmax()])
        elif (at := pointed_at(pointer, places()[shown], handle())) is not None:
            mistakes.list_from(rows[shown[at]])

    def numbers() -> pd.DataFrame:
        columns = {"actual": actual, "predicted": verdict().evaluation.predicted}
        if not (found := mistakes.out_of_fold(verdict)):
            mistakes.open_list()
            raise InputError(mistakes.NOT_READY)
        if found.intervals is not None:
            columns[LOW], columns[HIGH] = found.intervals.T
        return pd.DataFrame({"row": dataset.rows[rows] + 1} | columns)

    def key() -> str:
        error = figures(np.ptp(places(), axis=1).mean(), 3)
        some = f" The picture shows a sample of {len(shown):,} of the {len(rows):,} rows."
        return (
            f"A perfect prediction lies on the dashed line; the mean absolute error is {error}. "
            "Click a far point to list it among the worst." + some * (len(shown) < len(rows))
        )

    names = [f"{side} {dataset.target}" for side in ("Actual", "Predicted")]
    figure.show(
        "predicted-against-actual",
        plane.axes(names, np.column_stack([view.low, view.high])),
        title="Predicted against actual",
        alt=lambda: f"Predicted against actual values at k = {verdict.k()}",
        points=[marks.path([view.low, view.high], palette.NEUTRAL, 1.5, dash=True)],
        marks=drawn,
        pointer=point,
        handle=handle,
        vertical_drag=False,
        numbers=numbers,
        height=HEIGHT,
    )
    html.show("errors-key", key, "note")
