"""Approximate search: a greedy walk on a graph that links each point to its nearest neighbours.

This is the idea inside indexes such as HNSW. Those also add long links, and follow several
candidates at once, so they take fewer steps and miss less often.
"""

from dataclasses import dataclass

import numpy as np

from knn_core import plain
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Step:
    """The walk stands on `point`, and computes the distance from the query to each linked point."""

    point: int
    distance: float  # from the query to `point`
    measured: Ints  # every point whose distance has been computed so far, each only once


@dataclass(frozen=True, eq=False)
class Walk:
    """The steps of a greedy search, and the exact answer that brute force gives."""

    steps: tuple[Step, ...]
    nearest: int
    nearest_distance: float

    @property
    def is_exact(self) -> bool:
        return self.steps[-1].distance <= self.nearest_distance


@dataclass(frozen=True, eq=False)
class NeighbourGraph:
    points: Floats
    linked: Bools  # points × points

    @classmethod
    def of(cls, points: Floats, neighbours: int) -> "NeighbourGraph":
        """Link each point to so many of its nearest neighbours. A link works in both directions."""
        distances = np.array([plain.measure(points, point) for point in points])
        np.fill_diagonal(distances, np.inf)
        linked = np.zeros(distances.shape, bool)
        nearest = distances.argsort(axis=1, kind="stable")[:, :neighbours]
        np.put_along_axis(linked, nearest, True, axis=1)
        return cls(points, linked | linked.T)

    @property
    def links(self) -> Ints:
        """The two ends of each link."""
        return np.argwhere(np.triu(self.linked))

    def walk(self, query: Floats, start: int) -> Walk:
        """Move to the linked point that is nearest to the query, until none of them is nearer."""
        # The exact answer needs every distance. The walk reads only those that it counts.
        distances = plain.measure(self.points, query)
        here, steps = start, []
        measured = np.arange(len(self.points)) == start
        while True:
            measured |= self.linked[here]
            steps.append(Step(here, float(distances[here]), np.flatnonzero(measured)))
            candidates = np.flatnonzero(self.linked[here])
            best = int(candidates[distances[candidates].argmin()])
            if distances[best] >= distances[here]:
                return Walk(tuple(steps), int(distances.argmin()), float(distances.min()))
            here = best


@dataclass(frozen=True, eq=False)
class Trial:
    """How the walk does on many queries."""

    exact_share: float
    mean_distances: float  # the number of distances that a walk computes
    failed_queries: Floats  # those for which it does not find the nearest point


def try_queries(
    graph: NeighbourGraph, queries: Floats, start: int, progress: Progress = SILENT
) -> Trial:
    walks = [graph.walk(query, start) for query, _ in progress.over(list(queries))]
    is_exact = np.array([walk.is_exact for walk in walks])
    return Trial(
        exact_share=float(is_exact.mean()),
        mean_distances=float(np.mean([len(walk.steps[-1].measured) for walk in walks])),
        failed_queries=queries[~is_exact],
    )
