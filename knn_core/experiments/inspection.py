"""A close look at one model: its mistakes, one row's neighbours, and a flat view of the rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knn_core.distance import METRICS, prepare
from knn_core.experiments.reduction import principal_axes
from knn_core.explanation import Explanation, explain
from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.preparation import Encoder, Features
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import SILENT, Progress

MOST_DRAWN = 2000
MOST_CHECKED = 300  # rows whose neighbours are compared with the view's


@dataclass(frozen=True, eq=False)
class Confusion:
    """How often each actual class (rows) was predicted as each class (columns)."""

    counts: Ints

    @classmethod
    def of(cls, evaluation: Evaluation, classes: int) -> "Confusion":
        cells = evaluation.actual * classes + evaluation.predicted
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def recall(self) -> Floats:
        """The share of each class that was found; NaN for a class with no scored row."""
        sizes = self.counts.sum(axis=1)
        return self.counts.diagonal() / np.where(sizes, sizes, np.nan)


def beats_baseline(evaluation: Evaluation) -> bool:
    """Whether the score is above the baseline by more than twice its standard error."""
    error = evaluation.spread / np.sqrt(max(len(evaluation.scores) - 1, 1))
    return evaluation.score - evaluation.baseline > 2 * error + 1e-12


@dataclass(frozen=True, eq=False)
class Inspection:
    """One prediction. The explanation's rows are the study's, and its targets are labels."""

    explanation: Explanation
    query: Features
    feature_shares: Floats  # of the distances to all the neighbours, for each of `features.names`


def inspect_row(study: Study, row: int, model: Model, progress: Progress = SILENT) -> Inspection:
    """Predict a training row from the others, leaving out its copies and its group."""
    train = study.split.train
    others = train[study.units[train] != study.units[row]]
    return _inspect(study, others, study.features.take(np.array([row])), model)


def inspect_new(
    study: Study, row: pd.DataFrame, model: Model, progress: Progress = SILENT
) -> Inspection:
    """Predict a new row from every row of the study, as `predict_table` does."""
    return _inspect(study, np.arange(len(study.target)), study.features.like(row), model)


def _inspect(study: Study, voters: Ints, query: Features, model: Model) -> Inspection:
    encoder, target = Encoder(study.features, voters, model.scaling), study.target.take(voters)
    point = encoder.transform(query)
    found = explain(
        encoder.points,
        pd.Categorical.from_codes(target.values, target.labels)
        if target.is_classes
        else target.values,
        point,
        replace(model, k=min(model.k, len(voters))),
        task="classification" if target.is_classes else "regression",
    )
    metric = METRICS[model.metric]
    near, point = (prepare(rows, metric.code) for rows in (encoder.points[found.rows], point))
    parts = metric.parts(near - point)
    shares = encoder.by_column(parts.sum(axis=0) / (parts.sum() or 1))
    return Inspection(replace(found, rows=voters[found.rows]), query, shares)


@dataclass(frozen=True, eq=False)
class FlatView:
    """The training rows seen along two directions, and how faithful that picture is."""

    encoder: Encoder
    columns: tuple[int, int] | None  # places among the numeric features, or None for PCA
    origin: Floats
    axes: Floats  # encoded columns × 2
    rows: Ints  # those to draw: all the training rows, or a sample
    k: int
    kept: float  # of a row's k true neighbours, how many are among its k nearest here, on average
    checked: int  # the rows that `kept` is an average over
    variance: float  # the share of the encoded rows' variance that the two directions hold

    def place(self, features: Features) -> Floats:
        """Where rows lie in the picture: chosen columns are in their own units, gaps filled."""
        flat = (self.encoder.transform(features) - self.origin) @ self.axes
        if self.columns is None:
            return flat
        columns = list(self.columns)
        filled = self.encoder.scaler.only(columns).inverse(flat)
        given = features.numbers[:, columns]
        return np.where(np.isnan(given), filled, given)


def flat_view(
    study: Study, model: Model, columns: tuple[int, int] | None, progress: Progress = SILENT
) -> FlatView:
    """The view along two numeric columns or, for None, the first two principal components."""
    train = study.split.train
    encoder = Encoder(study.features, train, model.scaling)
    points, axes = encoder.points, np.zeros((len(encoder.owners), 2))
    origin = np.zeros(len(axes))
    if columns is None:
        origin = points.mean(axis=0)
        found = principal_axes(points - origin, 2)
        # An axis has no direction of its own: this keeps the picture from flipping.
        found = found * np.sign(found[np.abs(found).argmax(axis=0), range(found.shape[1])])
        axes[:, : found.shape[1]] = found
        flat = (points - origin) @ axes
    else:
        axes[columns, (0, 1)] = 1
        flat = points[:, list(columns)]
    progress.advance(0.3)

    shuffled = np.random.default_rng(0).permutation(len(train))
    asked, k = shuffled[:MOST_CHECKED], min(model.k, len(train) - 1)
    true = _others_nearest(points, asked, k, model.metric)
    progress.advance(0.7)
    whole = columns is not None and (
        not METRICS[model.metric].of_directions or points.shape[1] == 2
    )
    seen = _others_nearest(flat, asked, k, model.metric if whole else "euclidean")
    kept = np.mean([np.isin(mine, theirs).sum() for mine, theirs in zip(true, seen, strict=True)])
    variance = flat.var(axis=0).sum() / (points.var(axis=0).sum() or 1)
    drawn = train[np.sort(shuffled[:MOST_DRAWN])]
    return FlatView(
        encoder, columns, origin, axes, drawn, k, float(kept), len(asked), float(variance)
    )


def _others_nearest(points: Floats, rows: Ints, k: int, metric: str) -> Ints:
    _, found = nearest(points, points[rows], k + 1, metric)
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :k]
