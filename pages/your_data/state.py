"""What several tabs of this page share: the open tab, the chosen row, and limits on live work."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from pages.shared.session import data, jobs
from pages.shared.session.settings import Setting

R = TypeVar("R")

# A tab is known by the key that links store, which never changes. Most keys are also the label.
THRESHOLDS, OTHER_MODELS, SIMILAR = "ROC and threshold", "Is KNN the right tool?", "Similar rows"
_RELABELLED = {OTHER_MODELS: "Other models"}
TABS = {
    key: _RELABELLED.get(key, key)
    for key in ("Score", THRESHOLDS, "Neighbours", "Columns", OTHER_MODELS, "Table", "Predict")
}
TABS_WITH_NO_TARGET = {key: key for key in (SIMILAR, "Columns", "Table")}
TAB = Setting("data-tab", "Score")
ROW = Setting("row", -1, of_data=True)  # an index in the table, so it is the same for any target
TYPING = Setting("new-row", False, of_data=True)
TYPED = Setting[dict[str, Any]]("typed-cells", {}, dict, of_data=True)
IN_FOLD = Setting("in-fold", False, of_data=True)  # the row is explained as it was scored
QUICK_CELLS = 500_000  # cells that can be searched between two frames of a drag
EVERY_ROW = 25  # searching for every row costs about this many times as much as for one


def choose_row(row: int, in_fold: bool = False) -> None:
    """Choose a row by its index in the dataset."""
    IN_FOLD.set(in_fold)
    ROW.set(int(data.current().prepared.rows[row]))
    TYPING.set(False)


def choose_table_row(place: int) -> None:
    """Choose a row by its index in the table. A row with no target is treated as a new row."""
    is_new = place not in data.current().prepared.rows
    IN_FOLD.set(False)
    ROW.set(place)
    TYPING.set(is_new)
    if is_new:
        TYPED.set(None)


def size_of(study: Study) -> int:
    """The number of cells in the study, after its categories are encoded."""
    return len(study.target) * encoded_width(study.features)


def soon(label: str, cells: int, function: Callable[..., R], *args: Hashable) -> R | None:
    """For a live function: small work is done now. Large work is a job, and None until it ends."""
    if cells <= QUICK_CELLS:
        return jobs.cached(function, *args, keep=3)
    return jobs.start(label, function, *args, keep=2, lazily=True).final
