"""How much a score is overestimated when k is chosen on the test rows."""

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
    """Two test scores for each split.

    `unbiased` is at the k that cross-validation chose.
    `best_test` is at the k with the best test score.
    """

    measure: str
    rows: int
    cross_validated_ks: Ints
    unbiased: Floats
    best_test_ks: Ints
    best_test: Floats

    @property
    def overestimates(self) -> Floats:
        """The overestimate in each split: how much better `best_test` is than `unbiased`."""
        return MEASURES[self.measure].sign * (self.best_test - self.unbiased)


def optimism(
    study: Study,
    model: Model,
    ks: Sequence[int],
    measure: str | None = None,
    splits: int = SPLITS,
    progress: Progress = SILENT,
) -> Optimism:
    """Split the training rows 70/30 many times, and choose k both ways each time.

    The study's real test rows are not used, so they still give an unbiased score afterwards.
    """
    study = study.training_sample(MOST_ROWS)
    features, target = study.features, study.target
    measure = check_measure(measure, target)
    outcomes = []
    for seed, _ in progress.over(range(splits)):
        try:
            split = study.resplit(seed)
        except InputError:  # for example, this split left only one class to train on
            continue
        if not len(split.test):
            break
        validation = score_folds(features, target, split.folds(), model, ks, [measure])[measure]
        tests = score_folds(features, target, [split.fold(TEST)], model, validation.ks, [measure])
        test, chosen_k = tests[measure], validation.best_k
        outcomes.append((chosen_k, test.at(chosen_k), test.best_k, test.at(test.best_k)))
        result = Optimism(measure, len(target), *map(np.array, zip(*outcomes, strict=True)))
        progress.show(result)
    if not outcomes:
        raise InputError(
            f"This experiment needs at least {FEWEST_FOR_A_TEST} training rows, because it uses "
            f"some of them as test rows. They must not be copies of only a few rows. There are "
            f"{len(target)} training rows."
        )
    return result
