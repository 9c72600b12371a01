"""A file becomes a `Dataset` in one call, with every choice that the app offers on the way."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from knn_core.datasets import Dataset, Plan
from knn_core.datasets.builtin import BUILTINS, builtin_plan
from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import label_text
from knn_core.model import Task
from knn_core.support.checks import InputError, check_option
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import listed, quoted
from knn_core.table.reading import File, Format, read_file


def load_dataset(
    source: File,
    target: str | None = None,
    *,
    task: Task | None = None,
    roles: Mapping[str, str] | None = None,
    orders: Mapping[str, Iterable[object]] | None = None,
    missing: Mapping[str, Iterable[float]] | None = None,
    as_written: Iterable[str] = (),
    shuffled: bool = False,
    **format: Any,
) -> Dataset:
    """Read a file, or take a built-in dataset by its name. Other options are detected.

    `orders` lists a column's values from lowest to highest, and `missing` the numbers that mean
    a missing value in it. No cell of a column in `as_written` is treated as a missing-value code or
    a typing error. With `shuffled`, no time or group column is detected. `format` has the fields
    of a `Format`.
    """
    for option in format:
        check_option("option for the file", option, [field.name for field in fields(Format)])
    ordered = {
        name: tuple(map(label_text, order))
        for name, order in _lists(orders, "orders", '{"size": ["small", "large"]}').items()
    }
    codes = _lists(missing, "missing", '{"age": [-1]}', Real)
    choices = Choices(
        target,
        task,
        FrozenMap({**dict.fromkeys(ordered, "ordered"), **(roles or {})}),
        FrozenMap(ordered),
        frozenset(_list(as_written, "as_written", '["age"]', Hashable)),
        shuffled,
        FrozenMap({name: tuple(map(float, some)) for name, some in codes.items()}),
    )
    if isinstance(source, str) and source in BUILTINS:
        plan, name = builtin_plan(source), source
    else:
        reading = read_file(source, Format(**format))
        plan = Plan.of(reading.table, target, task, choices.roles, reading.format.decimal)
        name = Path(source).name if isinstance(source, str | PathLike) else "table"
    named = [target, *choices.roles, *choices.as_written, *choices.missing]
    if unknown := [quoted(one) for one in named if one is not None and one not in plan.columns]:
        raise InputError(f"These columns are not in the table: {listed(unknown)}.")
    return Dataset.from_plan(plan.with_choices(choices), name)


def _lists(given: Any, option: str, example: str, kind: type = object) -> dict[Any, list[Any]]:
    """A list for each column that is named."""
    if not isinstance(given, Mapping | None):
        raise InputError(f"Give `{option}` by column name, such as {example}.")
    return {name: _list(items, option, example, kind) for name, items in (given or {}).items()}


def _list(given: Any, option: str, example: str, kind: type) -> list[Any]:
    """A string is refused, since it would be taken for a list of its letters."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    items = list(given) if is_list else []
    if not is_list or not all(isinstance(item, kind) for item in items):
        raise InputError(f"`{option}` takes a list, such as {example}, not {quoted(given)}.")
    return items
