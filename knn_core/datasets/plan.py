"""What each column of a table is for, and why."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column, check_characters, label_text
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import plain_role
from knn_core.datasets.roles import CHOSEN, NO_TARGET, ROLES, Guess
from knn_core.datasets.rules import apply_rules
from knn_core.datasets.targets import NoAnswers, guess_target, guess_task
from knn_core.model import TASKS
from knn_core.support.checks import InputError, check_option
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import Reading

Findings = tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Defaults:
    """The rules' results for one table. All its plans share them, so no rule runs twice."""

    table: pd.DataFrame
    columns: dict[Any, Column]
    given_target: Guess | None = None
    known: dict[tuple[Any, str | None], tuple[Draft, Findings]] = field(default_factory=dict)

    @cached_property
    def target(self) -> Guess:
        return self.given_target or guess_target(self.columns)

    def draft(self, target: Any, task: str | None) -> Draft:
        """Before any rule. Its task is guessed, unless one is given. The target may be None."""
        others = {name: column for name, column in self.columns.items() if name != target}
        job = Guess(task, CHOSEN)
        if target is not None and not task:
            job = guess_task(self.columns[target], [*others.values()])
        roles = {name: plain_role(column) for name, column in others.items()}
        return Draft(self.table, self.columns, Guess(target, ""), job, roles, {}, Choices())

    def for_target(self, target: Any, task: str | None) -> tuple[Draft, Findings]:
        if (target, task) not in self.known:
            draft = self.draft(target, task)
            self.known[target, task] = draft, apply_rules(draft)
        return self.known[target, task]


@dataclass(frozen=True, eq=False)
class Plan(Draft):
    """The rules' findings with the user's choices laid over them. It need not be one that works.

    A plan depends on nothing but its table and its `choices`, whatever order they were made in.
    """

    findings: Findings
    defaults: Defaults = field(repr=False)

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: Any = None,
        task: str | None = None,
        roles: Mapping[Any, str] | None = None,
        decimal: str | None = None,
        *,
        no_target: bool = False,
    ) -> "Plan":
        """Guess whatever is not given. With `no_target`, every column can be a feature."""
        columns = _columns_of(table, decimal, no_target)
        for name in [*(roles or ()), *([] if target is None else [target])]:
            _check_name(name, columns)
        choices = Choices(target, task, FrozenMap(roles or {}), no_target=no_target)
        return cls.from_choices(Defaults(table, columns), choices)

    @classmethod
    def from_choices(cls, defaults: Defaults, choices: Choices) -> "Plan":
        for role in choices.roles.values():
            check_option("role", role, ROLES)
        if choices.task is not None:
            check_option("task", choices.task, TASKS)
        target = _target(defaults, choices)
        task = None if choices.no_target else choices.task
        draft, findings = defaults.for_target(target.choice, task)
        # A chosen split, time or group displaces the one that was guessed.
        chosen = {n: Guess(role, CHOSEN) for n, role in choices.roles.items() if n in draft.roles}
        taken = {guess.choice for guess in chosen.values()}
        displaced = {"time", "group"} if choices.shuffled or taken & {"time", "group"} else set()
        draft = draft.after(finding for finding in findings if finding.role not in displaced)
        if "split" in taken:
            unused = Guess("ignored", "another column was chosen to divide the rows")
            chosen = dict.fromkeys(draft.named("split"), unused) | chosen
        missing = draft.missing | dict.fromkeys(choices.as_written, ()) | dict(choices.missing)
        roles = draft.roles | chosen
        draft = replace(draft, target=target, roles=roles, missing=missing, choices=choices)
        return cls(**vars(draft), findings=findings, defaults=defaults)

    def with_choices(self, choices: Choices) -> "Plan":
        """Lay choices over those of this plan."""
        return self.from_choices(self.defaults, choices.among([*self.columns]).over(self.choices))

    def with_choices_of(self, other: "Plan") -> "Plan":
        """Carry over what was chosen, not guessed, to a table that was read again."""
        return self.with_choices(other.choices)

    def with_target(self, target: Any, task: str | None = None) -> "Plan":
        """Guess again for another target or task, keeping everything else that was chosen."""
        _check_name(target, self.columns)
        if not self.has_target and target == self.choices.target:
            task = task or self.choices.task
        choices = replace(self.choices, target=target, task=task, no_target=False)
        return self.from_choices(self.defaults, choices)

    def without_target(self) -> "Plan":
        """Predict nothing. The target that there was becomes a column like any other."""
        return self.with_choices(Choices(no_target=True))

    def with_roles(self, roles: Mapping[Any, str]) -> "Plan":
        """Overrule guesses. A chosen split, time or group displaces one that was guessed."""
        return self.with_choices(Choices(roles=FrozenMap(roles).only(self.roles)))

    def with_shuffling(self) -> "Plan":
        """Use no time and no group, now or for another target."""
        chosen = [name for name in self.named("time", "group") if name in self.choices.roles]
        unused = FrozenMap(dict.fromkeys(chosen, "ignored"))
        return self.with_choices(Choices(roles=unused, shuffled=True))

    def with_cells_as_written(self, name: Any) -> "Plan":
        """Treat none of a column's numbers as a missing code, and correct none of its spellings."""
        _check_name(name, self.columns)
        return self.with_choices(
            Choices(as_written=frozenset([name]), missing=FrozenMap({name: ()}))
        )

    def with_order(self, name: Any, order: Iterable[object]) -> "Plan":
        """Make a column ordered, given each of its values once, from lowest to highest."""
        _check_name(name, self.columns)
        given = tuple(map(label_text, order))
        absent = [quoted(level) for level in self.labels(name).categories if level not in given]
        if absent or len(set(given)) < len(given):
            fault = f"It lacks {listed(absent)}." if absent else "It repeats one."
            raise InputError(f"The order of {quoted(name)} must name each value once. {fault}")
        ordered = self.with_roles({name: "ordered"})
        return ordered.with_choices(Choices(orders=FrozenMap({name: given})))


def _target(defaults: Defaults, choices: Choices) -> Guess:
    if choices.no_target:
        return NO_TARGET
    if choices.target is not None:
        return Guess(choices.target, CHOSEN, is_certain=True)
    try:
        if defaults.target.choice not in choices.roles:
            return defaults.target
    except NoAnswers as fault:
        if fault.column not in choices.roles:
            raise
    free = {name: column for name, column in defaults.columns.items() if name not in choices.roles}
    return guess_target(free or defaults.columns)


def _check_name(name: Any, columns: dict[Any, Column]) -> None:
    if name not in columns:
        known = listed([quoted(name) for name in columns], 20)
        raise InputError(f"There is no column {quoted(name)}. The columns are {known}.")


def _columns_of(table: pd.DataFrame, decimal: str | None, no_target: bool) -> dict[Any, Column]:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    if table.shape[1] < (1 if no_target else 2) or not len(table):
        needed = "a column" if no_target else "two columns, a feature and a target"
        raise InputError(
            f"A table needs a row and {needed}. This one has "
            f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}."
        )
    check_characters(table)
    if len(unnamed := np.flatnonzero(table.columns.to_flat_index().isna())):
        raise InputError(f"Column {unnamed[0] + 1} has None or NaN for a name. Give it a name.")
    if len(repeated := table.columns[table.columns.duplicated()]):
        raise InputError(f"More than one column is called {quoted(repeated[0])}.")
    reading = Reading.outline_of(table)
    decimal = decimal or reading.format.decimal or "."
    table = table.reset_index(drop=True).infer_objects()
    try:
        columns = {
            name: Column(cells, decimal, name in reading.declared) for name, cells in table.items()
        }
        for column in columns.values():
            if not column.is_numbers:
                _ = column.sample.codes  # raises TypeError if a cell cannot be hashed
    except TypeError:
        raise InputError("A cell must hold one number or one label, not a list or dict.") from None
    return columns
