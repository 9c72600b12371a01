"""Choosing k: cross-validated scores for every k from one search per fold."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv

from knn_core.model import Model
from knn_core.scoring.copies import copy_units
from knn_core.scoring.cross_validation import (
    baseline_scores,
    check_ks,
    one_class_notes,
    predict_folds,
    scorable_folds,
)
from knn_core.scoring.features import Features
from knn_core.scoring.measures import MEASURES, check_measure, measures_for, score_answers
from knn_core.scoring.significance import size_ratio
from knn_core.scoring.splits import Fold, split_rows
from knn_core.scoring.study import Study, features_and_target
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import counted
from knn_core.voting import positive_class


@dataclass(frozen=True, eq=False)
class KCurve:
    """Cross-validated scores: one row per fold, one column per k."""

    ks: Ints
    scores: Floats
    measure: str
    distance_ties: Ints  # per k, the scored rows whose k-th neighbour is no nearer than the next
    notes: tuple[str, ...] = ()
    test_to_train: float = 0.25  # the ratio of the folds' sizes, for `clearly_above`

    @property
    def mean(self) -> Floats:
        return self.scores.mean(axis=0)

    @property
    def spread(self) -> Floats:
        """The standard deviation over the folds."""
        return self.scores.std(axis=0)

    @property
    def best_k(self) -> int:
        """The k with the best mean score: the smallest among equals."""
        order = np.argsort(self.ks)
        return int(self.ks[order][MEASURES[self.measure].best(self.mean[order])])

    def at(self, k: int) -> float:
        """The mean score at one of the ks."""
        return float(self.mean[self.ks == k][0])

    def only(self, ks: Iterable[int]) -> "KCurve":
        """The same curve at those of its ks that are among these."""
        keep = np.isin(self.ks, list(ks))
        return replace(
            self,
            ks=self.ks[keep],
            scores=self.scores[:, keep],
            distance_ties=self.distance_ties[keep],
        )


Curves = Mapping[str, KCurve]  # by measure


def k_curve(
    X: ArrayLike,
    y: ArrayLike,
    ks: Iterable[int],
    *,
    task: str,
    scaling: str = "standard",
    cv: Any = None,
    metric: str = "euclidean",
    weights: str = "uniform",
    ties: str = "first",
    measure: str | None = None,
    text: Collection[Any] = (),
    multiple: Collection[Any] = (),
) -> KCurve:
    """Cross-validate KNN at each k, filling, scaling and encoding inside each fold.

    `cv` is anything that scikit-learn takes, used as given. By default there are five seeded,
    shuffled folds, stratified for classes, that keep copies of a row together. `measure` is
    accuracy or R² unless another of `MEASURES` is named. A k above the size of the smallest
    training part is left out, and the curve's `notes` say so. `text` and `multiple` name the
    columns of sentences and of several answers, as a `Dataset` does.
    """
    model = Model(metric=metric, weights=weights, ties=ties, scaling=scaling)
    features, target = features_and_target(X, y, task, text, multiple)
    measure = check_measure(measure, target)
    notes: tuple[str, ...] = ()
    if cv is None:
        no_test = np.zeros(len(target), np.bool_)
        split = split_rows(target, copy_units(features, target), is_test=no_test, sample=False)
        folds, notes = split.folds(), split.notes
    else:
        folds = _given_folds(cv, features, target)
    curve = score_folds(features, target, folds, model, ks, [measure])[measure]
    return replace(curve, notes=notes + curve.notes)


def validation_curves(
    study: Study,
    model: Model,
    ks: Iterable[int],
    measures: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Curves:
    """The cross-validated curve for these measures, or for all. The model's k is ignored."""
    measures, folds = measures or measures_for(study.target), study.split.folds()
    return score_folds(study.features, study.target, folds, model, ks, measures, progress)


def main_curve(
    study: Study, model: Model, ks: Iterable[int], progress: Progress = SILENT
) -> KCurve:
    """The cross-validated curve for the main measure. `progress` is shown no partial results."""
    measure = measures_for(study.target)[0]
    return validation_curves(study, model, ks, [measure], Progress(progress.advance))[measure]


def training_curves(
    study: Study,
    model: Model,
    ks: Iterable[int],
    measures: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Curves:
    """The training score: each row is predicted with itself among its neighbours."""
    train = study.split.train
    fold = Fold(train, train[study.split.scored[train]])
    measures = measures or measures_for(study.target)
    return score_folds(study.features, study.target, [fold], model, ks, measures, progress)


def baseline(study: Study, measure: str, model: Model | None = None) -> float:
    """The cross-validated score for always predicting the most common class, or the mean."""
    positive = positive_class(study.target, model)
    return float(baseline_scores(study.target, study.split.folds(), measure, positive).mean())


def score_folds(
    features: Features,
    target: Target,
    folds: Sequence[Fold],
    model: Model,
    ks: Iterable[int],
    measures: Sequence[str],
    progress: Progress = SILENT,
) -> Curves:
    """A curve for each measure, shown to `progress` as each fold adds its row."""
    usable, notes = _usable_ks(ks, min(len(fold.train) for fold in folds))
    scores: dict[str, list[Floats]] = {measure: [] for measure in measures}
    ties = np.zeros(len(usable), np.int64)
    positive, ranked = positive_class(target, model), any(MEASURES[m].of_shares for m in measures)
    scorable = {measure: scorable_folds(target, folds, measure) for measure in measures}
    remarks = {measure: notes + one_class_notes(target, folds, measure) for measure in measures}
    ratio = size_ratio(folds)
    found = predict_folds(features, target, folds, model, usable, progress, positive_shares=ranked)
    for place, (fold, answers) in enumerate(found):
        ties = ties + answers.distance_ties
        for measure, rows in scores.items():
            if place in scorable[measure]:
                rows.append(score_answers(target.take(fold.scored), answers, measure, positive))
        if all(scores.values()):
            curves = {
                m: KCurve(usable, np.array(scores[m]), m, ties, remarks[m], ratio) for m in scores
            }
            progress.show(curves)
    return curves


def _usable_ks(ks: Iterable[int], largest: int) -> tuple[Ints, tuple[str, ...]]:
    asked = check_ks(ks)
    cause = f"one fold is predicted from only {counted(largest, 'training row')}"
    if asked.min() > largest:
        raise InputError(f"The smallest k is {asked.min()}, but {cause}.")
    usable = asked[asked <= largest]
    note = f"The curve stops at k = {usable.max()}, because {cause}."
    return usable, (note,) if len(usable) < len(asked) else ()


def _given_folds(cv: Any, features: Features, target: Target) -> list[Fold]:
    rows = np.arange(len(target))
    try:
        splitter = check_cv(cv, target.values, classifier=target.is_classes)
        pairs = splitter.split(features.numbers, target.values)
        folds = [Fold(rows[train], rows[scored]) for train, scored in pairs]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"The folds cannot be made. {error}") from None
    if not folds or not all(len(fold.train) and len(fold.scored) for fold in folds):
        raise InputError("There must be a fold, and each needs rows to train on and rows to score.")
    return folds
