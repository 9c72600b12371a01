"""What several tabs of this page share: the open tab, the chosen row, and changes of plan."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from knn_core.datasets import Plan
from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from pages.shared.session import data, jobs
from pages.shared.session.settings import Setting

R = TypeVar("R")

THRESHOLDS, RIVALS = "ROC and threshold", "Is KNN the right tool?"
TABS = "Score", THRESHOLDS, "Neighbours", "Columns", RIVALS, "Table", "Predict"
TAB = Setting("data-tab", TABS[0])
ROW = Setting("row", -1, of_data=True)  # its place in the dataset
TYPING = Setting("new-row", False, of_data=True)
IN_FOLD = Setting("in-fold", False, of_data=True)  # the row is explained as it was scored
EARLIER = Setting[tuple[Plan, ...]]("earlier-plans", (), of_data=True, linked=False)
MOST_UNDONE = 20
QUICK_CELLS = 500_000  # cells that can be searched while a hand waits
EVERY_ROW = 25  # times the work of one search, for a query from every row


def choose_row(row: int, in_fold: bool = False) -> None:
    IN_FOLD.set(in_fold)
    ROW.set(int(row))
    TYPING.set(False)


def change_plan(change: Callable[[Plan], Plan]) -> None:
    """Raises InputError, and changes nothing, if the new plan cannot work."""
    before = data.current().plan
    data.use_plan(change(before))
    EARLIER.set((*EARLIER.get(), before)[-MOST_UNDONE:])


def undo_change() -> None:
    if earlier := EARLIER.get():
        data.use_plan(earlier[-1])
        EARLIER.set(earlier[:-1])


def size_of(study: Study) -> int:
    """Its cells, once its categories are encoded."""
    return len(study.target) * encoded_width(study.features)


def soon(label: str, cells: int, function: Callable[..., R], *args: Hashable) -> R | None:
    """For a live function: the result at once if the work is small, and otherwise when it is in."""
    if cells <= QUICK_CELLS:
        return jobs.cached(function, *args, keep=3)
    return jobs.start(label, function, *args, keep=2, lazily=True).final
