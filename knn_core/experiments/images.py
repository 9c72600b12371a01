"""KNN on scikit-learn's handwritten digits: by their pixels, and by learned features."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from knn_core.explanation import Ranking
from knn_core.model import Model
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
    """Those that are searched and learnt from, and the quarter that is held out."""
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    every = load_digits()
    parts = train_test_split(np.arange(len(every.target)), random_state=0, stratify=every.target)
    known, held_out = (Digits(every.images[rows], every.target[rows]) for rows in parts)
    return known, held_out


def shifted(images: Floats, pixels: float) -> Floats:
    """Moved to the right. Part of a pixel moves that part of the ink. Ink at the edge is lost."""
    columns = np.arange(SIDE)
    return images @ np.maximum(1 - np.abs(columns[:, None] + pixels - columns), 0)


def embed(images: Floats, layers: Layers) -> Floats:
    """A row for each image: its pixels or, given a network, what its last layer holds."""
    rows = images.reshape(-1, SIDE * SIDE)
    for weights, biases in layers:
        rows = np.maximum(rows @ weights + biases, 0)
    return rows


@dataclass(frozen=True, eq=False)
class Reader:
    """The known digits, ready to be searched by Euclidean distance between their `embed`dings."""

    layers: Layers
    voters: Voters
    accuracies: Floats  # on the held-out digits: [place in SHIFTS, k - 1]

    @classmethod
    def of(cls, layers: Layers, progress: Progress = SILENT) -> "Reader":
        (known, held_out), ks = digits(), np.arange(1, MOST_K + 1)
        target = Target.of(known.labels, "classification")
        voters = Voters(embed(known.images, layers), target, Model(MOST_K, scaling="none"))
        answers = [
            voters.answer(embed(shifted(held_out.images, shift), layers), ks).predicted
            for shift, _ in progress.over(SHIFTS)
        ]
        return cls(layers, voters, np.mean(answers == held_out.labels[:, None], axis=1))

    def rank(self, image: Floats) -> Ranking:
        return Ranking.among(self.voters, embed(image, self.layers))

    def accuracy(self, shift: float, k: int) -> float:
        return float(self.accuracies[SHIFTS.index(shift), k - 1])


def by_pixels(progress: Progress = SILENT) -> Reader:
    return Reader.of((), progress)


def by_learned_features(progress: Progress = SILENT) -> Reader:
    """Train a small network to name the known digits wherever they stand, and keep its insides."""
    from sklearn.neural_network import MLPClassifier

    known, moves = digits()[0], range(-FURTHEST, FURTHEST + 1)
    copies = np.vstack([embed(shifted(known.images, move), ()) for move in moves]) / FULL_INK
    random = np.random.RandomState(0)
    network = MLPClassifier(LAYERS, learning_rate_init=0.003, random_state=random)
    with threadpool_limits(1, "blas"):  # on such small products, threads only wait for each other
        for epoch in range(EPOCHS):
            network.partial_fit(copies, np.tile(known.labels, len(moves)), classes=np.arange(10))
            progress.advance(0.9 * (epoch + 1) / EPOCHS)
    first, *rest = network.coefs_[:-1]
    layers = tuple(zip([first / FULL_INK, *rest], network.intercepts_, strict=False))
    return Reader.of(layers, Progress(lambda done: progress.advance(0.9 + done / 10)))
