"""One model's predictions for rows that it did not learn from, and their score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.measures import check_measure, score
from knn_core.scoring.preparation import Encoder, Features
from knn_core.scoring.splits import TEST, Fold
from knn_core.support.checks import Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Answers, Voters

if TYPE_CHECKING:
    from knn_core.scoring.study import Study


def predict_folds(
    features: Features,
    target: Target,
    folds: Sequence[Fold],
    model: Model,
    ks: Ints,
    progress: Progress = SILENT,
) -> Iterator[tuple[Fold, Answers]]:
    """For each fold, learn everything from its training rows, then predict its scored rows."""
    for fold, part in progress.over(folds):
        encoder = Encoder(features, fold.train, model.scaling)
        voters = Voters(encoder.points, target.take(fold.train), model)
        answers = voters.answer(encoder.transform(features.take(fold.scored)), ks, part)
        del encoder, voters  # or two folds' points would be held at once
        yield fold, answers


def baseline_score(target: Target, fold: Fold, measure: str) -> float:
    """The score for always answering the training rows' commonest class, or their mean."""
    guesses = np.full((len(fold.scored), 1), target.take(fold.train).guess())
    return float(score(target.take(fold.scored), guesses, measure)[0])


def check_ks(ks: Iterable[int]) -> Ints:
    if not isinstance(ks, Iterable) or not (given := list(ks)):
        raise InputError("Give the values of k to try as a list, with at least one in it.")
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
    baseline: float
    distance_ties: int
    notes: tuple[str, ...]

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def spread(self) -> float:
        """The standard deviation over the folds."""
        return float(self.scores.std())


@dataclass(frozen=True, eq=False)
class Evaluations:
    """An `Evaluation` at each of several k, from one search per fold."""

    ks: Ints  # rising, and none above `largest_k`
    largest_k: int
    measure: str
    rows: Ints
    actual: NDArray
    predicted: NDArray  # ks × rows
    scores: Floats  # folds × ks
    baseline: float
    distance_ties: Ints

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
        target, measure = study.target, check_measure(measure, study.target)
        largest = min(len(fold.train) for fold in folds)
        usable = np.unique(np.minimum(check_ks(ks), largest))
        rows = np.sort(np.concatenate([fold.scored for fold in folds]))
        kind = np.min_scalar_type(len(target.labels)) if target.is_classes else np.float64
        predicted = np.empty((len(usable), len(rows)), kind)
        scores, ties = [], np.zeros(len(usable), np.int64)
        for fold, answers in predict_folds(study.features, target, folds, model, usable, progress):
            predicted[:, np.searchsorted(rows, fold.scored)] = answers.predicted.T
            scores.append(score(target.take(fold.scored), answers.predicted, measure))
            ties += answers.distance_ties
        baseline = float(np.mean([baseline_score(target, fold, measure) for fold in folds]))
        actual = target.values[rows]
        return cls(
            usable, largest, measure, rows, actual, predicted, np.array(scores), baseline, ties
        )

    def at(self, k: int) -> Evaluation:
        used = min(k, self.largest_k)
        if used not in self.ks:
            raise InputError(f"k = {k} was not among the values that were searched.")
        place = int(np.searchsorted(self.ks, used))
        note = f"k = {used} is used instead of {k}: there are no more training rows to ask."
        return Evaluation(
            k=used,
            measure=self.measure,
            rows=self.rows,
            actual=self.actual,
            predicted=self.predicted[place].astype(self.actual.dtype),
            scores=self.scores[:, place],
            baseline=self.baseline,
            distance_ties=int(self.distance_ties[place]),
            notes=(note,) if used < k else (),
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
        raise InputError("No rows were held out for testing.")
    return Evaluations.of(study, [fold], model, [model.k], measure, progress).at(model.k)
