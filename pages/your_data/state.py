"""What several tabs of this page share: the open tab, the chosen row, and what is quick."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from pages.shared.session import data, jobs
from pages.shared.session.settings import Setting

R = TypeVar("R")

THRESHOLDS, RIVALS = "ROC and threshold", "Is KNN the right tool?"
TABS = "Score", THRESHOLDS, "Neighbours", "Columns", RIVALS, "Table", "Predict"
SIMILAR = "Similar rows"
TABS_WITH_NO_TARGET = SIMILAR, "Columns", "Table"
TAB = Setting("data-tab", TABS[0])
ROW = Setting("row", -1, of_data=True)  # its place in the table, which no change of target moves
TYPING = Setting("new-row", False, of_data=True)
TYPED = Setting[dict[str, Any]]("typed-cells", {}, dict, of_data=True)
IN_FOLD = Setting("in-fold", False, of_data=True)  # the row is explained as it was scored
QUICK_CELLS = 500_000  # cells that can be searched while a hand waits
EVERY_ROW = 25  # times the work of one search, for a query from every row


def choose_row(row: int, in_fold: bool = False) -> None:
    """By its place in the dataset."""
    IN_FOLD.set(in_fold)
    ROW.set(int(data.current().prepared.rows[row]))
    TYPING.set(False)


def choose_table_row(place: int) -> None:
    """By its place in the table. One with no target becomes the new row, with its own cells."""
    is_new = place not in data.current().prepared.rows
    IN_FOLD.set(False)
    ROW.set(place)
    TYPING.set(is_new)
    if is_new:
        TYPED.set(None)


def size_of(study: Study) -> int:
    """Its cells, once its categories are encoded."""
    return len(study.target) * encoded_width(study.features)


def soon(label: str, cells: int, function: Callable[..., R], *args: Hashable) -> R | None:
    """For a live function: the result at once if the work is small, and otherwise when it is in."""
    if cells <= QUICK_CELLS:
        return jobs.cached(function, *args, keep=3)
    return jobs.start(label, function, *args, keep=2, lazily=True).final
