"""The confusion matrix, with each class's recall and precision. A cell opens its rows."""

import numpy as np
import pandas as pd

from pages.shared.figures import figure, html, marks
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.matrix import Matrix
from pages.your_data import mistakes
from pages.your_data.verdict import Verdict

MOST_SAVED = 1000  # classes


def show(verdict: Verdict) -> None:
    labels, actual = verdict.study.target.labels, verdict.every.in_folds.actual.values
    matrix = Matrix.of(labels, actual)
    shown, size = matrix.shown, len(matrix.shown)

    def numbers() -> pd.DataFrame:
        saved = Matrix.of(labels, actual, MOST_SAVED)
        found, names = saved.confusion(verdict().evaluation), labels[saved.shown]
        heads = [f"predicted {name}" for name in names]
        counts = pd.DataFrame(found.counts[:-1, :-1], columns=heads)
        counts.insert(0, "actual", names)
        return counts.assign(recall=found.recall[:-1], precision=found.precision[:-1])

    def chosen() -> tuple[int, int] | None:
        if (cell := mistakes.cell(len(labels))) is None:
            return None
        row, column = np.minimum(shown.searchsorted(cell), size - 1).tolist()
        return column, row

    def drawn() -> list[Mark]:
        cells = matrix.cells(verdict().evaluation)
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
        alt=lambda: f"The confusion matrix at k = {verdict.k()}, with recall and precision",
        points=[matrix.heads()],
        marks=drawn,
        pointer=point,
        vertical_drag=False,
        handle=lambda: chosen() or (0, 0),
        numbers=numbers,
        height=matrix.height,
    )
    key = (
        "Orange cells are mistakes; click one to list its rows. Recall is how much of a class was "
        "found, and precision is how often that answer was right."
    )
    html.show("errors-key", f"{key} {matrix.note}".strip(), "note")
