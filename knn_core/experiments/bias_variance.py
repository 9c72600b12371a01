"""Bias and variance: fit many fresh samples, and see how they differ, and how they all go wrong."""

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
# The mean of a few curves still wobbles, which would be taken for bias.
SAMPLES_AVERAGED = 200
PIXELS_PER_UNIT = 32
TIES = "nearest"  # so that an even k favours no class


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Of twenty samples, at each k from 1. Errors are their mean shares of wrong answers."""

    crossings: NDArray[np.uint8]  # [k - 1, row from the top, column]: boundaries in that pixel
    training: Floats
    fresh: Floats
    population: Population


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Mean squared errors at each k from 1. `fresh` is measured, and the next three explain it."""

    fresh: Floats
    bias_squared: Floats
    variance: Floats
    noise: float
    training: Floats
    xs: Floats
    curves: Floats  # [k - 1, sample, x], of the first twenty samples
    mean_curve: Floats  # [k - 1, x], of them all


def boundaries(first: Sample, max_k: int, progress: Progress = SILENT) -> Boundaries:
    """Fit this sample and those with the next seeds."""
    population, ks = Population.of(first), np.arange(1, max_k + 1)
    xs, ys = (np.linspace(0, side, int(side * PIXELS_PER_UNIT) + 1) for side in (WIDTH, HEIGHT))
    crossings = np.zeros((max_k, len(ys) - 1, len(xs) - 1), np.uint8)
    training, fresh = np.zeros((2, max_k))
    for seed, share in progress.over(range(first.seed, first.seed + SAMPLES)):
        points, classes = replace(first, seed=seed).draw()
        corners = decision_maps(points, classes, xs, ys[::-1], max_k, ties=TIES)
        share.advance(0.5)
        here = corners[:, :-1, :-1]
        crossings += (here != corners[:, 1:, :-1]) | (here != corners[:, :-1, 1:])
        grid = population.xs, population.ys
        fresh += population.error(decision_maps(points, classes, *grid, max_k, ties=TIES))
        target = Target.of(classes, "classification")
        own = Voters(points, target, Model(ties=TIES)).answer(points, ks).predicted
        training += (own != target.values[:, None]).mean(axis=0)
    return Boundaries(crossings, training / SAMPLES, fresh / SAMPLES, population)


def decompose(
    curve: str, size: int, noise: float, max_k: int, progress: Progress = SILENT
) -> Decomposition:
    """Fit samples of one of the `CURVES`, with seeds from 0, and test each on new noisy values."""
    xs, ks = (np.arange(200) + 0.5) * WIDTH / 200, np.arange(1, max_k + 1)
    truth, random = CURVES[curve](xs), np.random.default_rng(SAMPLES_AVERAGED)
    curves = np.empty((max_k, SAMPLES_AVERAGED, len(xs)))
    training, fresh = np.zeros((2, max_k))
    for seed, _ in progress.over(range(SAMPLES_AVERAGED)):
        places, values = along_curve(curve, size, noise, seed)
        voters = Voters(places[:, None], Target.of(values, "regression"), Model())
        answers = voters.answer(np.append(xs, places)[:, None], ks).predicted.T
        curves[:, seed], own = np.hsplit(answers, [len(xs)])
        training += ((own - values) ** 2).mean(axis=1)
        fresh += ((curves[:, seed] - random.normal(truth, noise)) ** 2).mean(axis=1)
    mean = curves.mean(axis=1)
    return Decomposition(
        fresh=fresh / SAMPLES_AVERAGED,
        bias_squared=((mean - truth) ** 2).mean(axis=1),
        variance=curves.var(axis=1).mean(axis=1),
        noise=noise**2,
        training=training / SAMPLES_AVERAGED,
        xs=xs,
        curves=curves[:, :SAMPLES].copy(),
        mean_curve=mean,
    )
