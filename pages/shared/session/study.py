"""The visitor's split of the current data, and which test scores they have asked to see."""

import hashlib
import json
from dataclasses import replace

import pandas as pd

from knn_core.datasets import Dataset
from knn_core.scoring.study import Study
from pages.shared.session import data, jobs
from pages.shared.session.analysis import USUAL_FOLDS
from pages.shared.session.scene import TEST_EVALUATIONS
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import analysed, current_model, set_analysis, workspace

MOST_EVALUATIONS = 100


class _Folds(Setting[int]):
    def get(self) -> int:
        return analysed(lambda analysis: analysis.folds)

    def set(self, value: int | None) -> None:
        set_analysis(folds=value or self.default)


FOLDS = _Folds("folds", USUAL_FOLDS)  # stored in the analysis


def current_study() -> Study:
    """The current data with its test rows and folds: the same object on every page."""
    return jobs.result("Splitting the rows", Study.of, data.current_dataset(), FOLDS.get(), keep=3)


def fingerprint(dataset: Dataset, study: Study) -> str:
    """A digest of the rows, columns and folds. It does not depend on how the file was read."""
    return _digest(_of_dataset(dataset), study.split.fold_of.tobytes())


def reveal_test(dataset: Dataset) -> None:
    """Ask for the test score of the current columns and settings."""
    space = workspace()
    space.own.begin_gesture(space.screen.page)  # so that an earlier change of k stays a step
    if not test_revealed(dataset):
        evaluations = {
            (space.state.table, TEST_EVALUATIONS): [*_evaluations(), _evaluation(dataset)][
                -MOST_EVALUATIONS:
            ]
        }
        space.own.now = replace(space.own.now, settings=space.own.now.settings | evaluations)


def test_revealed(dataset: Dataset) -> bool:
    """Whether the visitor has asked for the test score of exactly these columns and settings."""
    return bool(evaluations := _evaluations()) and _evaluation(dataset) in evaluations


def is_tested(dataset: Dataset, study: Study) -> bool:
    """Whether there is a test score to show: there are test rows, and it was asked for."""
    return test_revealed(dataset) and bool(len(study.split.test))


def repeated_test_warning(dataset: Dataset) -> str:
    """A warning, once this table's test rows have been scored with other settings."""
    if (count := len(_evaluations())) == 1 and not test_revealed(dataset):
        return (
            "You have already scored the test rows once. If you use them to choose between "
            "settings, the test score is no longer an unbiased estimate for new data."
        )
    if count < 2:
        return ""
    return (
        f"You have now scored the test rows with {count} different settings. If you keep the "
        "best one, its test score overestimates the score on new data."
    )


def count_test_evaluations() -> int:
    """With how many different settings this table's test rows have been scored."""
    return len(_evaluations())


def _evaluations() -> list[str]:
    """A digest of each model and dataset with which this table's test rows were scored.

    The list is the visitor's own, even in someone else's scene. Undo removes nothing from it.
    """
    space = workspace()
    evaluations = watch(lambda: space.own.now.settings.get((space.state.table, TEST_EVALUATIONS)))
    return evaluations if isinstance(evaluations, list) else []


def _evaluation(dataset: Dataset) -> str:
    return _digest(
        _of_dataset(dataset), json.dumps(current_model().record(), sort_keys=True).encode()
    )


def _of_dataset(dataset: Dataset) -> bytes:
    return jobs.cached(_hashed, dataset, keep=2)


def _hashed(dataset: Dataset) -> bytes:
    splitting = dataset.groups, dataset.times, dataset.is_test
    columns = [dataset.X, dataset.y, *(pd.Series(one) for one in splitting if one is not None)]
    cells = (pd.util.hash_pandas_object(one, index=False).to_numpy().tobytes() for one in columns)
    meanings = [
        (name, str(kind), list(kind.categories) if getattr(kind, "ordered", False) else None)
        for name, kind in dataset.X.dtypes.items()
    ]
    return _digest(*cells, json.dumps([meanings, dataset.task]).encode()).encode()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]
