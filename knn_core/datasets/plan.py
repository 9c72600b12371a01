"""What each column of a table is for, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.datasets.roles import ROLES, Guess, guess_roles, guess_target, guess_task
from knn_core.model import TASKS
from knn_core.support.checks import InputError, check_option
from knn_core.support.wording import counted, listed, quoted

CHOSEN = "your choice"


@dataclass(frozen=True, eq=False)
class Plan:
    """What each column of a table is for, and why. A plan need not be one that works."""

    table: pd.DataFrame
    columns: dict[Any, Column]
    target: Guess
    task: Guess
    roles: dict[Any, Guess]  # of every column but the target

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: Any = None,
        task: str | None = None,
        roles: Mapping[Any, str] | None = None,
        decimal: str = ".",
    ) -> "Plan":
        """Guess whatever is not given."""
        columns = _columns_of(table, decimal)
        for name in [*(roles or ()), *([] if target is None else [target])]:
            if name not in columns:
                known = listed([quoted(name) for name in columns], 20)
                raise InputError(f"There is no column {quoted(name)}. The columns are {known}.")
        aim = Guess(target, CHOSEN)
        if target is None:
            free = [column for name, column in columns.items() if name not in (roles or ())]
            aim = guess_target(free or list(columns.values()))
        return cls._around(table, columns, aim, task).with_roles(roles or {})

    @classmethod
    def _around(
        cls, table: pd.DataFrame, columns: dict[Any, Column], target: Guess, task: str | None
    ) -> "Plan":
        column = columns[target.choice]
        job = Guess(check_option("task", task, TASKS), CHOSEN) if task else guess_task(column)
        roles = guess_roles(list(columns.values()), column, job.choice)
        return cls(table, columns, target, job, roles)

    def with_target(self, target: Any, task: str | None = None) -> "Plan":
        """Guess again for another target or task, keeping the roles that were chosen."""
        aim = self.target if target == self.target.choice else Guess(target, CHOSEN)
        return self._around(self.table, self.columns, aim, task).with_roles(self._chosen_roles())

    def with_choices_of(self, other: "Plan") -> "Plan":
        """Carry over what was chosen, not guessed, for a table with the same columns."""
        target = (other if other.target.reason == CHOSEN else self).target.choice
        task = other.task.choice if other.task.reason == CHOSEN else None
        return self.with_target(target, task).with_roles(other._chosen_roles())

    def _chosen_roles(self) -> dict[Any, str]:
        return {name: role.choice for name, role in self.roles.items() if role.reason == CHOSEN}

    def with_roles(self, roles: Mapping[Any, str]) -> "Plan":
        chosen = {
            name: Guess(check_option("role", role, ROLES), CHOSEN)
            for name, role in roles.items()
            if name in self.roles
        }
        return replace(self, roles=self.roles | chosen)

    def named(self, role: str) -> list[Any]:
        return [name for name, guess in self.roles.items() if guess.choice == role]


def _columns_of(table: pd.DataFrame, decimal: str) -> dict[Any, Column]:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    if table.shape[1] < 2 or not len(table):
        raise InputError(
            "A table needs a row and two columns, a feature and a target. This one has "
            f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}."
        )
    if len(repeated := table.columns[table.columns.duplicated()]):
        raise InputError(f"More than one column is called {quoted(repeated[0])}.")
    table = table.reset_index(drop=True).infer_objects()
    try:
        columns = {name: Column(cells, decimal) for name, cells in table.items()}
        for column in columns.values():
            _ = column.glance.codes
    except TypeError:
        raise InputError("A cell must hold one number or one label, not a list or dict.") from None
    return columns
