"""Makes a dataset from an analysis's source and choices. Nothing here depends on a visitor."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset, Plan, Unlabelled
from knn_core.datasets.builtin import builtin_plan, readable_builtin
from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import label_text
from knn_core.datasets.targets import NoAnswers
from knn_core.support.checks import InputError
from knn_core.table import Reading, read_file
from knn_core.table.columns import ONLY_ONE
from pages.shared import glossary
from pages.shared.session import worker
from pages.shared.session.analysis import File
from pages.shared.session.drawing import Drawing

Source = str | File | Drawing  # the text is a built-in dataset's name


class NeedsTarget(InputError):
    """Something asked for the dataset of a table that has no target."""


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table and the dataset made of it; for a file, how it was read too."""

    source: Source
    choices: Choices
    guessed: Plan  # before any choice
    plan: Plan
    prepared: Dataset | Unlabelled
    reading: Reading | None = None
    objection: str = ""  # why no target should be guessed for it

    @property
    def dataset(self) -> Dataset:
        """The dataset, for code that needs a target. Other code can use `prepared`."""
        if isinstance(self.prepared, Unlabelled):
            raise NeedsTarget(
                f"This step needs a target (a column to predict), but {self.name} has no target."
            )
        return self.prepared

    @property
    def name(self) -> str:
        return self.prepared.name

    @cached_property
    def own_terms(self) -> frozenset[glossary.Term]:
        """The glossary's terms that are also in its name or its classes, such as "leaf"."""
        names = [self.name]
        if isinstance(self.prepared, Dataset) and self.prepared.task == "classification":
            names += map(str, self.prepared.y.unique()[:1000])
        return frozenset(term for _, term in glossary.pieces(" ".join(names), set()) if term)

    @property
    def is_refused(self) -> bool:
        """Whether there is an objection that the visitor has not settled by her own choice."""
        chosen = self.choices.no_target or self.choices.target in self.plan.columns
        return bool(self.objection) and not chosen

    @property
    def table(self) -> pd.DataFrame:
        return self.plan.table

    @property
    def file(self) -> File | None:
        return self.source if isinstance(self.source, File) else None

    def with_choices(self, choices: Choices) -> "Loaded":
        """Raises InputError if they cannot work."""
        if choices == self.choices:
            return self
        other = _loaded(self.source, choices, self.guessed, self.name, self.reading)
        return replace(other, objection=self.objection)


def load(source: Source, choices: Choices) -> Loaded:
    if isinstance(source, str):
        return load_builtin(source).with_choices(choices)
    if isinstance(source, Drawing):
        if not len(source):
            raise InputError("There are no drawn points. Add some in the playground.")
        *features, target = source.table.columns
        task = "classification" if source.labels else "regression"
        plan = Plan.of(_table_of(source), target, task, dict.fromkeys(features, "numeric"))
        return _loaded(source, choices, plan, "the drawn points")
    reading = worker.call(partial(read_file, one_column=True), source.data, source.format)
    if len(reading.table) == 1:
        raise InputError("It has only one row. KNN needs at least two rows.")
    return _load_file(source, choices, reading)


def _table_of(drawing: Drawing) -> pd.DataFrame:
    """Classes named by numbers are numbers, as in a file. Their order settles tied votes."""
    table, target = drawing.table, drawing.names[-1]
    numbers = pd.to_numeric(pd.Series(drawing.labels, dtype=object), errors="coerce")
    are_numbers = drawing.labels and np.isfinite(numbers).all()
    if are_numbers and tuple(map(label_text, numbers)) == drawing.labels:
        table = table.copy()
        table[target] = numbers.to_numpy()[drawing.numbers]
    return table


def _load_file(file: File, choices: Choices, reading: Reading) -> Loaded:
    """If the guessed target cannot work, the table is loaded in another way, with an objection.

    The visitor can then choose another target, or none.
    """
    table, decimal = reading.table, reading.format.decimal or "."
    other_ways: list[dict[str, Any]] = [{"no_target": True}]
    try:
        if np.count_nonzero(table.count()) < 2:
            raise InputError(ONLY_ONE)
        return _loaded(file, choices, Plan.of(table, decimal=decimal), file.name, reading)
    except NoAnswers as fault:  # with some target, it can still be drawn
        objection, has_one_class = str(fault), table[fault.column].notna().any()
        ignored = {"roles": {fault.column: "ignored"}}
        other_ways.insert(0, {"target": fault.column} if has_one_class else ignored)
    except InputError as error:
        objection = str(error)
    for given in other_ways:
        with suppress(InputError):
            plan = Plan.of(table, decimal=decimal, **given)
            return replace(_loaded(file, choices, plan, file.name, reading), objection=objection)
    raise InputError(objection)


@cache
def load_builtin(name: str) -> Loaded:
    """A built-in dataset, which everyone shares."""
    return Loaded(name, Choices(), builtin_plan(name), builtin_plan(name), readable_builtin(name))


def _loaded(
    source: Source, choices: Choices, guessed: Plan, name: str, reading: Reading | None = None
) -> Loaded:
    plan = guessed.with_choices(choices)
    if not plan.has_target:
        return Loaded(source, choices, guessed, plan, Unlabelled.from_plan(plan, name), reading)
    dataset = Dataset.from_plan(plan, name)
    if isinstance(source, Drawing):  # well-separated drawn classes are not data leakage
        dataset = replace(dataset, warnings=(), doubts=())
    return Loaded(source, choices, guessed, plan, dataset, reading)
