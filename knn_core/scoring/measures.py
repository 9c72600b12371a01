"""How good predictions are, for many k at once. Each measure is scikit-learn's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.scoring.target import Target
from knn_core.support.checks import Floats, check_option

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
    truth = actual.values[:, None]
    if not actual.is_classes:
        error = ((predicted - truth) ** 2).mean(axis=0)
        if measure == "rmse":
            return np.sqrt(error)
        return 1 - error / truth.var() if np.ptp(truth) else (error == 0).astype(np.float64)
    right = predicted == truth
    if measure == "accuracy":
        return right.mean(axis=0)

    shape = predicted.shape[1], len(actual.labels)
    cells = predicted + np.arange(shape[0]) * shape[1]
    hits = np.bincount(cells[right], minlength=shape[0] * shape[1]).reshape(shape)
    size = np.bincount(actual.values, minlength=shape[1])
    if measure == "balanced_accuracy":
        return (hits[:, size > 0] / size[size > 0]).mean(axis=1)
    named = size + np.bincount(cells.ravel(), minlength=hits.size).reshape(shape)
    return (2 * hits / np.maximum(named, 1)).sum(axis=1) / (named > 0).sum(axis=1)
