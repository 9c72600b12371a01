"""A file becomes a `Dataset` in one call, with every choice that the app offers on the way."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from knn_core.datasets import Dataset, Plan
from knn_core.datasets.builtin import BUILTINS, builtin_plan
from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import label_text
from knn_core.model import Task
from knn_core.support.checks import InputError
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
    """Read a file, or take a built-in dataset by its name. Whatever is not given is guessed.

    `orders` lists a column's values from lowest to highest, and `missing` the numbers that stand
    for a gap in it. No cell of a column in `as_written` is taken for a code or a slip. With
    `shuffled`, no time or group is guessed. `format` has the fields of a `Format`.
    """
    ordered = {name: tuple(map(label_text, order)) for name, order in (orders or {}).items()}
    choices = Choices(
        target,
        task,
        FrozenMap({**dict.fromkeys(ordered, "ordered"), **(roles or {})}),
        FrozenMap(ordered),
        frozenset(as_written),
        shuffled,
        FrozenMap({name: tuple(map(float, codes)) for name, codes in (missing or {}).items()}),
    )
    if isinstance(source, str) and source in BUILTINS:
        plan, name = builtin_plan(source), source
    else:
        reading = read_file(source, Format(**format))
        plan = Plan.of(reading.table, target, task, choices.roles, reading.format.decimal)
        name = Path(source).name if isinstance(source, str | PathLike) else "table"
    named = [target, *choices.roles, *choices.as_written, *choices.missing]
    if unknown := [quoted(one) for one in named if one is not None and one not in plan.columns]:
        raise InputError(f"The table lacks these columns: {listed(unknown)}.")
    return Dataset.from_plan(plan.with_choices(choices), name)
