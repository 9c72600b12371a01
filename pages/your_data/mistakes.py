"""The rows that the model predicts wrongly, the worst first. Each links to its neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset
from knn_core.datasets.row_ids import names_of_rows
from knn_core.intervals import HIGH, LOW, NAME, out_of_fold_intervals
from knn_core.model import Model
from knn_core.prediction import unused
from knn_core.scoring.diagnosis import OutOfFold
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import Progress
from knn_core.support.wording import counted, figures, quoted
from pages.shared.figures import html
from pages.shared.server import downloads
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.widgets import text
from pages.your_data import parts, rows
from pages.your_data.scoring import Scoring
from pages.your_data.state import EVERY_ROW, TAB, choose_row, size_of, soon

PER_PAGE = 8
NOT_READY = "The predictions are being computed. Download them when their list appears."

LISTING = Setting("listing-mistakes", False, of_data=True)
CELL = Setting[tuple[int, ...]]("cell", (), lambda cell: tuple(map(int, cell)), of_data=True)
PICKED = Setting("picked-row", -1, of_data=True)
START = Setting[int | None]("first-mistake", None, of_data=True, linked=False)


@dataclass(frozen=True, eq=False)
class OutOfFoldWithIntervals(OutOfFold):
    """Out-of-fold predictions, with intervals if the task is a regression with enough rows."""

    intervals: Floats | None

    def download(self, dataset: Dataset) -> pd.DataFrame:
        table = self.table(dataset.rows, dataset.target)
        if self.intervals is not None:
            table[[LOW, HIGH]] = self.intervals
        if dataset.ids is not None:
            name = str(dataset.ids.name)
            table = table.rename(columns={name: unused(name, table.columns)})
            table.insert(1, name, names_of_rows(dataset.ids, dataset.rows[self.rows]))
        return table


def _scored(study: Study, models: tuple[Model, ...], progress: Progress) -> OutOfFoldWithIntervals:
    if study.target.is_classes:
        return OutOfFoldWithIntervals(**vars(OutOfFold.of(study, models, progress)), intervals=None)
    parts = (part for _, part in progress.over(range(2)))
    found = OutOfFold.of(study, models, next(parts))
    ends = out_of_fold_intervals(study, models, next(parts))
    return OutOfFoldWithIntervals(**vars(found), intervals=None if np.isnan(ends).all() else ends)


def cell(classes: int) -> tuple[int, ...] | None:
    """The actual and the predicted class whose rows are listed, if any are."""
    chosen = CELL.get()
    return chosen if len(chosen) == 2 and 0 <= min(chosen) <= max(chosen) < classes else None


def list_cell(actual: int, predicted: int) -> None:
    open_list()
    CELL.set((actual, predicted))


def list_from(row: int) -> None:
    open_list()
    PICKED.set(int(row))


def open_list(is_open: bool = True) -> None:
    LISTING.set(is_open)
    for setting in (CELL, PICKED, START):
        setting.set(None)


def show_button(scoring: Scoring) -> None:
    label = "List the errors" if scoring.study.target.is_classes else "List the largest errors"
    html.show("out-of-fold", html.button(label, sends="list"), on_click=lambda _: open_list())


def show(loaded: Loaded, scoring: Scoring) -> None:
    def content() -> html.Content:
        if not LISTING.get():
            return None
        found = out_of_fold(scoring)
        return _listing(loaded, found) if found else parts.waiting("Listing the rows")

    def clicked(sent: Any) -> None:
        match sent:
            case {"row": int(row)}:
                choose_row(row, in_fold=True)
                TAB.set("Neighbours")
            case {"start": int(start)}:
                START.set(max(start, 0))
            case "save" if found := out_of_fold(scoring):
                downloads.save_csv("out-of-fold.csv", found.download(loaded.dataset))
            case "close":
                open_list(False)

    html.show("mistakes", content, on_click=clicked)


def out_of_fold(scoring: Scoring) -> OutOfFoldWithIntervals | None:
    study = scoring.study
    return soon(
        "Listing the rows", EVERY_ROW * size_of(study), _scored, study, scoring.fold_models()
    )


def _listing(loaded: Loaded, found: OutOfFoldWithIntervals) -> html.Content:
    target, chosen = found.target, cell(len(found.target.labels))
    places = found.mistakes(*chosen or ())
    picked = np.flatnonzero(found.rows[places] == PICKED.get())
    if (start := START.get()) is None or start >= len(places):
        start = int(picked[0]) // PER_PAGE * PER_PAGE if len(picked) else 0
    title = f"{counted(len(places), 'error')}, most confident first"
    if chosen:
        names = text.told_apart(target.labels, 30)
        actual, predicted = (quoted(names[at]) for at in chosen)
        title = f"{counted(len(places), 'row')} of class {actual} predicted as {predicted}"
    elif not target.is_classes:
        title = f"{counted(len(places), 'row')}, largest error first"
    return [
        html.tag("p", html.bold(title), parts.action("Close", "close")),
        _table(loaded, found, places[start : start + PER_PAGE]) if len(places) else None,
        parts.pager(
            start,
            PER_PAGE,
            len(places),
            "Click a row's number to see its neighbours. " if len(places) else "",
        ),
        html.tag("p", parts.text_button("Download all the out-of-fold predictions (CSV)", "save")),
    ]


def _table(loaded: Loaded, found: OutOfFoldWithIntervals, places: Ints) -> html.Node:
    target, names = found.target, rows.names_of(loaded)[: rows.MOST_NAMES]
    predicted: list[html.Content] = [figures(value) for value in found.predicted[places]]
    measured = [figures(error) for error in found.predicted[places] - found.actual[places]]
    if target.is_classes:
        predicted = rows.answers(target, found.predicted[places])
        measured = [f"{share:.0%}" for share in found.confidence[places]]
    actual = rows.answers(target, found.actual[places])
    lines = []
    for at, cells in enumerate(rows.cells_of(loaded, found.rows[places], names)):
        row = found.rows[places[at]]
        number = html.tag("mark" if row == PICKED.get() else "span", rows.row_link(loaded, row))
        interval = [] if found.intervals is None else [rows.span(*found.intervals[places[at]])]
        lines.append([number, actual[at], predicted[at], measured[at], *interval, *cells])
    heads = ["Row", "Actual", "Predicted", "Share of the vote" if target.is_classes else "Error"]
    if found.intervals is not None:
        heads.append(NAME)
    return html.table("The listed rows", [*heads, *names], lines)
