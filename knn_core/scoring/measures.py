"""How good predictions are, for many k at once. Each measure is scikit-learn's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from knn_core.support.checks import Bools, Floats, Ints, check_option
from knn_core.support.target import Target
from knn_core.voting import Answers

EQUAL = 1e-12  # scores this close, relatively, differ only by the order of a sum
RARE = 1 / 3  # of the rows that a class would have if all were equally common
FEWEST_RARE = 5  # rows for each other class, up to two classes; fewer cannot be scored
COLUMNS_AT_ONCE = 32  # of shares that are ranked together: a balance of speed and memory


@dataclass(frozen=True)
class Measure:
    name: str
    scoring: str  # what scikit-learn calls it
    format: str = ".3f"
    sign: int = 1  # −1 where lower is better
    of_shares: bool = False  # whether it ranks rows by the positive class's share of the vote

    def text(self, score: float) -> str:
        """A score as a page shows it, with a true minus sign."""
        return self.printed(score).replace("-", "−")

    def printed(self, score: float) -> str:
        """A score as an exported script prints it."""
        return format(self.settled(score), self.format)

    def settled(self, score: float) -> float:
        """Remove floating-point noise, which could make a score like 0.9625 round either way."""
        return round(float(score), 12) if self.format.endswith("f") else float(score)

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
FOR_TWO_CLASSES = {
    "roc_auc": Measure("ROC AUC", "roc_auc", of_shares=True),
    "average_precision": Measure("average precision", "average_precision", of_shares=True),
}
FOR_NUMBERS = {
    "r2": Measure("R²", "r2", "z.3f"),
    "rmse": Measure("RMSE", "neg_root_mean_squared_error", ".5g", -1),  # in any units
}
MEASURES = FOR_CLASSES | FOR_TWO_CLASSES | FOR_NUMBERS


def rare_classes(target: Target) -> Ints:
    """The classes that a model could miss altogether with little loss of accuracy."""
    if not target.is_classes:
        return np.empty(0, np.int64)
    sizes = np.bincount(target.values, minlength=len(target.labels))
    scorable = sizes >= FEWEST_RARE * min(len(sizes) - 1, 2)
    return np.flatnonzero(scorable & (sizes * scorable.sum() < RARE * len(target)))


def measures_for(target: Target) -> list[str]:
    """The measures that suit a target. The first is the main one, chosen for any rare class."""
    if not target.is_classes:
        return list(FOR_NUMBERS)
    two = len(target.labels) == 2
    measures = [*FOR_CLASSES, *FOR_TWO_CLASSES] if two else list(FOR_CLASSES)
    if len(rare_classes(target)):
        main = "roc_auc" if two else "balanced_accuracy"
        measures.remove(main)
        measures.insert(0, main)
    return measures


def check_measure(measure: str | None, target: Target) -> str:
    """The measure that is named or, for None, accuracy or R²."""
    if measure is None:
        return "accuracy" if target.is_classes else "r2"
    return check_option("measure", measure, measures_for(target))


def sampling_strata(target: Target, measure: str) -> Ints:
    """Strata for sampling: the classes if the measure ignores their sizes, or else one stratum."""
    ignores_sizes = measure in ("roc_auc", "balanced_accuracy")
    return target.values if ignores_sizes else np.zeros(len(target), np.int64)


def can_score(actual: Target, measure: str) -> bool:
    """Whether the measure is defined for these rows. A ranking measure needs both classes."""
    return not MEASURES[measure].of_shares or bool(np.ptp(actual.values))


def score_answers(actual: Target, answers: Answers, measure: str, positive: int) -> Floats:
    """One score for each k, in any measure."""
    return score_either(actual, answers.predicted, answers.positive_shares, measure, positive)


def score_either(
    actual: Target, predicted: NDArray, shares: Floats, measure: str, positive: int
) -> Floats:
    """One score for each column, from whichever the measure needs."""
    if MEASURES[measure].of_shares:
        return score_shares(actual.values == positive, shares, measure)
    return score(actual, predicted, measure)


def score_shares(is_positive: Bools, shares: Floats, measure: str) -> Floats:
    """Score each column of positive shares. With only one class, give the score of chance."""
    if is_positive.all() or not is_positive.any():
        return np.full(shares.shape[1], 0.5 if measure == "roc_auc" else is_positive.mean())
    scores = []
    for start in range(0, shares.shape[1], COLUMNS_AT_ONCE):
        block = shares[:, start : start + COLUMNS_AT_ONCE]
        hits, others = (np.sort(block[rows].T.copy()) for rows in (is_positive, ~is_positive))
        below = _places(hits, others, "left")
        if measure == "roc_auc":  # a tie counts half
            parts = (below + _places(hits, others, "right")) / (2 * others.shape[1])
        else:  # the precision with the threshold at each positive row in turn
            found = hits.shape[1] - _places(hits, hits, "left")
            parts = found / (found + others.shape[1] - below)
        scores.append(parts.mean(axis=1))
    return np.concatenate(scores)


def _places(values: Floats, among: Floats, side: Literal["left", "right"]) -> Ints:
    """Where each row of shares would go in the same row of `among`, which is sorted.

    Each row is moved above the one before, so that one search serves all: a busy server makes
    every call wait for the GIL. Shares have 12 decimal places, so unequal ones stay unequal.
    """
    rows = np.arange(len(values))[:, None]
    return (among + 2 * rows).ravel().searchsorted(values + 2 * rows, side) - rows * among.shape[1]


def fraction_below(shares: Floats, others: Floats) -> Floats:
    """For each share, the fraction of `others` that are lower. A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(shares) + others.searchsorted(shares, "right")) / (2 * len(others))


def score(actual: Target, predicted: NDArray, measure: str) -> Floats:
    """One score for each column of `predicted`, which has a row for each of `actual`."""
    return score_tally(actual, tally(actual, predicted, measure), measure)


def tally(actual: Target, predicted: NDArray, measure: str) -> NDArray:
    """The sums over rows that a measure needs, so that blocks of rows can be added up."""
    truth = actual.values[:, None]
    if not actual.is_classes:
        return ((predicted - truth) ** 2).sum(axis=0)
    correct = predicted == truth
    if measure == "accuracy":
        return correct.sum(axis=0)
    ks, classes = predicted.shape[1], len(actual.labels)
    cells = predicted + np.arange(ks) * classes
    counts = [
        np.bincount(which, minlength=ks * classes) for which in (cells[correct], cells.ravel())
    ]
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
