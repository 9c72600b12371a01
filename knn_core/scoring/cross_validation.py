"""One model's predictions for rows that it did not learn from, and their score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.adjustment import Adjustment, Trends
from knn_core.scoring.features import Features
from knn_core.scoring.measures import (
    MEASURES,
    can_score,
    check_measure,
    measures_for,
    score,
    score_answers,
    score_either,
)
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.significance import clearly_above, size_ratio
from knn_core.scoring.splits import TEST, Fold
from knn_core.support.checks import Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import counted, figures
from knn_core.voting import Answers, Voters, by_threshold, pinned, positive_class

if TYPE_CHECKING:
    from knn_core.scoring.study import Study


def predict_folds(
    features: Features,
    target: Target,
    folds: Sequence[Fold],
    model: Model,
    ks: Ints,
    progress: Progress = SILENT,
    shares: bool = False,
    positive_shares: bool = False,
) -> Iterator[tuple[Fold, Answers]]:
    """For each fold, learn everything from its training rows, then predict its scored rows."""
    model = pinned(model, target)
    for fold, part in progress.over(folds):
        encoder, known = Encoder.of(features, fold.train, model), target.take(fold.train)
        queries, used = (
            encoder.transform(features.take(fold.scored)),
            columns_in_use(encoder.weights),
        )
        trends = Trends.of(Adjustment.of(encoder, known, model), encoder.points, queries)
        voters = Voters(encoder.points[:, used], trends.removed_from(known), model)
        answers = trends.added_to(
            voters.answer(queries[:, used], ks, part, shares, positive_shares)
        )
        del encoder, voters  # or two folds' points would be held at once
        yield fold, answers


def columns_in_use(weights: Floats) -> slice | Ints:
    """The columns that a search must measure. A column with weight 0 would only slow it down."""
    return np.flatnonzero(weights) if weights.any() and not weights.all() else slice(None)


def scorable_folds(target: Target, folds: Sequence[Fold], measure: str) -> list[int]:
    """The indices of the folds that the measure can score. If there are none, those of all."""
    places = [n for n, fold in enumerate(folds) if can_score(target.take(fold.scored), measure)]
    return places or list(range(len(folds)))


def one_class_notes(target: Target, folds: Sequence[Fold], measure: str) -> tuple[str, ...]:
    """A note about the folds that cannot be scored because they hold only one class."""
    lost = sum(not can_score(target.take(fold.scored), measure) for fold in folds)
    cause = f"{MEASURES[measure].title} needs rows of both classes."
    if lost == len(folds):
        return (f"{cause} The scored rows have only one, so the score shown is that of chance.",)
    if lost:
        return (f"{cause} So it leaves out {counted(lost, 'fold')} with only one class.",)
    return ()


def baseline_scores(target: Target, folds: Sequence[Fold], measure: str, positive: int) -> Floats:
    """Each fold's score for always predicting the training rows' most common class, or their mean.

    R² is the exception. It is measured from the scored rows' own mean, so its baseline is 0 by
    definition. The training rows' mean can score far below 0 in a small fold or in a later period,
    which shows only that those rows vary little. RMSE is the measure to compare with that mean.
    """
    scores = []
    for fold in (folds[place] for place in scorable_folds(target, folds, measure)):
        constant = np.full((len(fold.scored), 1), target.take(fold.train).guess())
        scores.append(score_either(target.take(fold.scored), constant, constant, measure, positive))
    return np.zeros(len(scores)) if measure == "r2" else np.concatenate(scores)


def check_ks(ks: Iterable[int]) -> Ints:
    if not isinstance(ks, Iterable) or not (given := list(ks)):
        raise InputError("Give the values of k as a list with at least one value.")
    return np.array([check_k(k, np.iinfo(np.int64).max) for k in given])


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Predictions for held-out rows. Classes are places in `study.target.labels`."""

    k: int  # the model's, unless there were too few rows for it
    measure: str
    rows: Ints
    actual: NDArray
    predicted: NDArray
    scores: Floats  # one per fold
    baselines: Floats  # the same, for the baseline
    errors: Floats  # of a regression, each fold's RMSE; otherwise empty
    baseline_errors: Floats  # the same, for predicting the mean of the fold's training rows
    test_to_train: float  # the ratio of the folds' sizes, for `clearly_above`
    distance_ties: int
    notes: tuple[str, ...]
    shares: Floats | None = None  # of two classes, the positive one's share of each row's vote
    positive: int | None = None

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def spread(self) -> float:
        """The standard deviation over the folds."""
        return float(self.scores.std())

    @property
    def baseline(self) -> float:
        return float(self.baselines.mean())

    @property
    def beats_baseline(self) -> bool:
        """Whether it is significantly better than the baseline."""
        if not len(self.errors):
            return clearly_above(self.scores, self.baselines, self.test_to_train)
        # As shares of their sum, so that a fold with large values counts no more than another.
        both = self.errors + self.baseline_errors
        both[both == 0] = 1
        return clearly_above(self.baseline_errors / both, self.errors / both, self.test_to_train)

    @property
    def baseline_clause(self) -> str:
        """A clause that gives the baseline. For a regression, it is in the target's units."""
        if not len(self.errors):
            return f"the baseline scores {MEASURES[self.measure].text(self.baseline)}"
        error, baseline_error = self.error_texts
        return f"the typical error (RMSE) is {error}, and that of the baseline is {baseline_error}"

    @property
    def error_texts(self) -> tuple[str, str]:
        """A regression's mean RMSE and that of its baseline, formatted for a sentence."""
        return figures(self.errors.mean(), 3), figures(self.baseline_errors.mean(), 3)


@dataclass(frozen=True, eq=False)
class Evaluations:
    """An `Evaluation` at each of several k, from one search per fold."""

    ks: Ints  # rising, and none above `largest_k`
    largest_k: int
    measure: str
    rows: Ints
    actual: Target
    predicted: NDArray  # ks × rows
    shares: Floats  # the same, for the positive one of two classes; otherwise it has no rows
    positive: int
    folds: tuple[Ints, ...]  # for each that is scored, its places among the rows
    scores: Floats  # folds × ks
    baselines: Floats
    errors: Floats  # folds × ks, for a regression; otherwise it has no rows
    baseline_errors: Floats
    test_to_train: float
    distance_ties: Ints
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        study: "Study",
        folds: Sequence[Fold],
        model: Model,
        ks: Iterable[int],
        measure: str | None = None,
        progress: Progress = SILENT,
    ) -> "Evaluations":
        usable = np.unique(np.minimum(check_ks(ks), min(len(fold.train) for fold in folds)))
        found = predict_folds(
            study.features, study.target, folds, model, usable, progress, positive_shares=True
        )
        return cls.gather(study.target, folds, found, model, usable, measure)

    @classmethod
    def gather(
        cls,
        target: Target,
        folds: Sequence[Fold],
        found: Iterable[tuple[Fold, Answers]],
        model: Model,
        ks: Ints,
        measure: str | None = None,
    ) -> "Evaluations":
        """Join the predictions of all folds and score them, by default with the main measure."""
        measure = check_measure(measure or measures_for(target)[0], target)
        positive = positive_class(target, model)
        rows = np.sort(np.concatenate([fold.scored for fold in folds]))
        kind = np.min_scalar_type(len(target.labels)) if target.is_classes else np.float64
        predicted = np.empty((len(ks), len(rows)), kind)
        shares = np.empty((len(rows), len(ks) if len(target.labels) == 2 else 0))
        places, scores, errors, ties = [], [], [], np.zeros(len(ks), np.int64)
        for fold, answers in found:
            places.append(at := np.searchsorted(rows, fold.scored))
            predicted[:, at], shares[at] = answers.predicted.T, answers.positive_shares
            scores.append(score_answers(target.take(fold.scored), answers, measure, positive))
            if not target.is_classes:
                errors.append(score(target.take(fold.scored), answers.predicted, "rmse"))
            ties += answers.distance_ties
        scorable = scorable_folds(target, folds, measure)
        return cls(
            ks=ks,
            largest_k=min(len(fold.train) for fold in folds),
            measure=measure,
            rows=rows,
            actual=target.take(rows),
            predicted=predicted,
            shares=shares.T,
            positive=positive,
            folds=tuple(places[place] for place in scorable),
            scores=np.array(scores)[scorable],
            baselines=baseline_scores(target, folds, measure, positive),
            errors=np.reshape(errors, (-1, len(ks))),
            baseline_errors=baseline_scores(target, folds, "rmse", 0) if errors else np.empty(0),
            test_to_train=size_ratio(folds),
            distance_ties=ties,
            notes=one_class_notes(target, folds, measure),
        )

    @property
    def baseline(self) -> float:
        return float(self.baselines.mean())

    def at(self, k: int, threshold: float | None = None) -> Evaluation:
        """At one k and, for two classes, under a threshold in place of the model's own rule."""
        used = k if k in self.ks else min(k, self.largest_k)
        if used not in self.ks:
            raise InputError(f"k = {k} was not among the values that were searched.")
        place = int(np.searchsorted(self.ks, used))
        note = f"k = {used} is used instead of {k}, because there are no more training rows."
        predicted, scores = self.predicted[place], self.scores[:, place]
        shares = self.shares[place].copy() if len(self.shares) else None
        if shares is not None and threshold is not None:
            predicted = by_threshold(shares, threshold, self.positive)
            if not MEASURES[self.measure].of_shares:
                parts = [(self.actual.take(at), predicted[at, None]) for at in self.folds]
                scores = np.concatenate([score(*part, self.measure) for part in parts])
        return Evaluation(
            k=used,
            measure=self.measure,
            rows=self.rows,
            actual=self.actual.values,
            predicted=predicted.astype(self.actual.values.dtype),
            scores=scores,
            baselines=self.baselines,
            errors=self.errors[:, place],
            baseline_errors=self.baseline_errors,
            test_to_train=self.test_to_train,
            distance_ties=int(self.distance_ties[place]),
            notes=(note, *self.notes) if used < k else self.notes,
            shares=shares,
            positive=None if shares is None else self.positive,
        )


def cross_validate(
    study: "Study", model: Model, measure: str | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Predict each training row from the other folds. The test rows are not touched."""
    folds = study.split.folds()
    return Evaluations.of(study, folds, model, [model.k], measure, progress).at(model.k)


def score_test_rows(
    study: "Study", model: Model, measure: str | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Predict the test rows from all the training rows: the last step, once k is chosen."""
    fold = study.split.fold(TEST)
    if not len(fold.scored):
        raise InputError("There are no test rows.")
    return Evaluations.of(study, [fold], model, [model.k], measure, progress).at(model.k)
