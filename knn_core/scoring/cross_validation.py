"""One model's predictions for rows that it did not learn from, and their score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.measures import check_measure, score
from knn_core.scoring.preparation import Encoder, Features
from knn_core.scoring.splits import TEST, Fold
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Answers, Voters


def predict_fold(
    features: Features,
    target: Target,
    fold: Fold,
    model: Model,
    ks: Ints,
    progress: Progress = SILENT,
) -> Answers:
    """Learn everything from the fold's training rows, then predict its scored rows."""
    encoder = Encoder(features, fold.train, model.scaling)
    voters = Voters(encoder.points, target.take(fold.train), model)
    return voters.answer(encoder.transform(features.take(fold.scored)), ks, progress)


def baseline_score(target: Target, fold: Fold, measure: str) -> float:
    """The score for always answering the training rows' commonest class, or their mean."""
    guesses = np.full((len(fold.scored), 1), target.take(fold.train).guess())
    return float(score(target.take(fold.scored), guesses, measure)[0])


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


def cross_validate(
    study: Study, model: Model, measure: str | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Predict each training row from the other folds. The test rows are not touched."""
    return _evaluate(study, study.split.folds(), model, measure, progress)


def score_test_rows(
    study: Study, model: Model, measure: str | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Predict the test rows from all the training rows: the last step, once k is chosen."""
    fold = study.split.fold(TEST)
    if not len(fold.scored):
        raise InputError("No rows were held out for testing.")
    return _evaluate(study, [fold], model, measure, progress)


def _evaluate(
    study: Study, folds: list[Fold], model: Model, measure: str | None, progress: Progress
) -> Evaluation:
    target, measure = study.target, check_measure(measure, study.target)
    k = min(model.k, *(len(fold.train) for fold in folds))
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    answers = [
        predict_fold(study.features, target, fold, model, np.array([k]), part)
        for fold, part in progress.over(folds)
    ]
    scores = [
        score(target.take(fold.scored), answer.predicted, measure)[0]
        for fold, answer in zip(folds, answers, strict=True)
    ]
    rows = np.concatenate([fold.scored for fold in folds])
    order = np.argsort(rows)
    note = f"k = {k} is used instead of {model.k}: there are no more training rows to ask."
    return Evaluation(
        k=k,
        measure=measure,
        rows=rows[order],
        actual=target.values[rows[order]],
        predicted=np.concatenate([answer.predicted[:, 0] for answer in answers])[order],
        scores=np.array(scores),
        baseline=float(np.mean([baseline_score(target, fold, measure) for fold in folds])),
        distance_ties=sum(int(answer.distance_ties[0]) for answer in answers),
        notes=(note,) if k < model.k else (),
    )
