"""What class imbalance does to a vote, and how a lower threshold helps the rare class."""

from dataclasses import dataclass

import numpy as np

from knn_core.datasets.generated import Sample
from knn_core.maps.decision import value_maps
from knn_core.model import Model
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.target import Target
from knn_core.voting import Voters, reaches


@dataclass(frozen=True, eq=False)
class RareClassScores:
    """Counts of test points. The arrays hold one count for each k from 1."""

    rare: int
    common: int
    true_positives: Ints  # rare points that are predicted to be rare
    false_positives: Ints  # common points that are predicted to be rare

    @property
    def recall(self) -> Floats:
        return self.true_positives / self.rare

    @property
    def accuracy(self) -> Floats:
        correct = self.true_positives + self.common - self.false_positives
        return correct / (self.rare + self.common)

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the common class."""
        return self.common / (self.rare + self.common)


def score_rare_class(
    training: Sample, test: Sample, max_k: int, threshold: float
) -> RareClassScores:
    """Class 1 is the rare class. It is predicted when its share of the vote reaches `threshold`."""
    (points, classes), (queries, actual) = training.draw(), test.draw()
    target = Target.of(classes.astype(np.int64), "classification")
    voters = Voters(points, target, Model(threshold=threshold, positive=1))
    predicted, is_rare = voters.answer(queries, np.arange(1, max_k + 1)).predicted, actual == 1
    return RareClassScores(
        rare=int(is_rare.sum()),
        common=int((~is_rare).sum()),
        true_positives=predicted[is_rare].sum(axis=0),
        false_positives=predicted[~is_rare].sum(axis=0),
    )


def rare_class_maps(
    training: Sample, xs: Floats, ys: Floats, max_k: int, threshold: float
) -> Bools:
    """`maps[k - 1, j, i]` is true if the rare class is predicted at (xs[i], ys[j])."""
    # The mean of the neighbours' 0s and 1s is the rare class's share of the vote.
    return reaches(value_maps(*training.draw(), xs, ys, max_k, min_k=1), threshold)
