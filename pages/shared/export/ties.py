"""Whether scikit-learn alone is sure to give the app's answers.

Among rows that tie for the k-th place it picks some, and which depends on its version, the order
of the rows and its rounding. So it counts as sure only if no such pick could change an answer.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from knn_core.distance import rounding
from knn_core.experiments.dimensions import REMEDIES, encode_fold, noisy_folds
from knn_core.experiments.reduction import principal_axes, reduce_columns, relevance
from knn_core.model import Model
from knn_core.scoring.splits import TEST, Fold
from knn_core.scoring.study import Study
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

SPARE = 16  # neighbours beyond the k-th: a tie that runs further is not looked into
BLOCK = 1000
# Of rows × values of k. scikit-learn searches again for each k, which past this takes minutes.
MOST_SEARCHES = 500_000


@dataclass(frozen=True)
class Search:
    """Some rows that a script predicts, at these k."""

    ks: tuple[int, ...]
    rows: Literal["folds", "blocks", "test", "training"] = "folds"
    scaling: str | None = None  # in place of the model's

    def is_sure(self, study: Study, model: Model, of_shares: bool, progress: Progress) -> bool:
        folds, ks = self._folds(study), np.array(self.ks)
        if len(ks) > 1 and len(ks) * sum(len(fold.scored) for fold in folds) > MOST_SEARCHES:
            return False
        model = replace(model, scaling=self.scaling or model.scaling)
        for fold, part in progress.over(folds):
            points, queries = encode_fold(study, fold, model)
            known = study.target.take(fold.train)
            if not _is_sure(points, known, queries, model, ks, of_shares, part):
                return False
        return True

    def _folds(self, study: Study) -> list[Fold]:
        split = study.split
        if self.rows == "test":
            return [split.fold(TEST)]
        if self.rows == "training":
            return [Fold(split.train, split.train[split.scored[split.train]])]
        return ((self.rows == "blocks" and study.blocks) or split).folds()


@dataclass(frozen=True)
class NoisySearch:
    """Every trial of the experiment that adds noise, with each remedy."""

    k: int
    keep: int
    counts: tuple[int, ...]
    draws: int

    def is_sure(self, study: Study, model: Model, of_shares: bool, progress: Progress) -> bool:
        ks, folds = np.array([self.k]), study.split.folds()
        narrowest = min(encode_fold(study, fold, model)[0].shape[1] for fold in folds)
        for draw, of_draw in progress.over(range(self.draws)):
            trials = noisy_folds(study, folds, model, self.counts, draw, of_draw)
            for number, place, points, queries in trials:
                known = study.target.take(folds[number].train)
                kept = min(self.keep, narrowest + self.counts[place])  # as the script asks
                if not self._reduces_alike(points, known, kept, study.split.largest_k):
                    return False
                for remedy in REMEDIES:
                    some, asked = reduce_columns(points, queries, known, remedy, self.keep)
                    if not _is_sure(some, known, asked, model, ks, of_shares):
                        return False
        return True

    def _reduces_alike(self, points: Floats, known: Target, kept: int, most_axes: int) -> bool:
        """Whether `SelectKBest` and `PCA` keep as many as the app, with no draw to settle."""
        centred = points - points.mean(axis=0)
        variances = (centred @ principal_axes(centred, self.keep + 1)).var(axis=0)
        merits = np.sort(relevance(points, known))[::-1]
        return bool(
            min(self.keep, len(merits)) == kept
            and min(self.keep, len(variances)) == min(kept, most_axes)
            and 0 <= merits[-1] <= merits[0] < 1 - 1e-9  # or an F-test divides by zero
            and (np.diff(merits[kept - 1 : kept + 1]) < -1e-9).all()
            and (np.diff(variances) < -1e-9 * variances[0]).all()
        )


def is_sure(
    search: Search | NoisySearch,
    study: Study,
    model: Model,
    of_shares: bool,
    progress: Progress = SILENT,
) -> bool:
    """With `of_shares` or a threshold, it is not enough that the same class would win."""
    of_shares |= model.threshold is not None and len(study.target.labels) == 2
    return search.is_sure(study, model, of_shares, progress)


def _is_sure(
    points: Floats,
    known: Target,
    queries: Floats,
    model: Model,
    ks: Ints,
    of_shares: bool,
    progress: Progress = SILENT,
) -> bool:
    voters, depth = Voters(points, known, model), min(ks.max() + SPARE, len(points))
    for start, _ in progress.over(range(0, len(queries), BLOCK)):
        block = queries[start : start + BLOCK]
        answers = voters.answer(block, ks)
        # With equal votes scikit-learn counts exactly, and gives a tied vote to the first label.
        if answers.tied.any() and (model.power or model.ties != "first"):
            return False
        distances, rows = voters.index.query(block, depth)
        if model.power and _is_all_but_zero(distances, block, model.metric):
            return False
        close = _too_close(distances, block, model.metric)
        places = np.column_stack([np.zeros(len(block), np.int64), np.cumsum(~close, axis=1)])
        for k, predicted in zip(ks, answers.predicted.T, strict=True):
            if k == len(points) or not (tied := close[:, k - 1]).any():
                continue
            offsets = places[tied] - places[tied, k - 1 : k]
            if depth < len(points) and not offsets[:, -1].all():
                return False
            targets = known.values[rows[tied]]
            mixed = ((offsets == 0) & (targets != targets[:, k - 1 : k])).any(axis=1)
            if mixed.any() and (
                not known.is_classes
                or of_shares
                or model.power
                or not _wins_anyway(predicted[tied][mixed], targets[mixed], offsets[mixed], k)
            ):
                return False
    return True


def _too_close(distances: Floats, queries: Floats, metric: str) -> Bools:
    """Which neighbours scikit-learn's rounding, or the app's, might not tell from the next."""
    near, far = distances[:, :-1], distances[:, 1:]
    close = far - near <= 1e-9 * far + 1000 * rounding(queries, metric)[:, None]
    if metric == "euclidean":  # found as |a|² − 2ab + |b|², which cancels
        size = np.linalg.norm(queries, axis=1, keepdims=True) + far
        return close | (far**2 - near**2 <= 1e-12 * size**2)
    return close | (far - near <= 1e-12) if metric == "cosine" else close


def _is_all_but_zero(distances: Floats, queries: Floats, metric: str) -> bool:
    """Whether a distance is so small that rounding shows in its weight."""
    if metric == "cosine":
        return bool((distances < 1e-5).any())
    return bool(((distances > 0) & (distances < 1e9 * rounding(queries, metric)[:, None])).any())


def _wins_anyway(winners: Ints, labels: Ints, offsets: Ints, k: int) -> bool:
    """Whether each winner leads outright, even if the tied places go to its rivals."""
    nearer, level = np.zeros((2, len(labels), labels.max() + 1), np.int64)
    rows = np.arange(len(labels))
    np.add.at(nearer, (rows[:, None], labels), offsets < 0)
    np.add.at(level, (rows[:, None], labels), offsets == 0)
    left, rivals = k - nearer.sum(axis=1), level.sum(axis=1) - level[rows, winners]
    least = nearer[rows, winners] + np.maximum(left - rivals, 0)
    most = nearer + np.minimum(level, left[:, None])
    most[rows, winners] = 0
    return bool((least > most.max(axis=1)).all())
