"""One model's predictions for rows that it did not learn from, and their score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.measures import check_measure, score
from knn_core.scoring.preparation import Encoder, Features
from knn_core.scoring.splits import TEST, Fold
from knn_core.scoring.study import Study
from knn_core.scoring.target import Target
from knn_core.search import Index
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.voting import average, vote

# Queries go in blocks: small enough to bound memory and report progress, and large enough that
# the search's set-up for each does not count.
BLOCK_ROWS, BLOCK_CELLS = 8192, 1_000_000
# Distances this close, relatively, might come in the other order from another program.
NEARLY = 1e-9


@dataclass(frozen=True)
class Predictions:
    """For each query (rows) at each k asked for (columns)."""

    values: NDArray  # places among the labels, or numbers
    distance_ties: Ints  # per k, the queries whose k-th neighbour is no nearer than the next


class Voters:
    """Encoded training rows with their targets, ready to answer for any k."""

    def __init__(self, points: Floats, target: Target, model: Model) -> None:
        self.target, self.model = target, model
        self.index = Index(points, model.metric)

    def blocks(
        self, queries: Floats, k: int, progress: Progress = SILENT
    ) -> Iterator[tuple[Floats, Ints]]:
        """The neighbours' distances and places, for one block of queries after another."""
        size = max(1, min(BLOCK_ROWS, BLOCK_CELLS // max(k, len(self.target.labels))))
        for block, _ in progress.over(np.array_split(queries, -(-len(queries) // size))):
            yield self.index.query(block, k)

    def decide(self, distances: Floats, places: Ints) -> NDArray:
        """The prediction for each query (rows) at each k (column k − 1)."""
        values, model = self.target.values[places], self.model
        if self.target.is_classes:
            classes = len(self.target.labels)
            return vote(distances, values, classes, model.weights, model.ties).winners
        return average(distances, values, model.weights)

    def predict(self, queries: Floats, ks: Ints, progress: Progress = SILENT) -> Predictions:
        """One search serves every k. It goes one neighbour further, to notice ties."""
        values, ties = [], np.zeros(len(ks), np.int64)
        reach = min(int(ks.max()) + 1, len(self.target))
        for distances, places in self.blocks(queries, reach, progress):
            values.append(self.decide(distances, places)[:, ks - 1])
            ties += count_ties(distances)[ks - 1]
        return Predictions(np.concatenate(values), ties)


def count_ties(distances: Floats) -> Ints:
    """For each place, the queries whose neighbour there is no nearer than their next."""
    level = distances[:, :-1] >= distances[:, 1:] * (1 - NEARLY)
    return np.append(level.sum(axis=0), 0)


def predict_fold(
    features: Features,
    target: Target,
    fold: Fold,
    model: Model,
    ks: Ints,
    progress: Progress = SILENT,
) -> Predictions:
    """Learn everything from the fold's training rows, then predict its scored rows."""
    encoder = Encoder(features, fold.train, model.scaling)
    voters = Voters(encoder.points, target.take(fold.train), model)
    return voters.predict(encoder.transform(features.take(fold.scored)), ks, progress)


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
        score(target.take(fold.scored), answer.values, measure)[0]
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
        predicted=np.concatenate([answer.values[:, 0] for answer in answers])[order],
        scores=np.array(scores),
        baseline=float(np.mean([baseline_score(target, fold, measure) for fold in folds])),
        distance_ties=sum(int(answer.distance_ties[0]) for answer in answers),
        notes=(note,) if k < model.k else (),
    )
