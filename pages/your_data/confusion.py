"""The confusion matrix, with each class's recall and precision. A click lists a cell's rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pages.shared.figures import figure, html, live, marks
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.matrix import Matrix
from pages.your_data import mistakes
from pages.your_data.scoring import BESIDE_SCORE, Scoring

MOST_SAVED = 1000  # classes


def show(scoring: Scoring, beside: Sequence[str] = BESIDE_SCORE) -> None:
    labels, actual = scoring.study.target.labels, scoring.every.in_folds.actual.values
    matrix = Matrix.of(labels, actual)
    shown, size = matrix.shown, len(matrix.shown)

    def numbers() -> pd.DataFrame:
        return Matrix.of(labels, actual, MOST_SAVED).numbers(scoring().evaluation)

    spoken: html.Content = None

    def table() -> html.Content:
        # A screen reader cannot follow a drag, so the table changes only when the drag ends.
        nonlocal spoken
        if spoken is None or not live.hurried():
            spoken = matrix.hidden_table(scoring().evaluation)
        return spoken

    def chosen() -> tuple[int, int] | None:
        if (cell := mistakes.cell(len(labels))) is None:
            return None
        row, column = np.minimum(shown.searchsorted(cell), size - 1).tolist()
        return column, row

    def drawn() -> list[Mark]:
        cells = matrix.cells(scoring().evaluation)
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

    figure.show(
        "confusion-matrix",
        matrix.chart(),
        title="Confusion matrix",
        alt=lambda: f"The confusion matrix at k = {scoring.k()}, with recall and precision",
        points=[matrix.heads()],
        marks=drawn,
        pointer=point,
        vertical_drag=False,
        handle=lambda: chosen() or (0, 0),
        numbers=numbers,
        height=matrix.height,
        beside=beside,
    )
    html.show("confusion-table", table)


def show_key(scoring: Scoring) -> None:
    """How to read the matrix."""
    actual = scoring.every.in_folds.actual.values
    matrix = Matrix.of(scoring.study.target.labels, actual)
    key = (
        f"Cross-validation hides each of {len(actual):,} training rows once, and predicts it. The "
        "confusion matrix counts these predictions. Blue is correct, and orange is wrong. Click "
        "a cell to list them. Each class also has two scores. Recall: how many of its rows did "
        "KNN find? Precision: when KNN predicted this class, how often was it correct? "
        f"{matrix.note}"
    )
    html.show("errors-key", html.tag("p", key.strip()))
