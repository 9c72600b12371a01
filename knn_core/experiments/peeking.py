"""How much choosing k by its test score flatters the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.model import Model
from knn_core.scoring.curves import score_folds
from knn_core.scoring.measures import MEASURES, check_measure
from knn_core.scoring.splits import FEWEST_FOR_A_TEST, TEST
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress

SPLITS = 50
MOST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Optimism:
    """For each split, the test score at the k chosen by cross-validation, and at the best k."""

    measure: str
    rows: int
    honest_ks: Ints
    honest: Floats
    peeked_ks: Ints
    peeked: Floats

    @property
    def flattery(self) -> Floats:
        """By how much the peeked score looks better, in each split."""
        return MEASURES[self.measure].sign * (self.peeked - self.honest)


def optimism(
    study: Study,
    model: Model,
    ks: Sequence[int],
    measure: str | None = None,
    splits: int = SPLITS,
    progress: Progress = SILENT,
) -> Optimism:
    """Split the training rows 70/30 again and again, and choose k both ways each time.

    The study's real test rows take no part, so they are still fresh afterwards.
    """
    study = study.training_sample(MOST_ROWS)
    features, target = study.features, study.target
    measure = check_measure(measure, target)
    outcomes = []
    for seed, _ in progress.over(range(splits)):
        try:
            split = study.resplit(seed)
        except InputError:  # this draw left, say, only one class to train on
            continue
        if not len(split.test):
            break
        validation = score_folds(features, target, split.folds(), model, ks, [measure])[measure]
        tests = score_folds(features, target, [split.fold(TEST)], model, validation.ks, [measure])
        test, honest = tests[measure], validation.best_k
        outcomes.append((honest, test.at(honest), test.best_k, test.at(test.best_k)))
        result = Optimism(measure, len(target), *map(np.array, zip(*outcomes, strict=True)))
        progress.show(result)
    if not outcomes:
        raise InputError(
            f"This experiment holds out part of the training rows, which takes at least "
            f"{FEWEST_FOR_A_TEST} of them, not all copies of a few. There are {len(target)}."
        )
    return result
