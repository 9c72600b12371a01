"""Where a model goes wrong: which classes it confuses, at which threshold, and on which rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, predict_folds
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import reaches

MOST_SHARES = 10_000_000  # that are stored for a table; above this, only the predicted class's


@dataclass(frozen=True, eq=False)
class Confusion:
    """How many rows of each class (rows) were predicted as each (columns)."""

    counts: Ints

    @classmethod
    def of(cls, evaluation: Evaluation, classes: int) -> "Confusion":
        cells = evaluation.actual * classes + evaluation.predicted
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def precision(self) -> Floats:
        """The share of each class's predictions that are correct, or NaN if there are none."""
        return self._correct_among(self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """The share of each class's rows that are predicted correctly, or NaN if it has none."""
        return self._correct_among(self.counts.sum(axis=1))

    def _correct_among(self, totals: Ints) -> Floats:
        return self.counts.diagonal() / np.where(totals, totals, np.nan)


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The ROC and precision–recall curves: what each threshold would do, from the highest down."""

    thresholds: Floats
    recall: Floats
    false_positive_rate: Floats  # the false positive rate
    precision: Floats

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Thresholds":
        if (shares := evaluation.shares) is None:
            raise InputError("A threshold needs exactly two classes.")
        values, counts = np.unique(shares, return_counts=True)
        values, positives = values[::-1], counts[::-1].cumsum()
        hits = np.sort(shares[evaluation.actual == evaluation.positive])
        found = len(hits) - hits.searchsorted(values)
        others = max(len(shares) - len(hits), 1)
        return cls(
            values, found / max(len(hits), 1), (positives - found) / others, found / positives
        )

    def place(self, threshold: float) -> int:
        """The point of the curves that a threshold gives, or −1 if no row reaches it."""
        return int(reaches(self.thresholds, threshold).sum()) - 1

    @property
    def suggested(self) -> float:
        """The threshold that best balances precision and recall, by their F1."""
        both = self.precision + self.recall
        f1 = 2 * self.precision * self.recall / np.where(both, both, 1)
        return float(self.thresholds[f1.argmax()])

    def thinned(self, most: int = 300) -> "Thresholds":
        """At most so many of the points, evenly spaced along the ROC curve, with both ends."""
        if len(self.thresholds) <= most:
            return self
        along = self.recall + self.false_positive_rate
        kept = np.unique(along.searchsorted(np.linspace(along[0], along[-1], most)))
        return Thresholds(*(values[kept] for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Each scored row's prediction from the other folds, with its confidence or its error."""

    rows: Ints
    folds: Ints
    target: Target  # of those rows
    predicted: NDArray
    confidence: Floats  # the predicted class's share of the vote, or the size of the error
    shares: Floats  # rows × classes, unless that would be more than `MOST_SHARES`

    @classmethod
    def of(
        cls, study: Study, model: Model | Sequence[Model], progress: Progress = SILENT
    ) -> "OutOfFold":
        """Under one model, or one for each fold."""
        folds, target = study.split.folds(), study.target
        models = [model] * len(folds) if isinstance(model, Model) else model
        rows = np.sort(np.concatenate([fold.scored for fold in folds]))
        predicted, confidence = np.empty(len(rows), target.values.dtype), np.empty(len(rows))
        classes = len(target.labels) if len(rows) * len(target.labels) <= MOST_SHARES else 0
        shares = np.empty((len(rows), classes))
        for (fold, own), part in progress.over(list(zip(folds, models, strict=True))):
            k = min(own.k, study.split.largest_k) if own is model else own.k
            ((_, found),) = predict_folds(
                study.features, target, [fold], own, np.array([k]), part, shares=True
            )
            at = np.searchsorted(rows, fold.scored)
            predicted[at], shares[at] = found.predicted[:, 0], found.shares[:, :classes]
            if target.is_classes:
                confidence[at] = np.take_along_axis(found.shares, found.predicted, 1)[:, 0]
            else:
                confidence[at] = np.abs(predicted[at] - target.values[fold.scored])
        return cls(
            rows, study.split.fold_of[rows], target.take(rows), predicted, confidence, shares
        )

    @property
    def actual(self) -> NDArray:
        return self.target.values

    def mistakes(self, actual: int | None = None, predicted: int | None = None) -> Ints:
        """The positions of all mistakes, or of one confusion matrix cell, most confident first."""
        chosen = (self.actual != self.predicted) | (not self.target.is_classes)
        if actual is not None and predicted is not None:
            chosen = (self.actual == actual) & (self.predicted == predicted)
        places = np.flatnonzero(chosen)
        return places[np.argsort(-self.confidence[places].round(12), kind="stable")]

    def table(self, places: Ints, target_name: str) -> pd.DataFrame:
        """The predictions to download, with the `places` of the study's rows counted from 1."""
        target = self.target
        columns = {
            "row": places[self.rows] + 1,
            "fold": self.folds + 1,
            f"actual {target_name}": target.names(self.actual),
            f"predicted {target_name}": target.names(self.predicted),
        }
        if not target.is_classes:
            columns["error"] = self.predicted - self.actual
        elif self.shares.size:
            names = (f"share of {label}" for label in target.labels)
            columns |= dict(zip(names, self.shares.T, strict=True))
        else:
            columns["share of the vote"] = self.confidence
        return pd.DataFrame(columns)
