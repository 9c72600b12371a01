"""A fitted model: its speed beside scikit-learn's pipeline, and how often its intervals hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from sys import maxsize

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import real_tables
from benchmarks.harness import Table, ms, ratio, require, timed
from benchmarks.real_tables import FOLDS, MOST_ROWS, only
from knn_core import Dataset, InputError, Model, fit, tune
from knn_core.scoring.splits import moments, some_rows
from knn_core.support.checks import Ints

MANY = 100_000
# The training rows, the columns of numbers, and those of categories.
SHAPES = ((500, 4, 0), (500, 30, 0), (200, 100, 0), (10_000, 10, 0), (500, 4, 2), (10_000, 8, 4))
TABLES = 40  # for each kind of split. Few have a time or a group, so every table is looked at
LARGE_ENOUGH = 300  # rows, for a table's own coverage to be judged


def run() -> Iterator[Table]:
    yield speed()
    if not (folder := real_tables.folder()):
        note = f"Not run: set {real_tables.VARIABLE}, as `benchmarks/real_tables.py` describes."
        yield Table("Intervals on real tables", note, ["Table"], [])
        return
    for part in real_tables.SETS:
        yield from coverage(list(real_tables.chosen(folder, "regression", part, maxsize)), part)


def made_up(rows: int, numbers: int, categories: int, seed: int) -> pd.DataFrame:
    """A mixed table also has gaps among its numbers."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, numbers)) * np.arange(1, numbers + 1))
    table = table.add_prefix("x")
    y = table.x0 + table.x1 + random.normal(size=rows)
    for place in range(categories):
        table[f"c{place}"] = random.choice(["north", "south", "east", "west", "centre"], rows)
    if categories:
        table["x2"] = table.x2.mask(random.random(rows) < 0.05)
    return table.assign(y=y)


def pipeline(dataset: Dataset) -> Pipeline:
    """The least that does the same, with scikit-learn's own choice of search."""
    knn = KNeighborsRegressor() if dataset.task == "regression" else KNeighborsClassifier()
    if not dataset.categorical:
        return make_pipeline(StandardScaler(), knn)
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    prepare = make_column_transformer((numbers, dataset.numeric), (categories, dataset.categorical))
    return make_pipeline(prepare, knn)


def speed() -> Table:
    lines = []
    for rows, numbers, categories in SHAPES:
        table = made_up(rows, numbers, categories, 0)
        new = made_up(MANY, numbers, categories, 1).drop(columns="y")
        for y in (table.y, np.where(table.y > 0, "high", "low")):
            dataset = Dataset.from_table(table.assign(y=y), "y")
            ours, peer = fit(dataset), pipeline(dataset).fit(table.drop(columns="y"), y)
            line = [f"{rows:,}", numbers, categories, dataset.task]
            for asked, repeats in ((new[:1], 200), (new, 3)):
                peer_time, expected = timed(partial(peer.predict, asked), repeats)
                our_time, found = timed(partial(ours.predict, asked), repeats)
                same = np.allclose if dataset.task == "regression" else np.array_equal
                require(same(found, expected), "the predictions are scikit-learn's")
                line += [ms(peer_time), ms(our_time), ratio(peer_time, our_time, 2)]
            lines.append(line)
    times = ["scikit-learn", "Ours", "Faster"]
    return Table(
        "Predicting",
        "Milliseconds for `.predict` on a DataFrame at k = 5, beside the same scikit-learn "
        "pipeline. Target: 2× as fast.",
        [
            *("Training rows", "Numbers", "Categories", "Task"),
            *(f"{name}, {size}" for size in ("1 row", f"{MANY:,} rows") for name in times),
        ],
        lines,
    )


@dataclass(frozen=True)
class Coverage:
    """The share of one table's new rows that their 90% intervals held."""

    name: str
    rows: int
    plain: float
    tuned: float
    width: float  # of the tuned model's intervals on average, in standard deviations of the target

    @classmethod
    def of(cls, dataset: Dataset, folds: list[tuple[Dataset, Dataset]]) -> "Coverage":
        """Each fold's new rows play no part in tuning, fitting or calibrating."""
        held, widths = [], []
        for known, new in folds:
            ends = [fit(known, model).interval(new.X) for model in (Model(), tune(known))]
            held.append([new.y.between(one.low, one.high) for one in ends])
            widths.append(ends[1].high - ends[1].low)
        plain, tuned = np.hstack(held).mean(axis=1)
        width = np.hstack(widths).mean() / dataset.y.std()
        return cls(dataset.name, min(len(dataset.y), MOST_ROWS), plain, tuned, width)


def shuffled_folds(dataset: Dataset) -> list[tuple[Dataset, Dataset]]:
    """The rows to learn from are split as any upload is, with test rows of their own."""
    return [(replace(known, is_test=None), new) for known, new in real_tables.outer_folds(dataset)]


def time_folds(dataset: Dataset) -> list[tuple[Dataset, Dataset]]:
    """Each of the last three tenths of the rows is predicted from all that are earlier."""
    assert dataset.times is not None
    rows = some_rows(np.arange(len(dataset.y)), MOST_ROWS)
    when = moments(dataset.times[rows])
    starts = np.unique(np.quantile(when, [0.7, 0.8, 0.9], method="higher"))
    return [
        _with_own_split(dataset, rows[when < start], rows[(start <= when) & (when < stop)])
        for start, stop in zip(starts, [*starts[1:], np.inf], strict=True)
    ]


def group_folds(dataset: Dataset) -> list[tuple[Dataset, Dataset]]:
    assert dataset.groups is not None
    rows = some_rows(np.arange(len(dataset.y)), MOST_ROWS)
    groups = dataset.groups[rows]
    folds = GroupKFold(min(FOLDS, len(np.unique(groups)))).split(rows, groups=groups)
    return [_with_own_split(dataset, rows[known], rows[new]) for known, new in folds]


def _with_own_split(dataset: Dataset, known: Ints, new: Ints) -> tuple[Dataset, Dataset]:
    groups = None if dataset.groups is None else dataset.groups[known]
    times = None if dataset.times is None else dataset.times[known]
    own = replace(only(dataset, known), groups=groups, times=times, is_test=None)
    return own, only(dataset, new)


def coverage(datasets: list[Dataset], part: str) -> Iterator[Table]:
    timed_tables = [one for one in datasets if one.times is not None]
    grouped = [one for one in datasets if one.groups is not None and one.times is None]
    for split, tables, folds in (
        ("shuffled", datasets, shuffled_folds),
        ("split by time", timed_tables, time_folds),
        ("split by group", grouped, group_folds),
    ):
        found, refused = [], []
        for dataset in tables[:TABLES]:
            try:
                found.append(Coverage.of(dataset, folds(dataset)))
            except InputError as error:
                refused.append(f" {dataset.name} is left out: {error}")
        if found:
            note = targets(found) if folds is shuffled_folds else "There is no target."
            yield report(f"Intervals on {part} tables, {split}", note + "".join(refused), found)


def targets(found: list[Coverage]) -> str:
    means = np.mean([(one.plain, one.tuned) for one in found], axis=0)
    least = min(min(one.plain, one.tuned) for one in found if one.rows >= LARGE_ENOUGH)
    met = ((means >= 0.87) & (means <= 0.93)).all(), least >= 0.8
    average, each = ("met" if one else "miss" for one in met)
    return (
        f"Targets: 87–93% on average ({average}), and at least 80% on each table of "
        f"{LARGE_ENOUGH} rows or more ({least:.1%}: {each})."
    )


def report(title: str, note: str, found: list[Coverage]) -> Table:
    figures = np.array([(one.plain, one.tuned, one.width) for one in found])
    names = [*((one.name, f"{one.rows:,}") for one in found), (f"**Mean of {len(found)}**", "")]
    lines = [
        [*name, f"{plain:.1%}", f"{tuned:.1%}", f"{width:.2f}"]
        for name, (plain, tuned, width) in zip(names, [*figures, figures.mean(axis=0)], strict=True)
    ]
    method = (
        "The share of new rows within their 90% interval, in outer folds, and the tuned model's "
        "mean width in standard deviations of the target."
    )
    return Table(title, f"{method} {note}", ["Table", "Rows", "k = 5", "Tuned", "Width"], lines)
