"""A model that has learnt from a dataset: it predicts, lists neighbours, explains and pickles."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.arguments import check_arguments
from knn_core.datasets import Dataset
from knn_core.explanation import Explanation
from knn_core.intervals import LEVEL, Calibration, calibrate_for_new_rows
from knn_core.kernels.threads import in_parallel, on_one_thread
from knn_core.model import Model, Task
from knn_core.predictor import Predictor
from knn_core.schema import Rows, Schema
from knn_core.scoring.features import Features
from knn_core.scoring.ranges import far_rows
from knn_core.scoring.study import features_and_target
from knn_core.similarity import SimilarRows
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import counted
from knn_core.surroundings import Surroundings
from knn_core.voting import Answers

MOST_SHARES = 50_000_000
BLOCK_CELLS, FEWEST_IN_A_BLOCK = 250_000, 1024


def fit(
    dataset: Dataset,
    model: Model = Model(),  # noqa: B008
    *,
    progress: Progress = SILENT,
) -> "FittedModel":
    """Learn from every row. A regression is also cross-validated, to calibrate its intervals."""
    fitted = FittedModel.without_intervals(dataset, model)
    if dataset.task == "classification":
        return fitted
    calibrations = calibrate_for_new_rows(dataset, model, [model.k], progress)
    return replace(fitted, calibration=calibrations[model.k])


@dataclass(frozen=True, eq=False)
class FittedModel:
    """What `fit` returns. Of the table, it keeps the encoded features, the target and the id.

    New rows are a DataFrame, a path or a file's bytes, or one row as a dict or a Series. Their
    columns are matched by name.
    """

    target: Any  # its name
    model: Model  # as it is used: with its positive class named, and a k that the rows can fill
    rows: Ints = field(repr=False)  # for each row that was learnt from, its position in the table
    ids: pd.Series | None = field(repr=False)  # the table's own id column, whole
    schema: Schema = field(repr=False)
    predictor: Predictor = field(repr=False)
    calibration: Calibration | None = field(default=None, repr=False)

    @classmethod
    def without_intervals(cls, dataset: Dataset, model: Model) -> "FittedModel":
        check_arguments(dataset, model)
        features, target = features_and_target(
            dataset.X, dataset.y, dataset.task, dataset.text, dataset.multiple
        )
        predictor = Predictor.learn(features, target, np.arange(len(target)), model)
        predictor = replace(predictor, encoder=predictor.encoder.without_rows())
        schema = Schema.of(dataset, features)
        return cls(dataset.target, predictor.model, dataset.rows, dataset.ids, schema, predictor)

    @property
    def task(self) -> Task:
        return "classification" if self.predictor.target.is_classes else "regression"

    @property
    def classes(self) -> NDArray:
        """The labels in sorted order, which is that of `predict_proba`. A regression has none."""
        return self.predictor.target.labels

    def predict(self, rows: Rows) -> NDArray:
        """A label or a number for each row."""
        found = self._in_blocks(self.schema.read(rows), shares=False)
        return self.predictor.target.names(np.concatenate([one.predicted[:, 0] for one in found]))

    def predict_proba(self, rows: Rows) -> Floats:
        """For each row, the share of the vote that each of `classes` has."""
        if self.task == "regression":
            raise InputError(
                "A regression has no vote shares. Use `interval` for a prediction interval."
            )
        new = self.schema.read(rows)
        check_shares(len(new), len(self.classes))
        return np.concatenate([one.shares for one in self._in_blocks(new, shares=True)])

    def interval(self, rows: Rows, level: float = LEVEL) -> pd.DataFrame:
        """Each row's prediction interval, `low` to `high`. `level` is the intended coverage."""
        if not self.calibration:
            raise InputError("Only a regression has intervals. For classes, use `predict_proba`.")
        if refusal := self.calibration.refusal(level):
            raise InputError(refusal)
        queries = self._queries(rows)
        predicted = self.predictor.answer(queries).predicted[:, 0]
        low, high = self.interval_ends(queries, predicted, level)
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame({"low": low, "high": high}, index)

    def interval_ends(
        self, queries: Floats, predicted: Floats, level: float = LEVEL, progress: Progress = SILENT
    ) -> tuple[Floats, Floats]:
        """The same for rows that are already encoded and predicted."""
        assert self.calibration
        disagreement = self.predictor.disagreement(queries, np.array([self.model.k]), progress)
        return self.calibration.around(predicted, disagreement[:, 0], level)

    def neighbours(self, rows: Rows) -> pd.DataFrame:
        """The k nearest for each `row`, nearest first: each `neighbour` and its `distance`.

        Both are positions from 0, in `rows` and in the dataset's table. Of rows that tie for the
        k-th place, the earliest are listed; `explain` has them all.
        """
        distances, places = self.predictor.nearest(self._queries(rows), self.model.k)
        return SimilarRows(np.arange(len(places)), self.rows[places], distances).table()

    def explain(self, row: Rows) -> Explanation:
        """Explain one row's prediction. Its `rows` are positions in the dataset's table."""
        return self.surroundings(row, self.rows).at(self.model.k)

    def surroundings(self, row: Rows, numbers: Ints) -> Surroundings:
        """A search that explains any k up to the model's. It reports the rows by `numbers`."""
        query = self.schema.read(row)
        if len(query) != 1:
            raise InputError(f"Give one row to explain, not {len(query):,}.")
        _, far = far_rows(self.schema.ranges, query, self.model.feature_weights)
        return replace(Surroundings.of(self.predictor, query, numbers), far=tuple(far))

    def _in_blocks(self, new: Features, shares: bool) -> list[Answers]:
        """Many rows are encoded and answered a block at a time: in the cache, on every core."""
        predictor, found = self.predictor, dict[int, Answers]()
        size = max(BLOCK_CELLS // len(predictor.encoder.owners), FEWEST_IN_A_BLOCK)
        if len(new) < 2 * size:
            return [predictor.answer(predictor.encoder.transform(new), shares=shares)]

        def answer(start: int, stop: int) -> None:
            block = replace(new, numbers=new.numbers[start:stop], codes=new.codes[start:stop])
            with on_one_thread():
                found[start] = predictor.answer(predictor.encoder.transform(block), shares=shares)

        in_parallel(answer, len(new), size)
        return [found[start] for start in sorted(found)]

    def _queries(self, rows: Rows) -> Floats:
        return self.predictor.encoder.transform(self.schema.read(rows))


def check_shares(rows: int, classes: int) -> None:
    if rows * classes > MOST_SHARES:
        raise InputError(
            f"{counted(rows, 'row')} with {classes:,} classes make more than the limit of "
            f"{MOST_SHARES:,} vote shares. Predict fewer rows at a time."
        )
