"""A dataset made ready for experiments: its features, its target, and the split of its rows."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from knn_core.scoring.preparation import Features
from knn_core.scoring.splits import Split, first_copies, join_groups, split_rows
from knn_core.support.checks import Bools, InputError, Ints
from knn_core.support.target import Target
from knn_core.support.wording import counted

if TYPE_CHECKING:
    from knn_core.datasets import Dataset


@dataclass(frozen=True, eq=False)
class Study:
    """What every experiment starts from. Rows are numbered from 0, in the dataset's order."""

    features: Features
    target: Target
    split: Split
    units: Ints  # rows that share a number are copies or in one group, and are never divided
    copies: int = 0
    notes: tuple[str, ...] = ()  # plain text, which may quote the user's labels

    @classmethod
    def of(cls, dataset: "Dataset", folds: int = 5) -> "Study":
        return cls.from_columns(
            dataset.X, dataset.y, dataset.task, folds, dataset.groups, dataset.is_test
        )

    @classmethod
    def from_columns(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        task: str,
        folds: int = 5,
        groups: Ints | None = None,
        is_test: Bools | None = None,
    ) -> "Study":
        features, target = features_and_target(X, y, task)
        units = first_copies(features)
        copies = int((units != np.arange(len(units))).sum())
        if groups is not None:
            units = join_groups(units, groups)
        split = split_rows(target, units, folds, is_test=is_test)

        notes = list(split.notes)
        if copies:
            notes.append(
                f"Found {counted(copies, 'copy', 'copies')}: rows with the same features as an "
                "earlier row. Copies stay on one side of every split, so no row is scored against "
                "its own copy."
            )
        if 3 * copies > 2 * len(units):
            notes.append(
                f"Only {len(units) - copies:,} combinations of features occur. The score is for "
                "combinations that the model has never seen, and may understate how it does on "
                "familiar ones."
            )
        if missing := features.missing_cells:
            notes.append(
                f"Filled {counted(missing, 'missing cell')} from the training rows of each fold: "
                "the median for a number, the commonest value for a category."
            )
        return cls(features, target, split, units, copies, tuple(notes))

    def training_sample(self, most: int) -> "Study":
        """The training rows alone, in the same folds: all of them, or about `most` at random."""
        rows, split = self.split.train, self.split
        whole = len(rows) <= most
        if not whole:
            rows = np.random.default_rng(0).permutation(rows)
            # Two rows of each fold come first, so that a small fold is not lost.
            anchors = [rows[split.fold_of[rows] == fold][:2] for fold in range(split.n_folds)]
            first = np.concatenate(anchors)
            rows = np.sort(np.concatenate([first, rows[~np.isin(rows, first)]])[:most])
        split = replace(
            split,
            fold_of=split.fold_of[rows],
            scored=np.ones(len(rows), np.bool_),
            classic=split.classic and whole,
        )
        return Study(self.features.take(rows), self.target.take(rows), split, self.units[rows])


def features_and_target(X: ArrayLike, y: ArrayLike, task: str) -> tuple[Features, Target]:
    features, target = Features.of(X), Target.of(y, task)
    if len(features) != len(target):
        raise InputError(f"There are {len(features)} rows of features but {len(target)} targets.")
    return features, target
