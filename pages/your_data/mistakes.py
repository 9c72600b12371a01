"""The rows that the model gets wrong, surest mistake first. Each opens its neighbours."""

from typing import Any

import numpy as np

from knn_core.scoring.diagnosis import OutOfFold
from knn_core.support.checks import Ints
from knn_core.support.wording import counted, figures, quoted
from pages.shared.figures import figure, html
from pages.shared.session.loading import Loaded
from pages.shared.session.screen import Reply
from pages.shared.session.settings import Setting
from pages.shared.widgets import text
from pages.your_data import parts, rows
from pages.your_data.state import EVERY_ROW, TAB, choose_row, size_of, soon
from pages.your_data.verdict import Verdict

PER_PAGE = 8

LISTING = Setting("listing-mistakes", False, of_data=True)
CELL = Setting[tuple[int, ...]]("cell", (), lambda cell: tuple(map(int, cell)), of_data=True)
PICKED = Setting("picked-row", -1, of_data=True)
START = Setting[int | None]("first-mistake", None, of_data=True, linked=False)


def cell(classes: int) -> tuple[int, ...] | None:
    """The actual and the predicted class whose rows are listed, if any are."""
    chosen = CELL.get()
    return chosen if len(chosen) == 2 and 0 <= min(chosen) <= max(chosen) < classes else None


def list_cell(actual: int, predicted: int) -> None:
    _list(True)
    CELL.set((actual, predicted))


def list_from(row: int) -> None:
    _list(True)
    PICKED.set(int(row))


def _list(is_open: bool) -> None:
    LISTING.set(is_open)
    for setting in (CELL, PICKED, START):
        setting.set(None)


def show_buttons(loaded: Loaded, verdict: Verdict) -> None:
    def clicked(sent: str) -> Reply | None:
        if sent == "save" and (found := _out_of_fold(verdict)):
            table = found.table(loaded.dataset.rows, loaded.dataset.target)
            figure.download("out-of-fold.csv", table)
            return None
        _list(True)
        wait = "The predictions are being worked out. Download them once their list appears."
        return {"notice": wait} if sent == "save" else None

    why = "Each training row's prediction from the other folds"
    buttons = [
        html.button("List the mistakes", sends="list"),
        html.button("Download the out-of-fold predictions", sends="save", title=why),
    ]
    html.show("out-of-fold", html.tag("div", buttons, kind="knn-row"), on_click=clicked)


def show(loaded: Loaded, verdict: Verdict) -> None:
    def content() -> html.Content:
        if not LISTING.get():
            return None
        found = _out_of_fold(verdict)
        return _listing(loaded, found) if found else parts.waiting("Listing the rows")

    def clicked(sent: Any) -> None:
        match sent:
            case {"row": int(row)}:
                choose_row(row, in_fold=True)
                TAB.set("Neighbours")
            case {"start": int(start)}:
                START.set(max(start, 0))
            case "close":
                _list(False)

    html.show("mistakes", content, on_click=clicked)


def _out_of_fold(verdict: Verdict) -> OutOfFold | None:
    study = verdict.study
    return soon(
        "Listing the rows", EVERY_ROW * size_of(study), OutOfFold.of, study, verdict.fold_models()
    )


def _listing(loaded: Loaded, found: OutOfFold) -> html.Content:
    target, chosen = found.target, cell(len(found.target.labels))
    places = found.mistakes(*chosen or ())
    picked = np.flatnonzero(found.rows[places] == PICKED.get())
    if (start := START.get()) is None or start >= len(places):
        start = int(picked[0]) // PER_PAGE * PER_PAGE if len(picked) else 0
    title = f"{counted(len(places), 'mistake')}, surest first"
    if chosen:
        names = text.told_apart(target.labels, 30)
        actual, predicted = (quoted(names[at]) for at in chosen)
        title = f"{counted(len(places), 'row')} of {actual} predicted as {predicted}, surest first"
    elif not target.is_classes:
        title = f"{counted(len(places), 'row')}, largest error first"
    return [
        html.tag("p", html.bold(title), parts.action("Close", "close")),
        _table(loaded, found, places[start : start + PER_PAGE]) if len(places) else None,
        parts.pager(
            start,
            PER_PAGE,
            len(places),
            "A row's number opens its neighbours. " * bool(len(places)),
        ),
    ]


def _table(loaded: Loaded, found: OutOfFold, places: Ints) -> html.Node:
    target, names = found.target, rows.names_of(loaded)[: rows.MOST_NAMES]
    predicted: list[html.Content] = [figures(value) for value in found.predicted[places]]
    sureness = [figures(error) for error in found.predicted[places] - found.actual[places]]
    if target.is_classes:
        predicted = rows.answers(target, found.predicted[places])
        sureness = [f"{share:.0%}" for share in found.sureness[places]]
    actual = rows.answers(target, found.actual[places])
    lines = []
    for at, cells in enumerate(rows.cells_of(loaded, found.rows[places], names)):
        row = found.rows[places[at]]
        number = html.tag("mark" if row == PICKED.get() else "span", rows.row_link(loaded, row))
        lines.append([number, actual[at], predicted[at], sureness[at], *cells])
    heads = ["Row", "Actual", "Predicted", "Its vote" if target.is_classes else "Error", *names]
    return html.table("The rows", heads, lines)
