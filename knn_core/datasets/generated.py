"""Starting sets of points in a plane.

Every set of classes is made the same way: a class is a skeleton (a spot or a curve), and a point
is a random place on it plus Gaussian noise. So each class's density is known exactly, and with it
the Bayes boundary, which no classifier can beat on average.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from knn_core.model import Task
from knn_core.support.checks import Floats, InputError, check_option

WIDTH, HEIGHT = 10.0, 7.0
DECIMALS = 2  # so that the numbers on screen are the very ones that distances are taken from
WORKED_EXAMPLE = "Worked example"
WORKED_POINTS = ((1, 1), (2, 3), (4, 3), (5, 5), (4, 4))
WORKED_LABELS = ("A", "A", "B", "B", "B")


@dataclass(frozen=True)
class Mixture:
    skeletons: tuple[Floats, ...]
    priors: tuple[float, ...]
    spread: float  # the standard deviation at a noise of 1


def _arc(x: float, y: float, radius: float | Floats, start: float, stop: float) -> Floats:
    angles = np.pi * np.linspace(start, stop, 240, endpoint=False)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _spots(*places: tuple[float, float]) -> Floats:
    return np.array(places, dtype=float)


_EVEN, _WIDENING = (0.5, 0.5), np.linspace(0.4, 3.3, 240)
MIXTURES = {
    "Moons": Mixture((_arc(3.8, 2.9, 2.4, 0, 1), _arc(6.2, 4.1, 2.4, 1, 2)), _EVEN, 0.65),
    "Blobs": Mixture(
        (_spots((3, 2.5)), _spots((7, 2.5)), _spots((5, 4.8))), (1 / 3, 1 / 3, 1 / 3), 0.9
    ),
    "Circles": Mixture((_arc(5, 3.5, 1.1, 0, 2), _arc(5, 3.5, 2.6, 0, 2)), _EVEN, 0.42),
    "XOR": Mixture((_spots((3.4, 2), (6.6, 5)), _spots((3.4, 5), (6.6, 2))), _EVEN, 0.85),
    "Spiral": Mixture(
        (_arc(5, 3.5, _WIDENING, 0, 2.5), _arc(5, 3.5, _WIDENING, 1, 3.5)), _EVEN, 0.25
    ),
    "Imbalanced": Mixture((_spots((4.2, 3.4)), _spots((6.4, 3.9))), (0.9, 0.1), 1.1),
}
SURFACES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "Hills": lambda x, y: 5 + 3.5 * np.sin(0.7 * x) * np.cos(0.7 * (y - 1)),
    "Slope": lambda x, y: 1 + 0.55 * x + 0.35 * y,
}
NAMES = (*MIXTURES, WORKED_EXAMPLE, *SURFACES)
CURVES: dict[str, Callable[[Floats], Floats]] = {  # of one feature
    "Wave": lambda x: 5 + 2.5 * np.sin(0.9 * x),
    "Ramp": lambda x: 1.5 + 0.7 * x,
}


def along_curve(name: str, size: int, noise: float, seed: int) -> tuple[Floats, Floats]:
    """Random places along the width, and the curve's height at each, plus Gaussian noise."""
    random = np.random.default_rng(seed)
    xs = random.uniform(0, WIDTH, size)
    return xs, CURVES[check_option("curve", name, CURVES)](xs) + random.normal(0, noise, size)


@dataclass(frozen=True)
class Sample:
    """A recipe for a starting set."""

    name: str = "Moons"
    size: int = 100
    noise: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_option("starting set", self.name, NAMES)
        if not (self.size >= 1 and 0.01 <= self.noise <= 100 and self.seed >= 0):
            raise InputError("A starting set needs a size of 1 or more and noise from 0.01 to 100.")

    @property
    def task(self) -> Task:
        return "regression" if self.name in SURFACES else "classification"

    def draw(self) -> tuple[Floats, Floats]:
        """The points, and each one's value or the number of its class."""
        random = np.random.default_rng(self.seed)
        if self.name == WORKED_EXAMPLE:
            classes = np.unique(WORKED_LABELS, return_inverse=True)[1]
            return np.array(WORKED_POINTS, float), classes.astype(float)
        if self.name in SURFACES:
            points = random.uniform(0, (WIDTH, HEIGHT), (self.size, 2)).round(DECIMALS)
            values = SURFACES[self.name](*points.T) + random.normal(0, self.noise, self.size)
            return points, values.round(DECIMALS)

        mixture = MIXTURES[self.name]
        # Classes in their exact proportions, shuffled so that row order favours none of them.
        places = random.permutation((np.arange(self.size) + 0.5) / self.size)
        classes = np.cumsum(mixture.priors).searchsorted(places)
        points = random.normal(0, self.noise * mixture.spread, (self.size, 2))
        for number, skeleton in enumerate(mixture.skeletons):
            points[classes == number] += random.choice(skeleton, (classes == number).sum())
        return points.round(DECIMALS), classes.astype(float)

    def log_posteriors(self, places: Floats) -> Floats:
        """For each place and class, log(prior × density) up to a constant. Bayes takes the top."""
        mixture = MIXTURES[check_option("set with a known distribution", self.name, MIXTURES)]
        variance = (self.noise * mixture.spread) ** 2
        columns = [
            logsumexp(-cdist(places, skeleton, "sqeuclidean") / (2 * variance), axis=1)
            + np.log(prior / len(skeleton))
            for skeleton, prior in zip(mixture.skeletons, mixture.priors, strict=True)
        ]
        return np.column_stack(columns)
