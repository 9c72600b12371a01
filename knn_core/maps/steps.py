"""What KNN predicts all along one feature."""

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats
from knn_core.support.target import Target
from knn_core.voting import Voters

FINEST = 1200  # steps: more than a screen has pixels for


def step_curve(
    xs: Floats, target: Target, model: Model, low: float, high: float
) -> tuple[Floats, NDArray]:
    """Edges from `low` to `high`, and the prediction between each edge and the next.

    The neighbours change only half-way between a point and the k-th one after it, so with equal
    weights those are the steps, exactly. With distance weights, or with too many steps, the curve
    is sampled at even intervals.
    """
    model.check_points_suffice("A step curve")
    k, ordered = min(model.k, len(xs)), np.sort(xs)
    turns = np.unique((ordered[:-k] + ordered[k:]) / 2)
    even = np.linspace(low, high, FINEST // 2 if model.power or len(turns) > FINEST else 2)
    visible = turns[(low < turns) & (turns < high)] if len(turns) <= FINEST else np.empty(0)
    edges = np.union1d(even, visible)
    scale = Scaler.fit(xs[:, None], model.scaling).transform
    middles = scale((edges[:-1, None] + edges[1:, None]) / 2)
    answers = Voters(scale(xs[:, None]), target, model).answer(middles, np.array([k]))
    return edges, answers.predicted[:, 0]
