"""How long each way of searching will take, in nanoseconds.

The constants are least-squares fits to timings of random shapes. Only their ratios matter, and
those matter only where two ways take about as long. They never affect an answer.
"""

from dataclasses import dataclass
from math import ceil, inf, log2

from knn_core.kernels.threads import THREADS
from knn_core.kernels.vectors import HAS_WIDE_REGISTERS
from knn_core.search.sift import PANEL
from knn_core.search.tree import FEW_FEATURES, LEAF_SIZE

_VECTOR = 1 if HAS_WIDE_REGISTERS else 2.2  # narrower registers take more turns
# The tree's time for one gap, by the count of numbers in use: the more, the slower their cache.
_GAP_TIMES = ((130_000, 0.09), (2_000_000, 0.15), (8_000_000, 0.35), (inf, 0.8))
_BALL_WIDTH = (1, 1.15, 0.8, 1)  # by metric, among balls that hold as many points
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
    code: int

    def _picking(self, among: float) -> float:
        """Keeping the best k of so many points, for one query."""
        return (self.k + 8) * log2(max(among / self.k, 1))

    def _ordering(self) -> float:
        return self.k * (3 + 0.7 * log2(self.k))

    def scan(self) -> float:
        n, d, m = self.points, self.features, self.queries
        each = n * (0.1 + 0.04 * d) * _VECTOR + 3.6 * self._picking(n) + self._ordering()
        return 7_000 + _shared(m * each + 0.43 * n * d * ceil(m / 128), m)

    def grid_build(self) -> float:
        return 28_000 + _shared(self.points * (10 + 0.85 * self.features), THREADS)

    def grid_search(self) -> float:
        n, d, panels = self.points, self.features, ceil(self.queries / PANEL)
        sifting = panels * PANEL * n * (0.0133 + 0.005 * d) * _VECTOR
        each = 6.1 * self._picking(n) + self.k * (6 + 0.42 * d) + self._ordering()
        return 16_000 + _shared(sifting + self.queries * each, panels)

    def tree_build(self) -> float:
        d, levels = self.features, log2(max(self.points / LEAF_SIZE, 1))
        # The first cuts are made on one thread.
        return 8_000 + _shared(self.points * (0.3 * (d + 1) + levels * (0.86 + 0.35 * d)), 1.3)

    def tree_search(self, measured: float) -> float:
        """The time if each query measures so many points."""
        return 8_000 + _shared(self.queries * self._tree_query(measured), self.queries / 8)

    def longest_tree_query(self) -> float:
        return self._tree_query(self.points)

    def _tree_query(self, measured: float) -> float:
        d = self.features
        opened = measured / 65 + log2(max(self.points / measured, 1))
        crowded = self.queries * measured > 30 * self.points  # successive queries share leaves
        in_use = d * (min(self.points, 8 * measured) if crowded else self.points)
        gap = next(time for most, time in _GAP_TIMES if in_use < most)
        measuring = measured * (0.13 + gap * d) * _VECTOR
        # Near points come first, and with few features the first reach is already a good guess.
        picking = (self.k + 2) * log2(max(measured / self.k, 1)) * (1.2 if d <= FEW_FEATURES else 4)
        return 60 + opened * (13 + 3.7 * d) + measuring + picking + self._ordering()

    def measured_per_query(self, dimensions: int) -> float:
        """How many points a tree measures, if they fill so many dimensions evenly.

        Those are the leaves that the neighbours' ball touches: a cube as wide as both together.
        """
        d = min(dimensions, 64)
        leaf, ball = (0.7 * LEAF_SIZE) ** (1 / d), _BALL_WIDTH[self.code] * (3 * self.k) ** (1 / d)
        touched = (leaf + ball) ** d
        return min(max(1 / (1 / touched + 1 / self.points), self.k), self.points)
