"""How noise features change the neighbours and lower the score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import rounding, tolerance
from knn_core.experiments.reduction import reduce_columns
from knn_core.model import Model
from knn_core.ranking import Ranking
from knn_core.scoring.curves import baseline
from knn_core.scoring.linear import LinearModel
from knn_core.scoring.measures import check_measure, score
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.scaler import Scaler
from knn_core.scoring.splits import Fold
from knn_core.scoring.study import Study
from knn_core.search import Index, nearest
from knn_core.support.checks import Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Neighbours, Voters, decide, pinned

NOISE_COLUMNS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)
DRAWS = 5
REMEDIES = ("none", "selection", "pca")
SAMPLES, MOST_CELLS = (1000, 500, 250, 120), 1_500_000  # rows, and rows × encoded columns


def noise_sample(study: Study) -> Study:
    """The training rows. Of a long or wide table, a sample that keeps each search quick."""
    features = study.features
    for most in SAMPLES:
        rows = min(most, len(study.split.train))
        width = encoded_width(features, rows)
        if rows * width <= MOST_CELLS:
            return study.training_sample(most)
    raise InputError(
        f"After encoding, this table has up to {width:,} columns. The experiment with noise can "
        f"use {MOST_CELLS // rows:,}. Leave out some columns, starting with those that have many "
        "categories."
    )


@dataclass(frozen=True, eq=False)
class NoiseResult:
    """Cross-validated results, by draw of the noise, count of noise columns, and k from 1 up."""

    study: Study  # the rows used: the training rows, or a sample of them
    k: int  # the largest
    keep: int
    narrowest: int  # the fewest encoded columns in any fold, before noise
    measure: str
    baseline: float
    counts: Ints
    scores: Mapping[str, Floats]  # by remedy
    retained: Floats  # with no remedy, the share of a row's neighbours that it had without noise
    chance: Floats  # by k: the share that would be retained if neighbours were picked at random

    def followed_by(self, later: "NoiseResult") -> "NoiseResult":
        """These draws, and then more of the same experiment."""
        scores = {name: np.vstack([own, later.scores[name]]) for name, own in self.scores.items()}
        return replace(self, scores=scores, retained=np.vstack([self.retained, later.retained]))


def usual_keep(study: Study) -> int:
    """How many columns a remedy keeps unless told otherwise."""
    return min(max(len(study.features.names) // 2, 2), 30)


def add_noise(
    study: Study,
    model: Model,
    keep: int = 0,
    counts: Sequence[int] = NOISE_COLUMNS,
    draws: int = DRAWS,
    remedies: Sequence[str] = REMEDIES,
    earlier: NoiseResult | None = None,
    progress: Progress = SILENT,
    width: int | None = None,
) -> NoiseResult:
    """Cross-validate with more and more columns of standard normal noise, scaled like the rest.

    One search scores every k up to the model's. Each remedy cuts the columns down to `keep`,
    inside each fold. Results so far are shown to `progress` after each draw. The draws of an
    `earlier` result, which had the same arguments but fewer draws, are not repeated. The noise is
    the first columns of a table of this `width`: by default, the largest count.
    """
    study = noise_sample(study)
    k = check_k(min(model.k, study.split.largest_k), len(study.target))
    model = replace(pinned(model, study.target), k=k)
    measure, folds = check_measure(None, study.target), study.split.folds()
    ranks, widths = [], []
    for fold in folds:
        points, queries = encode_fold(study, fold, model)
        ranks.append(_true_ranks(points, queries, model.metric, k))
        widths.append(points.shape[1])
        progress.advance(0)
    chance = np.mean([_below(each, model.k) / each.size for each in ranks], axis=0)
    facts = study, k, keep, min(widths), measure, baseline(study, measure), np.array(counts)
    sides, ks = [[study.target.take(rows) for rows in fold] for fold in folds], np.arange(1, k + 1)

    result, done = earlier, len(earlier.retained) if earlier else 0
    for draw, of_draw in progress.over(range(done, draws)):
        scores = {remedy: np.zeros((1, len(counts), k)) for remedy in remedies}
        retained = np.zeros((1, len(counts), k))
        for number, place, points, queries in noisy_folds(
            study, folds, model, counts, draw, of_draw, width
        ):
            known, actual = sides[number]
            for remedy, sums in scores.items():
                fewer = reduce_columns(points, queries, known, remedy, keep)
                if model.metric == "cosine" and not all(part.any(axis=1).all() for part in fewer):
                    raise InputError(
                        "With so few features, one row is all zeros, so cosine distance cannot "
                        "measure it. Keep more features, or choose another distance metric."
                    )
                predicted, rows = _predict(*fewer, known, model)
                sums[0, place] += score(actual, predicted, measure)
                if remedy == "none":
                    # A row counts from the k at which it is a neighbour both then and now.
                    both = np.maximum(np.take_along_axis(ranks[number], rows, axis=1), ks - 1)
                    retained[0, place] += _below(both, k) / (ks * len(rows))
        means = {remedy: sums / len(folds) for remedy, sums in scores.items()}
        drawn = NoiseResult(*facts, means, retained / len(folds), chance)
        progress.show(result := result.followed_by(drawn) if result else drawn)
    if result is None:
        raise InputError("The experiment with noise needs at least one draw.")
    return result


def preview_noise(
    study: Study, model: Model, count: int, progress: Progress = SILENT
) -> NoiseResult:
    """What the first draw of `add_noise` will give with no noise and with one of its counts."""
    given = study, model, 0, (0, count), 1, ("none",)
    return add_noise(*given, progress=progress, width=max(NOISE_COLUMNS))


def linear_with_noise(
    study: Study,
    counts: Sequence[int] = NOISE_COLUMNS,
    draws: int = DRAWS,
    progress: Progress = SILENT,
    width: int | None = None,
) -> Floats:
    """A linear model's score, by draw and count, on the rows, folds and noise of `add_noise`."""
    study = noise_sample(study)
    measure, folds = check_measure(None, study.target), study.split.folds()
    scores = np.zeros((draws, len(counts)))
    for draw, of_draw in progress.over(range(draws)):
        for number, place, points, queries in noisy_folds(
            study, folds, Model(), counts, draw, of_draw, width
        ):
            known, actual = (study.target.take(rows) for rows in folds[number])
            predicted = LinearModel.fit(points, known).predict(queries)
            scores[draw, place] += score(actual, predicted[:, None], measure)[0]
        progress.show(scores[: draw + 1] / len(folds))
    return scores / len(folds)


@dataclass(frozen=True, eq=False)
class FollowedRow:
    """One held-out row among the training rows of its fold, as the first draw of noise is added."""

    actual: Target  # of the row itself
    known: Target
    ranks: Ints  # for each training row, how many others are nearer without noise
    rankings: Sequence[Ranking]  # for each of `NOISE_COLUMNS`


def follow_row(study: Study, model: Model, which: int, progress: Progress = SILENT) -> FollowedRow:
    """Any whole number picks a row. Its neighbours are found for every k up to the model's."""
    study = noise_sample(study)
    train, scored = fullest_fold(study)
    fold = Fold(train, np.random.default_rng(0).permutation(scored)[[which % len(scored)]])
    model = replace(pinned(model, study.target), k=min(model.k, len(train)))
    known = study.target.take(train)
    rankings = []
    for _, _, points, query in noisy_folds(study, [fold], model, NOISE_COLUMNS, 0, progress):
        rankings.append(Ranking.among(Voters(points, known, model), query))
    ranks = _true_ranks(*encode_fold(study, fold, model), model.metric, len(train))[0]
    ranks = ranks.astype(np.int64)
    return FollowedRow(study.target.take(fold.scored), known, ranks, rankings)


def noisy_folds(
    study: Study,
    folds: Sequence[Fold],
    model: Model,
    counts: Sequence[int],
    draw: int,
    progress: Progress,
    width: int | None = None,
) -> Iterator[tuple[int, int, Floats, Floats]]:
    """For each fold and each count of noise columns: their places, the points and the queries."""
    if model.adjusted:
        raise InputError("The experiment with noise cannot use adjusted neighbours.")
    noise = _noise(draw, max(len(study.target), *SAMPLES), width or max(counts))[:, : max(counts)]
    for number, (fold, of_fold) in enumerate(progress.over(folds)):
        scaler = Scaler.fit(noise[fold.train], model.scaling)
        clean = encode_fold(study, fold, model)
        for place, (count, _) in enumerate(of_fold.over(counts)):
            scale = scaler.only(list(range(count))).transform
            points, queries = (
                np.hstack([own, scale(noise[rows, :count])])
                for own, rows in zip(clean, fold, strict=True)
            )
            yield number, place, points, queries


@lru_cache(maxsize=DRAWS)
def _noise(draw: int, rows: int, columns: int) -> Floats:
    """The first rows are the same however many there are, so one array serves every table."""
    noise = np.random.default_rng(draw).standard_normal((rows, columns))
    noise.flags.writeable = False
    return noise


def _predict(points: Floats, queries: Floats, known: Target, model: Model) -> tuple[Floats, Ints]:
    """Each query's prediction at every k up to the model's, and its neighbours, from one search."""
    index, neighbours = Index(points, model.metric), np.empty((len(queries), model.k), np.int64)

    def search(asked: Ints, depth: int) -> Neighbours:
        distances, rows = index.query(queries[asked], min(depth, len(points)))
        neighbours[asked] = rows[:, : model.k]
        unseen = distances[:, -1].copy() if depth < len(points) else np.full(len(rows), np.inf)
        return Neighbours(distances, 1.0 * known.values[rows], np.ones(rows.shape), unseen)

    noises, ks = rounding(queries, model.metric), np.arange(1, model.k + 1)
    return decide(search, noises, known, model, ks).predicted, neighbours


def _true_ranks(points: Floats, queries: Floats, metric: str, most: int) -> NDArray[np.uint16]:
    """For each query and each point, how many points are nearer, or `most` if that is less.

    Rows that tie have one rank.
    """
    for depth in (min(most + 1, len(points)), len(points)):
        distances, rows = nearest(points, queries, depth, metric)
        steps = np.diff(distances, axis=1, prepend=-np.inf)
        # Uncompiled, because compiling it for arrays would take longer than the whole experiment.
        slack = tolerance(distances, rounding(queries, metric)[:, None])  # type: ignore[arg-type]
        in_order = np.maximum.accumulate(np.where(steps > slack, np.arange(depth), 0), axis=1)
        if depth == len(points) or in_order[:, -1].min() == most:  # no tie runs past the last found
            break
    ranks = np.full((len(queries), len(points)), most, np.uint16)
    np.put_along_axis(ranks, rows, np.minimum(in_order, most), axis=1)
    return ranks


def _below(ranks: NDArray[np.integer], k: int) -> Ints:
    """How many of the ranks are below 1, below 2, and so on up to k."""
    return np.bincount(ranks[ranks < k], minlength=k).cumsum()


def fullest_fold(study: Study) -> Fold:
    """The first fold. In a split by time, the last fold, which has the most rows before it."""
    return study.split.fold(study.split.n_folds - 1 if study.split.forward else 0)


def encode_fold(study: Study, fold: Fold, model: Model) -> tuple[Floats, Floats]:
    """The points that the fold learns from, and those that it scores."""
    encoder = Encoder.of(study.features, fold.train, model)
    return encoder.points, encoder.transform(study.features.take(fold.scored))
