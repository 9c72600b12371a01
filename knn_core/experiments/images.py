"""KNN on scikit-learn's handwritten digits: by their pixels, and by learned features."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from knn_core.model import Model
from knn_core.ranking import Ranking
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

SIDE, FULL_INK = 8, 16
MOST_K = 15
FURTHEST, STRIDE = 2, 0.25  # of a shift, in pixels
SHIFTS = tuple(np.arange(-FURTHEST, FURTHEST + STRIDE, STRIDE).tolist())
LAYERS, EPOCHS = (96, 32), 30

Layers = tuple[tuple[Floats, Floats], ...]  # the weights and biases of each


@dataclass(frozen=True, eq=False)
class Digits:
    images: Floats  # [digit, row from the top, column]
    labels: Ints


@cache
def digits() -> tuple[Digits, Digits]:
    """The training digits, and the test digits, which are a quarter of all the digits."""
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    every = load_digits()
    parts = train_test_split(np.arange(len(every.target)), random_state=0, stratify=every.target)
    training, test = (Digits(every.images[rows], every.target[rows]) for rows in parts)
    return training, test


def shifted(images: Floats, pixels: float) -> Floats:
    """The images moved to the right, with linear interpolation. Ink past the edge is lost."""
    columns = np.arange(SIDE)
    return images @ np.maximum(1 - np.abs(columns[:, None] + pixels - columns), 0)


def embed(images: Floats, layers: Layers) -> Floats:
    """A row for each image: its pixels or, given a network, its last layer's output."""
    rows = images.reshape(-1, SIDE * SIDE)
    for weights, biases in layers:
        rows = np.maximum(rows @ weights + biases, 0)
    return rows


@dataclass(frozen=True, eq=False)
class DigitClassifier:
    """KNN on the training digits, with Euclidean distance between the rows that `embed` gives."""

    layers: Layers
    voters: Voters
    accuracies: Floats  # on the test digits: [index in SHIFTS, k - 1]

    @classmethod
    def of(cls, layers: Layers, progress: Progress = SILENT) -> "DigitClassifier":
        (training, test), ks = digits(), np.arange(1, MOST_K + 1)
        target = Target.of(training.labels, "classification")
        voters = Voters(embed(training.images, layers), target, Model(MOST_K, scaling="none"))
        predictions = [
            voters.answer(embed(shifted(test.images, shift), layers), ks).predicted
            for shift, _ in progress.over(SHIFTS)
        ]
        return cls(layers, voters, np.mean(predictions == test.labels[:, None], axis=1))

    def rank(self, image: Floats) -> Ranking:
        return Ranking.among(self.voters, embed(image, self.layers))

    def accuracy(self, shift: float, k: int) -> float:
        return float(self.accuracies[SHIFTS.index(shift), k - 1])


def by_pixels(progress: Progress = SILENT) -> DigitClassifier:
    return DigitClassifier.of((), progress)


def by_learned_features(progress: Progress = SILENT) -> DigitClassifier:
    """Train a small network on shifted training digits. Its hidden layers give the embedding."""
    from sklearn.neural_network import MLPClassifier

    training, shifts = digits()[0], range(-FURTHEST, FURTHEST + 1)
    copies = np.vstack([embed(shifted(training.images, shift), ()) for shift in shifts]) / FULL_INK
    random = np.random.RandomState(0)
    network = MLPClassifier(LAYERS, learning_rate_init=0.003, random_state=random)
    with threadpool_limits(1, "blas"):  # on such small products, threads only wait for each other
        for epoch in range(EPOCHS):
            network.partial_fit(
                copies, np.tile(training.labels, len(shifts)), classes=np.arange(10)
            )
            progress.advance(0.9 * (epoch + 1) / EPOCHS)
    first, *rest = network.coefs_[:-1]
    layers = tuple(zip([first / FULL_INK, *rest], network.intercepts_, strict=False))
    return DigitClassifier.of(layers, Progress(lambda done: progress.advance(0.9 + done / 10)))
