"""The input of a rule, `Draft`, and its output, `Finding`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column, label_text
from knn_core.datasets.orders import usual_order
from knn_core.datasets.roles import FEATURE_ROLES, Guess
from knn_core.support.frozen import FrozenMap


@dataclass(frozen=True)
class Finding:
    """What a rule found in one column, the change that follows, and the change that undoes it."""

    column: Any
    evidence: str  # it completes "… because"
    change: Choices
    undo: Choices
    applied: bool = True  # or else the change is only offered
    doubtful: bool = False  # whether both readings are plausible, so that both are to be scored

    @property
    def role(self) -> str | None:
        """The role that the change gives the column, if it gives one."""
        return self.change.roles.get(self.column)


def as_role(name: Any, role: str) -> Choices:
    return Choices(roles=FrozenMap({name: role}))


@dataclass(frozen=True, eq=False)
class Draft:
    """A table's columns and their roles, as the rules so far have left them."""

    table: pd.DataFrame
    columns: dict[Any, Column]
    target: Guess
    task: Guess
    roles: dict[Any, Guess]  # of every column but the target
    missing: dict[Any, tuple[float, ...]]  # the numbers that count as missing in each column
    choices: Choices

    def after(self, findings: Iterable[Finding]) -> Self:
        """With the changes that these findings apply."""
        roles, missing = dict(self.roles), dict(self.missing)
        for finding in findings:
            if finding.applied:
                missing.update(finding.change.missing)
                if finding.role:
                    roles[finding.column] = Guess(finding.role, finding.evidence)
        return replace(self, roles=roles, missing=missing)

    def finding(
        self, column: Column, role: str, evidence: str, back: str = "", **options: bool
    ) -> Finding:
        """Build a finding that gives a column a role. Undoing it gives `back`, or today's role."""
        name, back = column.name, back or self.roles[column.name].choice
        return Finding(name, evidence, as_role(name, role), as_role(name, back), **options)

    def column(self, name: Any) -> Column:
        """A column as the model sees it, with blanks in place of its codes for missing."""
        return self.columns[name].without(self.missing_codes(name))

    @property
    def has_target(self) -> bool:
        return self.target.choice is not None

    @property
    def target_column(self) -> Column:
        return self.column(self.target.choice)

    @property
    def is_regression(self) -> bool:
        return bool(self.task.choice == "regression")

    @cached_property
    def other_columns(self) -> list[Column]:
        """All but the target, as they are written."""
        return [self.columns[name] for name in self.roles]

    @property
    def features(self) -> list[Column]:
        return self.having(*FEATURE_ROLES)

    def having(self, *roles: str) -> list[Column]:
        return [self.column(name) for name in self.named(*roles)]

    def named(self, *roles: str) -> list[Any]:
        return [name for name, guess in self.roles.items() if guess.choice in roles]

    def labels(self, name: Any) -> pd.Categorical:
        """A column's cells as text, with rare spellings joined to the common one."""
        column = self.columns[name]
        return column.labels if name in self.choices.as_written else column.respelt[0]

    def order(self, name: Any) -> tuple[str, ...]:
        """A column's values from lowest to highest: as chosen, declared, on a scale, or sorted."""
        column, levels = self.columns[name], list(self.labels(name).categories)
        if name in self.choices.orders:
            return tuple(dict.fromkeys([*self.choices.orders[name], *levels]))
        if column.is_nominal and column.cells.cat.ordered:
            return tuple(dict.fromkeys(map(label_text, column.cells.cat.categories)))
        if column.is_numbers:
            return tuple(sorted(levels, key=float))
        return usual_order(levels) or tuple(levels)

    def missing_codes(self, name: Any) -> tuple[float, ...]:
        """The numbers in a column that count as missing."""
        return self.missing.get(name, ())
