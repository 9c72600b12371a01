"""How long each way of searching will take, in nanoseconds.

The constants are least-squares fits to timings of random shapes. Only their ratios matter, and
those matter only where two ways take about as long. They never affect an answer.
"""

from dataclasses import dataclass
from math import ceil, log2

from knn_core.kdtree import LEAF_SIZE
from knn_core.runtime import THREADS
from knn_core.sift import PANEL
from knn_core.simd import HAS_WIDE_REGISTERS

_VECTOR = 1 if HAS_WIDE_REGISTERS else 2  # narrower registers take more turns
_HANDOVER = 50_000  # to wake another thread and wait for it


def _shared(work: float, pieces: float) -> float:
    """The time for work that can be shared among at most so many threads."""
    return min(work, work / max(min(pieces, THREADS), 1) + _HANDOVER)


@dataclass(frozen=True)
class Job:
    """The shape of a search."""

    points: int
    features: int
    queries: int
    k: int

    def _picking(self, among: float) -> float:
        """Keeping the best k of so many points, and putting them in order, for one query."""
        return 5 * (self.k + 8) * log2(max(among / self.k, 1)) + 1.3 * self.k * log2(self.k + 1)

    def scan(self) -> float:
        n, d, m = self.points, self.features, self.queries
        each = n * (0.18 + 0.075 * d) * _VECTOR + self._picking(n)
        return 7_000 + _shared(m * each + 0.55 * n * d * ceil(m / 128), m)

    def grid_build(self) -> float:
        return 28_000 + _shared(self.points * (11 + 1.4 * self.features), THREADS)

    def grid_search(self) -> float:
        n, d, panels = self.points, self.features, ceil(self.queries / PANEL)
        each = 1.8 * self._picking(n) + 0.55 * self.k * d
        return 18_000 + _shared(panels * n * (1 + 0.33 * d) + self.queries * each, panels)

    def tree_build(self) -> float:
        levels = log2(max(self.points / LEAF_SIZE, 1))
        return 8_000 + _shared(self.points * (self.features + 1) * (0.8 + 0.7 * levels), 3)

    def tree_search(self, measured: float) -> float:
        """The time if each query measures so many points."""
        d = self.features
        opened = measured / 70 + log2(max(self.points / measured, 1))
        gaps = measured * d * (0.1 if self.points * d < 130_000 else 0.14) * _VECTOR
        picking = self._picking(measured if d > 4 else min(measured, 2 * self.k))
        each = 60 + opened * (13 + 4 * d) + gaps + picking
        return 8_000 + _shared(self.queries * each, self.queries / 8)

    def measured_per_query(self, dimensions: int) -> float:
        """How many points a tree measures, if they fill so many dimensions evenly.

        Those are the leaves that the neighbours' ball touches: a cube as wide as both together.
        """
        d = min(dimensions, 64)
        touched = ((0.7 * LEAF_SIZE) ** (1 / d) + (3 * self.k) ** (1 / d)) ** d
        return min(max(1 / (1 / touched + 1 / self.points), self.k), self.points)
