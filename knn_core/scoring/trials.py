"""Trying every k and weighting of the vote on some folds, from one search.

A trial is judged by each row's squared error: of the value, or of the classes' shares (the Brier
score). That changes smoothly, unlike accuracy, so the best of many trials depends less on luck.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import rounding
from knn_core.kernels.vote import vote_rows
from knn_core.model import WEIGHTS, Model
from knn_core.scoring.adjustment import Adjustment
from knn_core.scoring.cross_validation import columns_in_use
from knn_core.scoring.measures import fraction_below
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.splits import Fold
from knn_core.search import Index
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.progress import Progress
from knn_core.support.target import Target
from knn_core.voting import rules_of

KS = (1, 3, 5, 7, 11, 15, 21, 31, 45, 65, 95, 141, 211, 301)  # odd, so that two classes cannot tie
REGRESSION_KS = (1, 2, *KS[1:])
PATIENCE = 3  # values of k past the best so far, after which larger ones are not tried
STEP_DIFFERENCES = 40_000_000  # between cells, computed between reports of progress


@dataclass(frozen=True, eq=False)
class Trial:
    """A model, and its loss on each scored row."""

    model: Model
    losses: Floats
    mistakes: Bools  # of classes, whether the vote was wrong

    @cached_property
    def loss(self) -> float:
        return float(self.losses.mean())


@dataclass(frozen=True, eq=False)
class Trials:
    """Encoded rows and their folds, on which any weights for the columns can be tried."""

    encoder: Encoder
    target: Target
    folds: Sequence[Fold]
    measure: str

    @cached_property
    def ks(self) -> list[int]:
        """The values of k to try, up to four times the square root of the number of rows."""
        rows = min(len(fold.train) for fold in self.folds)
        candidates = KS if self.target.is_classes else REGRESSION_KS
        return [k for k in candidates if k <= max(min(4 * rows**0.5, rows / 2), 1)]

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([fold.scored for fold in self.folds])

    @cached_property
    def trends(self) -> list[Floats]:
        """For each fold, the trend at every row, learnt from that fold's training rows."""
        points, values, owners = self.encoder.points, self.target.values, self.encoder.owners
        return [
            Adjustment.fit(points[fold.train], values[fold.train], owners).trend(points)
            for fold in self.folds
        ]

    def targets(self, adjusted: bool) -> list[Target]:
        """For each fold, what the neighbours vote on."""
        if not adjusted:
            return [self.target] * len(self.folds)
        return [replace(self.target, values=self.target.values - trend) for trend in self.trends]

    def baseline_losses(self) -> Floats:
        """The losses of a prediction that ignores the features."""
        values, count = self.target.values, len(self.rows)
        sizes = np.bincount(values) if self.target.is_classes else np.zeros(0)
        means, totals = np.full(count, values.mean()), np.tile(sizes, (count, 1))
        return self._losses(values[self.rows], means, totals)

    def best(self, weights: Floats, model: Model, progress: Progress) -> Trial:
        """Find the best k and vote. `weights` has a row per fold and a column per feature."""
        return self._best_of(weights, model, self.ks, WEIGHTS, progress)

    def plain(self, model: Model, progress: Progress) -> Trial:
        """The model as it is, with equal weights for the columns, and a k that the folds allow."""
        ones = np.ones((len(self.folds), len(self.encoder.features.names)))
        return self.exactly(ones, model.with_k(min(model.k, self.ks[-1])), progress)

    def exactly(self, weights: Floats, model: Model, progress: Progress) -> Trial:
        """With the model's own k and weighting of the vote."""
        return self._best_of(weights, model, [model.k], [model.weights], progress)

    def _best_of(
        self, weights: Floats, model: Model, ks: list[int], votes: Sequence[str], progress: Progress
    ) -> Trial:
        deepest = replace(model, k=ks[-1])
        folds = list(zip(self.folds, weights, self.targets(model.adjusted), strict=True))
        searched = [
            block
            for (fold, own, target), part in progress.over(folds)
            for block in self._search(fold, own[self.encoder.owners], target, deepest, part)
        ]
        distances, targets, noises, actual = map(np.concatenate, zip(*searched, strict=True))
        count, ones = len(noises), np.ones_like(targets)
        # If a tie continues past the last neighbour found, the tied neighbours that were found
        # serve as a sample of it.
        unseen, places, needed = np.full(count, np.inf), np.arange(count), np.empty(count, np.int64)
        predicted, flags = np.empty((count, 1)), np.empty((count, 1), np.bool_)
        found: list[Trial] = []
        for name in votes:
            voting, losses, means = replace(model, weights=name), list[Floats](), list[float]()
            mistakes = list[Bools]()
            for k in ks:
                totals = np.zeros((count, len(self.target.labels)))
                vote_rows(
                    distances, targets, ones, unseen, noises, rules_of(voting, self.target, k, k),
                    np.array([k]), places, predicted, flags, flags, totals, needed,
                )  # fmt: skip
                losses.append(self._losses(actual, predicted[:, 0], totals))
                mistakes.append(predicted[:, 0] != actual)
                means.append(losses[-1].mean())
                progress.advance(1)
                if len(losses) - (best := means.index(min(means))) > PATIENCE:
                    break
            found.append(Trial(replace(voting, k=ks[best]), losses[best], mistakes[best]))
        return min(found, key=lambda trial: trial.loss)

    def _search(
        self, fold: Fold, weights: Floats, target: Target, model: Model, progress: Progress
    ) -> Iterator[tuple[Floats, Floats, Floats, NDArray]]:
        """Blocks of scored rows: their neighbours' distances and values, their noise and value."""
        used, metric = columns_in_use(weights), model.metric
        points = self.encoder.points[:, used] * weights[used]
        index, step = Index(points[fold.train], metric), max(STEP_DIFFERENCES // points.size, 1)
        for start in range(0, len(fold.scored), step):
            queries = points[asked := fold.scored[start : start + step]]
            distances, places = index.query(queries, model.k)
            theirs = 1.0 * target.values[fold.train[places]]
            yield distances, theirs, rounding(queries, metric), target.values[asked]
            progress.advance(start / len(fold.scored))

    def _losses(self, actual: NDArray, predicted: Floats, totals: NDArray) -> Floats:
        """Where a class is rare, each class counts equally, and two are judged as ROC AUC does."""
        if not self.target.is_classes:
            return (predicted - actual) ** 2
        shares = totals / np.einsum("ij->i", totals)[:, None]
        own = shares[np.arange(len(actual)), actual]
        losses = np.einsum("ij,ij->i", shares, shares) - 2 * own + 1
        if self.measure == "roc_auc" and np.ptp(actual):
            ranked = shares[:, 1].round(12)
            ones, zeros = ranked[actual == 1], ranked[actual == 0]
            losses[actual == 1], losses[actual == 0] = (
                1 - fraction_below(ones, zeros),
                fraction_below(zeros, ones),
            )
        return losses if self.measure == "accuracy" else losses / np.bincount(actual)[actual]
