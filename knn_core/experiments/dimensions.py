"""Why many dimensions hurt: distances concentrate, and noise drowns the columns that matter."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_core.experiments.reduction import most_relevant, principal_axes
from knn_core.model import Model
from knn_core.scoring.curves import baseline
from knn_core.scoring.measures import check_measure, score
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.scaler import Scaler
from knn_core.scoring.splits import Fold
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

DIMENSIONS = (
    *(1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80),
    *(100, 120, 150, 200, 250, 300, 400, 500, 600, 800, 1000),
)
POINTS, QUERIES = 500, 40
BIN_EDGES = np.arange(78) / 25.5  # in multiples of the mean distance, which is mid-bin

NOISE_COLUMNS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)
DRAWS = 10
NOISE_ROWS = 1000
REMEDIES = ("none", "selection", "pca")


def cube_edge(share: float, dimensions: float) -> float:
    """The edge of a cube that holds a share of points spread evenly through the unit cube."""
    return share ** (1 / dimensions)


def nearest_in_ball(points: int, dimensions: int) -> float:
    """The median distance from the centre of the unit ball to the nearest of uniform points."""
    return (1 - 0.5 ** (1 / points)) ** (1 / dimensions)


@dataclass(frozen=True, eq=False)
class Concentration:
    """Distances from random queries to random points in a cube: one row per dimension."""

    dimensions: Ints
    histograms: Floats  # the share of distances in each bin of `BIN_EDGES`
    ratios: Floats  # nearest / farthest, for each query


def concentration(
    metric: str = "euclidean", dimensions: Sequence[int] = DIMENSIONS, seed: int = 0
) -> Concentration:
    """Measure every distance from `QUERIES` points to `POINTS` others, in more and more columns."""
    # About the origin, so that under cosine the directions are spread evenly too.
    cloud = np.random.default_rng(seed).uniform(-0.5, 0.5, (POINTS + QUERIES, max(dimensions)))
    histograms, ratios = [], []
    for count in dimensions:
        distances, _ = nearest(cloud[:POINTS, :count], cloud[POINTS:, :count], POINTS, metric)
        histograms.append(np.histogram(distances / distances.mean(), BIN_EDGES)[0] / distances.size)
        ratios.append(distances[:, 0] / distances[:, -1])
    return Concentration(np.array(dimensions), np.array(histograms), np.array(ratios))


@dataclass(frozen=True)
class Contrast:
    """How near the nearest row is in real data, as a share of the distance to the farthest."""

    dimensions: int
    rows: int
    ratio: float  # the mean over the rows of one fold, measured against the other folds


def contrast(study: Study, model: Model) -> Contrast:
    """The same measurement on a study, on about as many rows as `concentration` has points."""
    study = study.training_sample(POINTS * study.split.n_folds // (study.split.n_folds - 1))
    fold = study.split.fold(0)
    points, queries = _encoded(study, fold, model)
    distances, _ = nearest(points, queries, len(points), model.metric)
    near, far = distances[:, 0], distances[:, -1]
    ratios = np.divide(near, far, out=np.ones(len(far)), where=far > 0)
    return Contrast(points.shape[1], len(points), float(ratios.mean()))


@dataclass(frozen=True, eq=False)
class NoiseResult:
    """Cross-validated results, each with one row per draw of the noise and one column per count."""

    study: Study  # the rows used: the training rows, or a sample of them
    k: int
    keep: int
    narrowest: int  # the fewest encoded columns in any fold, before noise
    measure: str
    baseline: float
    counts: Ints
    scores: Mapping[str, Floats]  # by remedy
    survivors: Floats  # the share of a row's k neighbours that it still has, with no remedy
    distance_ties: int  # the most rows, for any score, whose k-th neighbour ties with the next

    @property
    def chance(self) -> float:
        """The share of neighbours that would survive if the new ones were picked at random."""
        return float(np.mean([self.k / len(fold.train) for fold in self.study.split.folds()]))


def usual_keep(study: Study) -> int:
    """How many columns a remedy keeps unless told otherwise."""
    return min(max(len(study.features.names) // 2, 2), 30)


def add_noise(
    study: Study,
    model: Model,
    keep: int,
    counts: Sequence[int] = NOISE_COLUMNS,
    draws: int = DRAWS,
    progress: Progress = SILENT,
) -> NoiseResult:
    """Cross-validate with more and more columns of standard normal noise, scaled like the rest.

    Each remedy cuts the columns down to `keep`, inside each fold. Results so far are shown to
    `progress` after each draw, those with no remedy first.
    """
    study = study.training_sample(NOISE_ROWS)
    model = replace(model, k=check_k(min(model.k, study.split.largest_k), len(study.target)))
    measure = check_measure(None, study.target)
    trials = [_Trial(study, fold, model, keep) for fold in study.split.folds()]
    result = NoiseResult(
        study=study,
        k=model.k,
        keep=keep,
        narrowest=min(trial.points.shape[1] for trial in trials),
        measure=measure,
        baseline=baseline(study, measure),
        counts=np.array(counts),
        scores={},
        survivors=np.empty((0, len(counts))),
        distance_ties=0,
    )
    # The plain draws are quick, so they all come first; the two remedies then take turns.
    steps = [(REMEDIES[0], draw) for draw in range(draws)]
    steps += [(remedy, draw) for draw in range(draws) for remedy in REMEDIES[1:]]
    for (remedy, draw), part in progress.over(steps):
        noise = np.random.default_rng(draw).standard_normal((len(study.target), max(counts)))
        outcomes = [list(trial.run(noise, counts, remedy)) for trial, _ in part.over(trials)]
        scores, survivors, _ = np.mean(outcomes, axis=0).T
        ties = int(np.sum(outcomes, axis=0)[:, 2].max())
        result = replace(result, distance_ties=max(result.distance_ties, ties))
        earlier = result.scores.get(remedy, np.empty((0, len(counts))))
        result = replace(result, scores={**result.scores, remedy: np.vstack([earlier, scores])})
        if remedy == "none":
            result = replace(result, survivors=np.vstack([result.survivors, survivors]))
        progress.show(result)
    return result


class _Trial:
    """One fold, encoded once, to which noise is added again and again."""

    def __init__(self, study: Study, fold: Fold, model: Model, keep: int) -> None:
        self.fold, self.model, self.keep = fold, model, keep
        self.known, self.actual = study.target.take(fold.train), study.target.take(fold.scored)
        self.points, self.queries = _encoded(study, fold, model)
        _, neighbours = nearest(self.points, self.queries, model.k, model.metric)
        self.was_neighbour = np.zeros((len(self.queries), len(self.points)), np.bool_)
        np.put_along_axis(self.was_neighbour, neighbours, True, axis=1)

    def run(self, noise: Floats, counts: Sequence[int], remedy: str) -> Iterator[list[float]]:
        """For each count of noise columns, the score, the share of survivors, and the ties."""
        noise = Scaler.fit(noise[self.fold.train], self.model.scaling).transform(noise)
        all_points = np.hstack([self.points, noise[self.fold.train]])
        all_queries = np.hstack([self.queries, noise[self.fold.scored]])
        measure, k = check_measure(None, self.known), self.model.k
        for count in counts:
            width = self.points.shape[1] + count
            points, queries = all_points[:, :width], all_queries[:, :width]
            points, queries = _reduce(points, queries, self.known, remedy, self.keep)
            voters = Voters(points, self.known, self.model)
            found, survived = voters.answer(queries, np.array([k])), 0.0
            if remedy == "none":
                _, places = voters.index.query(queries, k)
                survived = np.take_along_axis(self.was_neighbour, places, axis=1).mean()
            yield [score(self.actual, found.predicted, measure)[0], survived, *found.distance_ties]


def _reduce(
    points: Floats, queries: Floats, target: Target, remedy: str, keep: int
) -> tuple[Floats, Floats]:
    if remedy == "selection":
        columns = most_relevant(points, target, keep)
        return points[:, columns], queries[:, columns]
    if remedy == "pca":
        centre = points.mean(axis=0)
        axes = principal_axes(points - centre, keep)
        return (points - centre) @ axes, (queries - centre) @ axes
    return points, queries


def _encoded(study: Study, fold: Fold, model: Model) -> tuple[Floats, Floats]:
    encoder = Encoder(study.features, fold.train, model.scaling)
    return encoder.points, encoder.transform(study.features.take(fold.scored))
