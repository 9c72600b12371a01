"""Bias and variance: train a model on each of many random training sets, and compare them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from knn_core.datasets.generated import CURVES, HEIGHT, WIDTH, Sample, along_curve
from knn_core.experiments.population import Population
from knn_core.maps.decision import decision_maps
from knn_core.model import Model
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

SAMPLES = 20
# The mean of only a few curves still has some variance, which would be counted as bias.
SAMPLES_AVERAGED = 200
PIXELS_PER_UNIT = 32
TIES = "nearest"  # so that an even k favours no class


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The decision boundaries of twenty models, and their mean error rates, at each k from 1."""

    crossings: NDArray[np.uint8]  # [k - 1, row from the top, column]: boundaries in that pixel
    training: Floats
    test: Floats
    population: Population


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Mean squared errors at each k from 1. The measured `test` ≈ bias² + variance + noise."""

    test: Floats
    bias_squared: Floats
    variance: Floats
    noise: float
    training: Floats
    xs: Floats
    curves: Floats  # [k - 1, sample, x], of the first twenty samples
    mean_curve: Floats  # [k - 1, x], of all the samples


def boundaries(first: Sample, max_k: int, progress: Progress = SILENT) -> Boundaries:
    """Train on this sample, and on the samples that have the following seeds."""
    population, ks = Population.of(first), np.arange(1, max_k + 1)
    xs, ys = (np.linspace(0, side, int(side * PIXELS_PER_UNIT) + 1) for side in (WIDTH, HEIGHT))
    crossings = np.zeros((max_k, len(ys) - 1, len(xs) - 1), np.uint8)
    training, test = np.zeros((2, max_k))
    for seed, share in progress.over(range(first.seed, first.seed + SAMPLES)):
        points, classes = replace(first, seed=seed).draw()
        corners = decision_maps(points, classes, xs, ys[::-1], max_k, ties=TIES)
        share.advance(0.5)
        here = corners[:, :-1, :-1]
        crossings += (here != corners[:, 1:, :-1]) | (here != corners[:, :-1, 1:])
        grid = population.xs, population.ys
        test += population.error(decision_maps(points, classes, *grid, max_k, ties=TIES))
        target = Target.of(classes, "classification")
        own = Voters(points, target, Model(ties=TIES)).answer(points, ks).predicted
        training += (own != target.values[:, None]).mean(axis=0)
    return Boundaries(crossings, training / SAMPLES, test / SAMPLES, population)


def decompose(
    curve: str, size: int, noise: float, max_k: int, progress: Progress = SILENT
) -> Decomposition:
    """Fit samples of one of the `CURVES`, with seeds from 0, and test each on new noisy values."""
    xs, ks = (np.arange(200) + 0.5) * WIDTH / 200, np.arange(1, max_k + 1)
    truth, random = CURVES[curve](xs), np.random.default_rng(SAMPLES_AVERAGED)
    curves = np.empty((max_k, SAMPLES_AVERAGED, len(xs)))
    training, test = np.zeros((2, max_k))
    for seed, _ in progress.over(range(SAMPLES_AVERAGED)):
        places, values = along_curve(curve, size, noise, seed)
        voters = Voters(places[:, None], Target.of(values, "regression"), Model())
        predictions = voters.answer(np.append(xs, places)[:, None], ks).predicted.T
        curves[:, seed], own = np.hsplit(predictions, [len(xs)])
        training += ((own - values) ** 2).mean(axis=1)
        test += ((curves[:, seed] - random.normal(truth, noise)) ** 2).mean(axis=1)
    mean = curves.mean(axis=1)
    return Decomposition(
        test=test / SAMPLES_AVERAGED,
        bias_squared=((mean - truth) ** 2).mean(axis=1),
        variance=curves.var(axis=1).mean(axis=1),
        noise=noise**2,
        training=training / SAMPLES_AVERAGED,
        xs=xs,
        curves=curves[:, :SAMPLES].copy(),
        mean_curve=mean,
    )
