"""The visitor's split of the current data, and which test scores they have asked to see."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.workspace import workspace
from pages.shared.widgets import text

FOLDS = "folds"  # the key of the setting in the session's state
USUAL_FOLDS = 5


@dataclass
class _Visit:
    """What has been done with one dataset."""

    key: str
    tested: set[Model] = field(default_factory=set)


def current_study() -> Study:
    """The current data with its test rows and folds: the same object on every page."""
    _visit()
    with st.spinner("Splitting the rows…"):
        folds = st.session_state.get(FOLDS, USUAL_FOLDS)
        return jobs.cached(_split, current_dataset(), folds, keep=3)


def reveal_test() -> None:
    """Ask for the test score of the current settings. Fit to be a button's callback."""
    _visit().tested.add(workspace().model)


def test_revealed() -> bool:
    """Whether the visitor has asked for the test score of this very data and these settings."""
    return workspace().model in _visit().tested


def peeking_note() -> str | None:
    """A caution, once the test rows have been scored with more than one setting."""
    if (looks := len(_visit().tested)) < 2:
        return None
    return (
        f"You have now scored the test rows with {looks} different settings. Keeping the best of "
        "them would be choosing by test score, which flatters."
    )


def describe_split(study: Study) -> str:
    """A short sentence on how the rows are divided."""
    split = study.split
    held = f"; {len(split.test):,} more are held out for testing" if len(split.test) else ""
    return f"{counted(len(split.train), 'training row')} in {split.n_folds} folds{held}."


def show_notes(notes: Iterable[str]) -> None:
    """Plain notes from `knn_core`, as small print."""
    if lines := [text.markdown(note) for note in dict.fromkeys(notes)]:
        st.caption("  \n".join(lines))


def _split(dataset: Dataset, folds: int) -> Study:
    return Study.of(dataset, folds)


def _visit() -> _Visit:
    key = current_dataset().key
    if "visit" not in st.session_state or st.session_state.visit.key != key:
        jobs.forget()
        st.session_state.visit = _Visit(key)
    return st.session_state.visit
