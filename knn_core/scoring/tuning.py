"""The best model for some training rows: k, the metric, the vote's weights and each column's.

The rows are cut into folds of the study's own kind. Columns' weights are learnt without each fold
and tried on it, so that they have no unfair advantage over equal weights.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from knn_core.distance import rounding
from knn_core.kernels.vote import Rules, vote_rows
from knn_core.model import WEIGHTS, Model
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.relevance import Columns, learn_weights
from knn_core.scoring.splits import Fold, some_rows, split_rows
from knn_core.scoring.study import Study, study_of
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress

if TYPE_CHECKING:
    from knn_core.datasets import Dataset

FOLDS = 5
METRICS = ("euclidean", "manhattan")
KS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 70])
MOST_ROWS, MOST_SCORED, MOST_LEARNT = 20_000, 2000, 2000
SURE = 1.0


def tune(dataset: "Dataset") -> Model:
    """The best model found on the training rows, with a weight for every column."""
    return tune_study(study_of(dataset))


def tune_study(study: Study, progress: Progress = SILENT) -> Model:
    """The same for a study. The best model so far is shown to `progress`."""
    return tune_rows(study, study.split.train, Model(), progress)


def tune_rows(study: Study, rows: Ints, start: Model, progress: Progress = SILENT) -> Model:
    """Choose from these rows alone. The scaling, tie rule and threshold of `start` are kept."""
    rows, names = some_rows(rows, MOST_ROWS), study.features.names
    target, units = study.target.take(rows), study.units[rows]
    times = None if study.times is None else study.times[rows]
    start = replace(start, feature_weights=dict.fromkeys(names, 1.0))
    try:
        split = split_rows(target, units, FOLDS, 0, np.zeros(len(rows), np.bool_), False, times)
    except InputError:  # too few rows to compare anything
        return replace(start, k=min(start.k, len(rows)))
    folds = [Fold(f.train, some_rows(f.scored, MOST_SCORED // FOLDS)) for f in split.folds()]
    encoder = Encoder(study.features, rows, start.scaling)
    columns, importance = Columns.of(encoder), np.ones(len(rows))
    keys = split.fold_of if split.forward else units

    def trial(weights):
        return min(
            (_try(encoder, target, folds, weights, m, progress) for m in METRICS),
            key=lambda t: t.losses.mean(),
        )

    best = trial(np.ones((len(folds), len(names))))
    progress.show(replace(start, k=best.k, metric=best.metric, weights=best.weights))
    learnt = np.array(
        [
            learn_weights(
                columns, target, some_rows(f.train, MOST_LEARNT), keys, split.forward, importance, p
            )
            for f, p in progress.over(folds)
        ]
    )
    other = trial(learnt)
    gains = best.losses - other.losses
    if gains.mean() > SURE * gains.std() / np.sqrt(len(gains)):
        best, mean = other, learnt.mean(axis=0)
        start = replace(start, feature_weights=dict(zip(names, (mean / mean.max()).round(2))))
    return replace(start, k=best.k, metric=best.metric, weights=best.weights)


@dataclass(frozen=True, eq=False)
class _Trial:
    k: int
    metric: str
    weights: str
    losses: Floats


def _try(encoder, target, folds, weights, metric, progress):
    ks = KS[min(len(fold.train) for fold in folds) >= KS]
    found = []
    for fold, own in zip(folds, weights, strict=True):
        points = encoder.points * own[encoder.owners]
        distances, places = nearest(points[fold.train], points[fold.scored], ks[-1], metric)
        found.append(
            (
                distances,
                1.0 * target.values[fold.train][places],
                rounding(points[fold.scored], metric),
                target.values[fold.scored],
            )
        )
    distances, targets, noises, actual = map(np.concatenate, zip(*found, strict=True))
    count, classes, trials = len(actual), len(target.labels), []
    for power, name in enumerate(WEIGHTS):
        for k in ks.tolist():
            predicted, shares, flags = (
                np.empty((count, 1)),
                np.zeros((count, classes)),
                np.empty((count, 1), np.bool_),
            )
            vote_rows(
                distances,
                targets,
                np.ones_like(targets),
                np.full(count, np.inf),
                noises,
                Rules(classes, power, False, k, k),
                np.array([k]),
                np.arange(count),
                predicted,
                flags,
                flags,
                shares,
                np.empty(count, np.int64),
            )
            if classes:
                shares /= shares.sum(axis=1, keepdims=True)
                shares[np.arange(count), actual] -= 1
            trials.append(
                _Trial(
                    k,
                    metric,
                    name,
                    (shares**2).sum(axis=1) if classes else (predicted[:, 0] - actual) ** 2,
                )
            )
    return min(trials, key=lambda t: t.losses.mean())
