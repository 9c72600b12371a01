"""Tuning: choosing k, the metric, the vote, the feature weights, the ranks and the adjustment.

The rows are divided into folds of the study's own kind. Feature weights and the adjustment are
learnt without each fold and scored on it, so that they cannot overfit. If the learnt weights beat
equal weights and the baseline, the model gets their average over the folds, which varies less. The
best trial must also beat the plain model with k = 5. Otherwise the plain model is kept.
"""

from collections.abc import Collection
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from knn_core.model import Model
from knn_core.scoring.correlation import relevance
from knn_core.scoring.measures import measures_for, sampling_strata
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.ranks import Ranks
from knn_core.scoring.scaler import scale
from knn_core.scoring.significance import LEVEL, clearly_above
from knn_core.scoring.splits import Fold, moments, some_rows, split_rows, stratified_sample
from knn_core.scoring.study import Study
from knn_core.scoring.trials import Trial, Trials
from knn_core.scoring.weight_learning import WeightLearner
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target

FOLDS = 5
PERIODS = 18  # three for each fold in time, so that even the first contains earlier rows
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 1000, 20_000, 1_000_000  # in the sample of a large table
MOST_SCORED, MOST_LEARNT = 3000, 2000
HALF_A_STANDARD_ERROR = 0.31  # as a level of `clearly_above`; its default needs about two
ROWS_TO_A_COLUMN = 3  # with fewer, the best of many trials is often only the luckiest
METRICS_TRIED = "euclidean", "manhattan"
SKEWED = 1  # the skewness beyond which a column is usually called highly skewed
LIGHTEST = 0.01  # in an adjusted model, where 0 would take a column out of the trend as well
LOSS = attrgetter("loss")


class WeightShape(NamedTuple):
    """A transformation that makes learnt weights weaker or stronger."""

    floor: float  # below this part of the largest, a weight becomes 0
    power: float  # under 1, it draws the weights towards each other, and over 1 apart

    def of(self, weights: Floats) -> Floats:
        weights = weights / weights.max(axis=-1, keepdims=True)
        return np.where(weights < self.floor, 0, weights**self.power)


# For tables where few columns matter, where most do, and where one outweighs the rest.
SHAPES = (WeightShape(0.1, 1), WeightShape(0.03, 0.5), WeightShape(0.1, 2))


def tune_study(
    study: Study,
    progress: Progress = SILENT,
    start: Model = Model(),  # noqa: B008
    left_out: Collection[Any] = (),
) -> Model:
    """The best model found on the training rows. The best so far is shown to `progress`."""
    return tune_rows(study, study.split.train, start, progress, left_out)


def tune_rows(
    study: Study,
    rows: Ints,
    start: Model,
    progress: Progress = SILENT,
    left_out: Collection[Any] = (),
) -> Model:
    """Choose from these rows alone. The scaling, tie rule and threshold of `start` are kept.

    The columns that are `left_out` get a weight of 0, and no trial sees them.
    """
    most = np.clip(MOST_CELLS // encoded_width(study.features), FEWEST_ROWS, MOST_ROWS)
    rows, names = some_rows(rows, int(most)), study.features.names
    target, units = study.target.take(rows), study.units[rows]
    times = None if study.times is None else study.times[rows]
    kept = {name: getattr(start, name) for name in ("ties", "scaling", "threshold", "positive")}
    allowed = np.array([name not in left_out for name in names], np.float64)
    start = Model(feature_weights=dict(zip(names, allowed, strict=True)), **kept)
    try:
        split = split_rows(target, units, FOLDS, 0, np.zeros(len(rows), np.bool_), False, times)
    except InputError:  # too few rows to compare anything
        return replace(start, k=min(start.k, len(rows)))

    measure = measures_for(study.target)[0]
    strata = sampling_strata(target, measure)
    folds = [
        Fold(train, stratified_sample(scored, strata, MOST_SCORED // FOLDS))
        for train, scored in split.folds()
    ]
    trials = Trials(Encoder.of(study.features, rows, start), target, folds, measure)
    most_trials = len(SHAPES) + (5 if target.is_classes else 8)
    steps = (part for _, part in progress.over(range(most_trials + len(folds))))

    def attempt(weights: Floats, model: Model, **changes: Any) -> Trial:
        return trials.best(weights, replace(model, **changes), next(steps))

    def beats(trial: Trial, losses: Floats, level: float = LEVEL) -> bool:
        return clearly_above(losses, trial.losses, 0, level, units[trials.rows])

    plain, ones = trials.plain(start, next(steps)), np.ones((len(folds), len(names)))
    equal = min((attempt(ones, start, metric=name) for name in METRICS_TRIED), key=LOSS)
    if not target.is_classes:
        equal = min(equal, attempt(ones, equal.model, adjusted=True), key=LOSS)
    if skewed := worth_ranking(trials.encoder, target):
        model = replace(equal.model, ranked=skewed)
        of_ranks = replace(trials, encoder=Encoder.of(study.features, rows, model))
        if beats(ranked := of_ranks.best(ones, model, next(steps)), equal.losses):
            trials, equal = of_ranks, ranked
    progress.show(equal.model)

    keys = units if times is None else _periods(times)
    standard, factors = _standardised(trials.encoder, equal.model)
    learner = WeightLearner.of(standard, target, keys, split.forward)
    samples = [stratified_sample(fold.train, strata, MOST_LEARNT) for fold in folds]
    pairs = zip(trials.targets(equal.model.adjusted), samples, strict=True)
    learnt = np.array([replace(learner, target=own).weights(s, next(steps)) for own, s in pairs])
    # The weights are learnt for Manhattan distance. But in that metric, the many small differences
    # between two sentences add up to as much as several columns.
    has_text = any(column.is_text for column in study.features.worded)
    first, second = METRICS_TRIED if has_text else METRICS_TRIED[::-1]
    tried = {
        shape: attempt(shape.of(learnt) * factors, equal.model, metric=first) for shape in SHAPES
    }
    shape = min(SHAPES, key=lambda shape: tried[shape].loss)
    weights = shape.of(learnt) * factors
    best = min(attempt(weights, equal.model, metric=second), tried[shape], key=LOSS)
    if not target.is_classes:
        best = min(best, attempt(weights, best.model, adjusted=not best.model.adjusted), key=LOSS)
    lightest = LIGHTEST if best.model.adjusted else 0
    if lightest and not weights.all():  # score the weights as the model will have them
        best = trials.exactly(shape.of(learnt).clip(lightest) * factors, best.model, next(steps))

    if beats(best, equal.losses, HALF_A_STANDARD_ERROR) and beats(best, trials.baseline_losses()):
        mean = shape.of(np.average(learnt, axis=0, weights=[len(sample) for sample in samples]))
        mean = mean.round(2).clip(lightest) * factors * allowed
        rounded = [float(f"{weight:.3g}") for weight in mean / mean.max()]
        model = replace(best.model, feature_weights=dict(zip(names, rounded, strict=True)))
    else:
        best, model = equal, equal.model
    if len(rows) >= ROWS_TO_A_COLUMN * len(names):
        return model if beats(best, plain.losses, HALF_A_STANDARD_ERROR) else plain.model
    # With so many columns, every vote is close. A model can then have a lower Brier score without
    # being more accurate.
    more_accurate = measure != "accuracy" or clearly_above(
        plain.mistakes, best.mistakes, 0, LEVEL, units[trials.rows]
    )
    return model if more_accurate and beats(best, plain.losses) else plain.model


def _standardised(encoder: Encoder, model: Model) -> tuple[Encoder, Floats]:
    """Return the standardised rows, and factors that convert their weights to the model's scaling.

    Weights are learnt and rounded on standardised rows, where a small weight has a small effect.
    """
    factors = np.ones(len(encoder.features.names))
    if model.scaling == "standard":
        return encoder, factors
    standard = Encoder.of(encoder.features, encoder.rows, replace(model, scaling="standard"))
    factors[: len(encoder.features.numeric)] = encoder.scaler.spread / standard.scaler.spread
    return standard, factors


def worth_ranking(encoder: Encoder, target: Target) -> list[Any]:
    """The skewed columns whose ranks are more related to the target than their values are."""
    features = encoder.features
    columns = scale(encoder.points[:, : len(features.numeric)], "standard")
    skews = np.einsum("ij,ij,ij->j", columns, columns, columns) / len(columns)
    found = []
    for place in np.flatnonzero(np.abs(skews) > SKEWED):
        ranks, values = Ranks.fit(columns[:, place]), columns[:, place]
        if len(ranks.values) > 2:  # or ranking would change nothing
            of_values, of_ranks = relevance(np.c_[values, ranks.transform(values)], target)
            if of_ranks > of_values:
                found.append(features.numeric[place])
    return found


def _periods(times: Floats) -> Ints:
    """Each row's period. Rows of one moment share theirs."""
    when = moments(times)
    return np.sort(when).searchsorted(when) * PERIODS // len(when)
