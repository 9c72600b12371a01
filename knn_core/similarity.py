"""The rows that are most like each row, in a table that has no target."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from knn_core.arguments import check_model
from knn_core.datasets import Plan, Unlabelled
from knn_core.distance import METRICS, metric_code, prepare
from knn_core.kernels.identical import identical_rows
from knn_core.model import Model
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.search.index import Index
from knn_core.support.checks import Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import counted
from knn_core.table.reading import File, is_file, read_file

FIRST_BLOCK, QUICK = 1024, 0.1  # rows, and the seconds within which a block is quick


def similar(
    table: pd.DataFrame | File,
    k: int = 5,
    *,
    model: Model = Model(),  # noqa: B008
    roles: Mapping[Any, str] | None = None,
) -> pd.DataFrame:
    """Each row's k nearest other rows: `row`, `neighbour` and `distance`, nearest first.

    Both numbers are positions from 0. Rows at equal distances come in the table's order. The table
    gets the usual defaults, which `roles` overrules. `model` gives the metric, the scaling, and the
    columns' weights and ranks; its own k is not used.
    """
    cells = read_file(table, one_column=True).table if is_file(table) else table
    unlabelled = Unlabelled.from_plan(Plan.of(cells, roles=roles, no_target=True))
    check_model(unlabelled, model)
    if model.adjusted:
        raise InputError("Similar rows cannot be adjusted: the table has no target.")
    return Similarity(unlabelled, model).of_every_row(k).table()


@dataclass(frozen=True, eq=False)
class SimilarRows:
    """For each of some rows, the nearest other rows, nearest first."""

    rows: Ints
    neighbours: Ints  # rows × k
    distances: Floats

    def first(self, k: int) -> "SimilarRows":
        """The result for a smaller k."""
        return SimilarRows(self.rows, self.neighbours[:, :k], self.distances[:, :k])

    def mean_distances(self) -> Floats:
        return self.distances.mean(axis=1)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "row": self.rows.repeat(self.neighbours.shape[1]),
                "neighbour": self.neighbours.ravel(),
                "distance": self.distances.ravel(),
            }
        )


class Similarity:
    """A table's rows as points, filled, scaled and encoded as a model's training rows are."""

    def __init__(self, table: Unlabelled, model: Model) -> None:
        self.features = Features.of(table.X, table.text, table.multiple)
        self.metric = model.metric
        self._encoder = Encoder.of(self.features, table.rows, model)
        self.points = self._encoder.points
        self._index = Index(self.points, model.metric)

    def of_rows(self, rows: Ints, k: int) -> SimilarRows:
        distances, found = self._index.query(self.points[rows], self._checked(k) + 1)
        return _without_themselves(rows, found, distances)

    def of_every_row(self, k: int, progress: Progress = SILENT) -> SimilarRows:
        """Identical rows are searched for once, or n copies would take n² steps."""
        k, rows = self._checked(k), np.arange(len(self.points))
        firsts, groups = identical_rows(self.points) or (rows, rows)
        # Of rows at one distance the earlier come first, so the later copies are never reached.
        kept = rows[pd.Series(groups).groupby(groups).cumcount().to_numpy() <= k]
        index = self._index if len(kept) == len(rows) else Index(self.points[kept], self.metric)
        distances, found = np.empty((len(firsts), k + 1)), np.empty((len(firsts), k + 1), np.int64)
        for block in _blocks(len(firsts), progress):
            distances[block], places = index.query(self.points[firsts[block]], k + 1)
            found[block] = kept[places]
        if len(firsts) < len(rows):
            found, distances = found[groups], distances[groups]
        return _without_themselves(rows, found, distances)

    def differs_most_in(self, row: int, neighbours: Ints) -> Any:
        """The column that adds most to a row's distances from these, or None if they are all 0."""
        points = prepare(self.points[[row, *neighbours]], metric_code(self.metric))
        parts = METRICS[self.metric].parts(points[1:] - points[0]).sum(axis=0)
        return self.features.names[self._encoder.by_column(parts).argmax()] if parts.any() else None

    def _checked(self, k: int) -> int:
        others = len(self.points) - 1
        if (k := check_k(k, 2**63)) > others:
            raise InputError(f"k is {k:,}, but each row has only {counted(others, 'other row')}.")
        return k


def largest(values: Floats, count: int) -> Ints:
    """The indices of the `count` largest values, largest first. Ties keep their order."""
    count = min(count, len(values))
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def _blocks(count: int, progress: Progress) -> Iterator[slice]:
    """Blocks of rows that double in size while they are quick. A block cannot be interrupted."""
    start, size = 0, FIRST_BLOCK
    while start < count:
        began = perf_counter()
        yield slice(start, start + size)
        start += size
        if perf_counter() - began < QUICK:
            size *= 2
        progress.advance(min(start / count, 1))


def _without_themselves(rows: Ints, found: Ints, distances: Floats) -> SimilarRows:
    """A row is not always among its own k + 1 nearest: that many copies may come before it."""
    others = found != rows[:, None]
    others[others.all(axis=1), -1] = False
    shape = len(rows), found.shape[1] - 1
    return SimilarRows(rows, found[others].reshape(shape), distances[others].reshape(shape))
