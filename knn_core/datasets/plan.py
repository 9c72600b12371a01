"""What each column of a table is for, and why."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column, label_text, merge_slips
from knn_core.datasets.orders import usual_order
from knn_core.datasets.relatives import guess_relatives
from knn_core.datasets.roles import ROLES, SPLIT_ROLES, Guess, guess_roles
from knn_core.datasets.targets import guess_target, guess_task
from knn_core.model import TASKS
from knn_core.support.checks import InputError, check_option
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import Reading

CHOSEN = "your choice"


@dataclass(frozen=True, eq=False)
class Plan:
    """What each column of a table is for, and why. A plan need not be one that works."""

    table: pd.DataFrame
    columns: dict[Any, Column]
    target: Guess
    task: Guess
    roles: dict[Any, Guess]  # of every column but the target
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: Any = None,
        task: str | None = None,
        roles: Mapping[Any, str] | None = None,
        decimal: str | None = None,
    ) -> "Plan":
        """Guess whatever is not given."""
        columns = _columns_of(table, decimal)
        for name in [*(roles or ()), *([] if target is None else [target])]:
            _check_name(name, columns)
        aim = Guess(target, CHOSEN)
        if target is None:
            free = [column for name, column in columns.items() if name not in (roles or ())]
            aim = guess_target(free or list(columns.values()))
        blank = cls(table, columns, aim, aim, {}, Choices(target, task))
        return blank._guessed(aim, task, roles or {})

    def _guessed(self, target: Guess, task: str | None, chosen: Mapping[Any, str]) -> "Plan":
        """The plan for a target, with every role guessed but those that were chosen."""
        column = self.columns[target.choice]
        job = Guess(check_option("task", task, TASKS), CHOSEN) if task else guess_task(column)
        roles = guess_roles(list(self.columns.values()), column, job.choice)
        plan = replace(self, target=target, task=job, roles=roles).with_roles(chosen)
        if plan.choices.shuffled or plan.named("time", "group"):
            return plan
        free = [name for name in roles if name not in chosen and roles[name].choice != "split"]
        return replace(plan, roles=plan.roles | guess_relatives(plan, free))

    def with_target(self, target: Any, task: str | None = None) -> "Plan":
        """Guess again for another target or task, keeping everything else that was chosen."""
        _check_name(target, self.columns)
        plan = replace(self, choices=replace(self.choices, target=target, task=task))
        return plan._guessed(Guess(target, CHOSEN), task, self.choices.roles)

    def with_choices(self, choices: Choices) -> "Plan":
        """Lay choices over this plan's guesses. The order in which they were made plays no part."""
        plan = self._having(choices.among(list(self.columns)))
        chosen = plan.choices
        target = self.target if chosen.target is None else Guess(chosen.target, CHOSEN)
        same_question = target.choice == self.target.choice and chosen.task == self.choices.task
        if same_question and chosen.shuffled == self.choices.shuffled:
            return replace(plan, target=target).with_roles(chosen.roles)
        return plan._guessed(target, chosen.task, {}).with_roles(chosen.roles)

    def with_choices_of(self, other: "Plan") -> "Plan":
        """Carry over what was chosen, not guessed, to a table that was read again."""
        return self.with_choices(other.choices)

    def with_roles(self, roles: Mapping[Any, str]) -> "Plan":
        """Overrule guesses. A chosen split, time or group displaces one that was guessed."""
        chosen = {
            name: Guess(check_option("role", role, ROLES), CHOSEN)
            for name, role in roles.items()
            if name in self.roles
        }
        taken = {guess.choice for guess in chosen.values()} & {*SPLIT_ROLES}
        if taken - {"split"}:
            taken |= {"time", "group"}
        displaced = {
            name: Guess("ignored", "another column was chosen to divide the rows")
            for name in self.named(*taken)
            if self.roles[name].reason != CHOSEN
        }
        choices = Choices(roles=FrozenMap(roles)).over(self.choices)
        return replace(self, roles=self.roles | displaced | chosen, choices=choices)

    def with_shuffling(self) -> "Plan":
        """Use no time and no group, now or for another target."""
        unused = dict.fromkeys(self.named("time", "group"), "ignored")
        return self.with_roles(unused)._having(Choices(shuffled=True))

    def with_cells_as_written(self, name: Any) -> "Plan":
        """Take none of a column's numbers for a code, and none of its spellings for a slip."""
        _check_name(name, self.columns)
        return self._having(Choices(as_written=frozenset([name])))

    def with_order(self, name: Any, order: Iterable[object]) -> "Plan":
        """Make a column ordered, given each of its values once, from lowest to highest."""
        _check_name(name, self.columns)
        given = tuple(map(label_text, order))
        absent = [quoted(level) for level in self.labels(name).categories if level not in given]
        if absent or len(set(given)) < len(given):
            fault = f"It lacks {listed(absent)}." if absent else "It repeats one."
            raise InputError(f"The order of {quoted(name)} must name each value once. {fault}")
        return self.with_roles({name: "ordered"})._having(Choices(orders=FrozenMap({name: given})))

    def _having(self, more: Choices) -> "Plan":
        return replace(self, choices=more.over(self.choices))

    @cached_property
    def other_columns(self) -> list[Column]:
        """All but the target."""
        return [self.columns[name] for name in self.roles]

    def named(self, *roles: str) -> list[Any]:
        return [name for name, guess in self.roles.items() if guess.choice in roles]

    def labels(self, name: Any) -> pd.Categorical:
        """A column's cells as text, with rare spellings joined to the common one."""
        labels = self.columns[name].labels
        return labels if name in self.choices.as_written else merge_slips(labels)[0]

    def order(self, name: Any) -> tuple[str, ...]:
        """A column's values from lowest to highest: as chosen, on a common scale, or sorted."""
        levels = list(self.labels(name).categories)
        if name in self.choices.orders:
            return tuple(dict.fromkeys([*self.choices.orders[name], *levels]))
        if self.columns[name].is_numbers:
            return tuple(sorted(levels, key=float))
        return usual_order(levels) or tuple(levels)

    def missing_codes(self, name: Any) -> tuple[float, ...]:
        """The numbers in a column that count as missing."""
        return () if name in self.choices.as_written else self.columns[name].missing_codes


def _check_name(name: Any, columns: dict[Any, Column]) -> None:
    if name not in columns:
        known = listed([quoted(name) for name in columns], 20)
        raise InputError(f"There is no column {quoted(name)}. The columns are {known}.")


def _columns_of(table: pd.DataFrame, decimal: str | None) -> dict[Any, Column]:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    if table.shape[1] < 2 or not len(table):
        raise InputError(
            "A table needs a row and two columns, a feature and a target. This one has "
            f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}."
        )
    if len(repeated := table.columns[table.columns.duplicated()]):
        raise InputError(f"More than one column is called {quoted(repeated[0])}.")
    decimal = decimal or Reading.outline_of(table).format.decimal or "."
    table = table.reset_index(drop=True).infer_objects()
    try:
        columns = {name: Column(cells, decimal) for name, cells in table.items()}
        for column in columns.values():
            _ = column.sample.codes
    except TypeError:
        raise InputError("A cell must hold one number or one label, not a list or dict.") from None
    return columns
