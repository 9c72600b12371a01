"""The best model for some training rows: k, the metric, the vote's weights and each column's.

The rows are cut into folds of the study's own kind. Columns' weights are learnt without each fold
and tried on it, so they have no unfair advantage over equal weights. If they win by more than
luck, and the features clearly tell something, the model gets their average, which is steadier.
"""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from knn_core.model import Model
from knn_core.scoring.measures import measures_for, sampling_strata
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.relevance import Learner
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.splits import Fold, moments, some_of_each, some_rows, split_rows
from knn_core.scoring.study import Study
from knn_core.scoring.trials import Trial, Trials
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress

FOLDS = 5
PERIODS = 18  # three to each fold of time, so that even the earliest has a past within it
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 1000, 20_000, 1_000_000  # in the sample of a large table
MOST_SCORED, MOST_LEARNT = 3000, 2000
# Learnt weights must clearly beat guessing. Against equal weights, the level is that of the
# one-standard-error rule, which favours the simpler model.
ONE_STANDARD_ERROR = 0.16
LOSS = attrgetter("loss")


class Shape(NamedTuple):
    """How far learnt weights are trusted."""

    floor: float  # below this part of the largest, a weight becomes 0
    power: float  # under 1, it draws the weights towards each other

    def of(self, weights: Floats) -> Floats:
        weights = weights / weights.max(axis=-1, keepdims=True)
        return np.where(weights < self.floor, 0, weights**self.power)


SHAPES = (Shape(0.1, 1), Shape(0.03, 0.5))  # for tables where few columns matter, or most do


def tune_study(study: Study, progress: Progress = SILENT) -> Model:
    """The best model found on the training rows. The best so far is shown to `progress`."""
    return tune_rows(study, study.split.train, Model(), progress)


def tune_rows(study: Study, rows: Ints, start: Model, progress: Progress = SILENT) -> Model:
    """Choose from these rows alone. The scaling, tie rule and threshold of `start` are kept."""
    most = np.clip(MOST_CELLS // encoded_width(study.features), FEWEST_ROWS, MOST_ROWS)
    rows, names = some_rows(rows, int(most)), study.features.names
    target, units = study.target.take(rows), study.units[rows]
    times = None if study.times is None else study.times[rows]
    start = replace(start, feature_weights=dict.fromkeys(names, 1.0))
    try:
        split = split_rows(target, units, FOLDS, 0, np.zeros(len(rows), np.bool_), False, times)
    except InputError:  # too few rows to compare anything
        return replace(start, k=min(Model().k, len(rows)))

    measure, encoder = measures_for(study.target)[0], Encoder(study.features, rows, start.scaling)
    strata = sampling_strata(target, measure)
    folds = [
        Fold(train, some_of_each(scored, strata, MOST_SCORED // FOLDS))
        for train, scored in split.folds()
    ]
    trials = Trials(encoder, target, folds, measure)
    steps = (part for _, part in progress.over(range(3 + len(folds) + len(SHAPES))))

    def attempt(weights: Floats, metric: str) -> Trial:
        return trials.best(weights, replace(start, metric=metric), next(steps))

    ones = np.ones((len(folds), len(names)))
    equal = min(attempt(ones, "euclidean"), attempt(ones, "manhattan"), key=LOSS)
    progress.show(equal.model)

    keys = units if times is None else _periods(times)
    learner = Learner.of(encoder, target, keys, split.forward)
    samples = [some_of_each(fold.train, strata, MOST_LEARNT) for fold in folds]
    learnt = np.array([learner.weights(sample, next(steps)) for sample in samples])
    # The weights are learnt for Manhattan distance, but under it a sentence's many small gaps add
    # up to those of several columns.
    has_text = any(column.is_text for column in study.features.worded)
    first, second = ("euclidean", "manhattan") if has_text else ("manhattan", "euclidean")
    tried = {shape: attempt(shape.of(learnt), first) for shape in SHAPES}
    shape = min(SHAPES, key=lambda shape: tried[shape].loss)
    best = min(attempt(shape.of(learnt), second), tried[shape], key=LOSS)
    worse = partial(clearly_above, others=best.losses, test_to_train=0, units=units[trials.rows])
    if not (worse(equal.losses, level=ONE_STANDARD_ERROR) and worse(trials.guessing())):
        return equal.model
    mean = np.average(learnt, axis=0, weights=[len(sample) for sample in samples])
    return replace(
        best.model, feature_weights=dict(zip(names, shape.of(mean).round(2), strict=True))
    )


def _periods(times: Floats) -> Ints:
    """Each row's period. Rows of one moment share theirs."""
    when = moments(times)
    return np.sort(when).searchsorted(when) * PERIODS // len(when)
