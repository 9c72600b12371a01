"""The numbers in the problems. `draw` is a random seed, and 0 gives the first version."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knn_core import Explanation, Model, distance, explain
from knn_core.datasets.generated import WORKED_EXAMPLE, Sample
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place

WORKED = jobs.publish(Drawing.of_sample(Sample(WORKED_EXAMPLE)))
MAJORITY, WEIGHTED = Model(k=3), Model(k=3, weights="distance_squared")


def to_classify(draw: int) -> tuple[Drawing, Place]:
    """Five points, and a query whose three nearest neighbours have both classes and no tie."""
    if not draw:
        return WORKED, (2.0, 2.0)
    return _search(draw, lambda points, query: len(_explained(points, query, MAJORITY).totals) == 2)


def to_overturn(draw: int) -> tuple[Drawing, Place]:
    """Five points, and a query for which weights of 1/d² change the prediction at k = 3."""

    def overturned(points: Drawing, query: Place) -> bool:
        plain, weighted = (_explained(points, query, model) for model in (MAJORITY, WEIGHTED))
        return plain.prediction != weighted.prediction and not weighted.by_tie

    return _search(draw, overturned)


def to_measure(draw: int) -> tuple[list[int], list[int]]:
    """Two points with three features, whose distance is a whole number."""
    if not draw:
        return [1, 2, 3], [4, 6, 3]
    random = np.random.default_rng(draw)
    while True:
        a, b = random.integers(0, 10, (2, 3))
        if (a != b).sum() > 1 and distance(a, b).is_integer():
            return a.tolist(), b.tolist()


def with_contradiction() -> Drawing:
    """The worked example, with a copy of its first point that has the other class."""
    return WORKED.with_points(WORKED.points[[0, 1, 2, 3, 4, 0]], np.append(WORKED.targets, 1))


def _explained(drawing: Drawing, query: Place, model: Model) -> Explanation:
    return explain(drawing.points, drawing.numbers, query, model)


def _search(draw: int, suits: Callable[[Drawing, Place], bool]) -> tuple[Drawing, Place]:
    random = np.random.default_rng(draw)
    while True:
        places = 1.0 + np.column_stack(np.divmod(random.choice(25, 6, replace=False), 5))
        points, query = replace(WORKED, points=places[1:], sample=None), tuple(places[0].tolist())
        if _explained(points, query, MAJORITY).distance_tie is None and suits(points, query):
            return jobs.publish(points), query
