"""A dataset made ready for experiments: its features, its target, and the split of its rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from knn_core.scoring.copies import copy_units
from knn_core.scoring.dependence import suspect_blocks
from knn_core.scoring.features import MISSING, Features
from knn_core.scoring.preparation import check_encoding
from knn_core.scoring.splits import TEST, Split, join_groups, moments, split_rows
from knn_core.support.checks import Bools, Floats, InputError, Ints
from knn_core.support.target import Target
from knn_core.support.wording import counted

Scheme = Literal["shuffled", "time", "group", "given"]


class Labelled(Protocol):
    """Features with a target, and what a split must respect. A `Dataset` is one."""

    @property
    def X(self) -> ArrayLike: ...
    @property
    def y(self) -> ArrayLike: ...
    @property
    def target(self) -> str: ...
    @property
    def task(self) -> str: ...
    @property
    def groups(self) -> Ints | None: ...
    @property
    def is_test(self) -> Bools | None: ...
    @property
    def times(self) -> Floats | None: ...
    @property
    def text(self) -> Collection[Any]: ...
    @property
    def multiple(self) -> Collection[Any]: ...


@dataclass(frozen=True, eq=False)
class Study:
    """What every experiment starts from. Rows are numbered from 0, in the dataset's order."""

    features: Features
    target: Target
    split: Split
    units: Ints  # rows that share a number are copies or in one group: only time divides them
    copies: int = 0
    notes: tuple[str, ...] = ()  # plain text, which may quote the user's labels
    target_name: str = "the target"
    times: Floats | None = None
    grouped: bool = False
    given: bool = False  # whether the data says which rows are for testing

    @classmethod
    def of(cls, dataset: Labelled, folds: int = 5) -> "Study":
        """Raises `InputError` for a dataset that cannot be scored."""
        study = cls.from_columns(
            dataset.X,
            dataset.y,
            dataset.task,
            folds,
            groups=dataset.groups,
            is_test=dataset.is_test,
            times=dataset.times,
            text=dataset.text,
            multiple=dataset.multiple,
        )
        return replace(study, target_name=dataset.target)

    @classmethod
    def from_columns(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        task: str,
        folds: int = 5,
        groups: Ints | None = None,
        is_test: Bools | None = None,
        times: Floats | None = None,
        text: Collection[Any] = (),
        multiple: Collection[Any] = (),
    ) -> "Study":
        features, target = features_and_target(X, y, task, text, multiple)
        units = copy_units(features, target)
        copies = int((units != np.arange(len(units))).sum())
        if groups is not None:
            units = join_groups(units, groups)
        split = split_rows(target, units, folds, is_test=is_test, times=times)
        check_encoding(features, split.train, (split.fold(n).train for n in range(split.n_folds)))

        notes = list(split.notes)
        if copies:
            kept = "Copies stay together in every split, so no row is predicted from its own copy."
            if times is not None:
                kept = "The split uses only time, so a row may be predicted from an earlier copy."
            notes.append(
                f"The table has {counted(copies, 'copy', 'copies')}. A copy repeats an earlier "
                f"row too exactly to be chance. {kept}"
            )
        if groups is not None and times is not None:
            notes.append("The split uses only time, so it may divide the rows of a group.")
        if missing := features.missing_cells:
            note = f"The features have {counted(missing, 'missing value')}."
            if np.isnan(features.numbers).any():
                note += " A missing number is replaced by the median."
            if (features.codes == MISSING).any():
                note += " A missing category is replaced by the most common value."
            notes.append(f"{note} Each fold uses only its training rows for this.")
        study = cls(features, target, split, units, copies, tuple(notes))
        return replace(study, times=times, grouped=groups is not None, given=is_test is not None)

    @property
    def scheme(self) -> Scheme:
        """What chose the test rows. Under a given split, folds still follow a time or a group."""
        if self.given:
            return "given"
        return "time" if self.split.forward else "group" if self.grouped else "shuffled"

    @cached_property
    def blocks(self) -> Split | None:
        """Folds of consecutive rows, if they score clearly lower and no column explains it."""
        if self.grouped or self.split.forward:
            return None
        return suspect_blocks(self.features, self.target, self.split, self.units)

    def voters_for(self, row: int) -> Ints:
        """The training rows that may vote on a row: all but its copies and its group.

        In a split by time, they are the earlier rows. The earliest rows use each other.
        """
        rows = self.split.train
        others = rows[self.units[rows] != self.units[row]]
        if self.times is None:
            return others
        when = moments(self.times)
        earlier = rows[when[rows] < when[row]]
        return earlier if len(earlier) else others[when[others] == when[row]]

    def resplit(self, seed: int) -> Split:
        """Another split of the same kind. In time, that means stopping at an earlier moment."""
        if self.times is None:
            return split_rows(self.target, self.units, self.split.n_folds, seed)
        end = np.nanquantile(self.times, np.random.default_rng(seed).uniform(0.6, 1))
        rows = np.flatnonzero(~(self.times > end))
        part = split_rows(
            self.target.take(rows), self.units[rows], self.split.n_folds, times=self.times[rows]
        )
        fold_of, scored = np.full(len(self.times), TEST), np.zeros(len(self.times), np.bool_)
        fold_of[rows], scored[rows] = part.fold_of, part.scored
        return replace(part, fold_of=fold_of, scored=scored)

    def training_sample(self, most: int) -> "Study":
        """The training rows alone, in the same folds: all of them, or about `most` at random."""
        rows, split = self.split.train, self.split
        whole = len(rows) <= most
        if not whole:
            rows = np.random.default_rng(0).permutation(rows)
            # Two rows of each fold come first, so that a small fold is not lost.
            numbers = np.unique(split.fold_of[rows])
            anchors = [rows[split.fold_of[rows] == number][:2] for number in numbers]
            first = np.concatenate(anchors)
            rows = np.sort(np.concatenate([first, rows[~np.isin(rows, first)]])[:most])
        split = replace(
            split,
            fold_of=split.fold_of[rows],
            scored=np.ones(len(rows), np.bool_),
            classic=split.classic and whole,
        )
        return replace(
            self,
            features=self.features.take(rows),
            target=self.target.take(rows),
            split=split,
            units=self.units[rows],
            copies=0,
            notes=(),
            times=None if self.times is None else self.times[rows],
        )


def features_and_target(
    X: ArrayLike,
    y: ArrayLike,
    task: str,
    text: Collection[Any] = (),
    multiple: Collection[Any] = (),
) -> tuple[Features, Target]:
    features, target = Features.of(X, text, multiple), Target.of(y, task)
    if len(features) != len(target):
        raise InputError(f"There are {len(features)} rows of features but {len(target)} targets.")
    return features, target
