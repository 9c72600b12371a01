"""How good predictions are, for many k at once. Each measure is scikit-learn's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.support.checks import Floats, check_option
from knn_core.support.target import Target

EQUAL = 1e-12  # scores this close, relatively, differ only by the order of a sum


@dataclass(frozen=True)
class Measure:
    name: str
    scoring: str  # what scikit-learn calls it
    format: str = ".3f"
    sign: int = 1  # −1 where lower is better

    def text(self, score: float) -> str:
        """A score as pages and exported scripts print it."""
        return format(score, self.format)

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def best(self, scores: Floats) -> int:
        """The place of the best score: the first among equals."""
        signed = self.sign * scores
        return int(np.argmax(signed >= signed.max() - EQUAL * abs(signed.max())))


FOR_CLASSES = {
    "accuracy": Measure("accuracy", "accuracy"),
    "balanced_accuracy": Measure("balanced accuracy", "balanced_accuracy"),
    "f1": Measure("F1", "f1_macro"),
}
FOR_NUMBERS = {
    "r2": Measure("R²", "r2", "z.3f"),
    "rmse": Measure("RMSE", "neg_root_mean_squared_error", ".5g", -1),  # in any units
}
MEASURES = FOR_CLASSES | FOR_NUMBERS


def measures_for(target: Target) -> list[str]:
    """The measures that suit a target, the usual one first."""
    return list(FOR_CLASSES if target.is_classes else FOR_NUMBERS)


def check_measure(measure: str | None, target: Target) -> str:
    options = measures_for(target)
    return options[0] if measure is None else check_option("measure", measure, options)


def score(actual: Target, predicted: NDArray, measure: str) -> Floats:
    """One score for each column of `predicted`, which has a row for each of `actual`."""
    return score_tally(actual, tally(actual, predicted, measure), measure)


def tally(actual: Target, predicted: NDArray, measure: str) -> NDArray:
    """The sums over rows that a measure needs, so that blocks of rows can be added up."""
    truth = actual.values[:, None]
    if not actual.is_classes:
        return ((predicted - truth) ** 2).sum(axis=0)
    right = predicted == truth
    if measure == "accuracy":
        return right.sum(axis=0)
    ks, classes = predicted.shape[1], len(actual.labels)
    cells = predicted + np.arange(ks) * classes
    counts = [np.bincount(which, minlength=ks * classes) for which in (cells[right], cells.ravel())]
    return np.reshape(counts, (2, ks, classes))


def score_tally(actual: Target, sums: NDArray, measure: str) -> Floats:
    """The scores, from the `tally` of all of `actual`."""
    truth = actual.values
    if measure == "accuracy":
        return sums / len(truth)
    if measure == "rmse":
        return np.sqrt(sums / len(truth))
    if measure == "r2":  # of equal values, only a perfect prediction (to rounding) scores
        if not np.ptp(truth):
            return 1.0 * (sums <= len(truth) * (EQUAL * truth[0]) ** 2)
        return 1 - sums / len(truth) / truth.var()
    (hits, named), size = sums, np.bincount(truth, minlength=len(actual.labels))
    if measure == "balanced_accuracy":
        return (hits[:, size > 0] / size[size > 0]).mean(axis=1)
    return (2 * hits / np.maximum(size + named, 1)).sum(axis=1) / (size + named > 0).sum(axis=1)
