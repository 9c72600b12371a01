"""KNN and a linear model, cross-validated on the same folds."""

from dataclasses import dataclass

import numpy as np

from knn_core.model import Model
from knn_core.scoring.linear import LinearModel
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats, InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

FOLDS = 10


@dataclass(frozen=True, eq=False)
class LinearComparison:
    """Cross-validated errors: the error rate for classes, or the RMSE for numbers."""

    line: float  # the linear model's
    knn: Floats  # at k = 1, 2…, up to the model's k or the size of the smallest training set
    folds: int


def contest(
    points: Floats, target: Target, model: Model, progress: Progress = SILENT
) -> LinearComparison:
    """Predict each point from the other folds, with the linear model and with KNN at each k."""
    from sklearn.model_selection import KFold

    model.check_points_suffice("The comparison with a linear model")
    if len(points) < 2:
        raise InputError("At least two points are needed to measure an error.")
    folds = list(KFold(min(FOLDS, len(points)), shuffle=True, random_state=0).split(points))
    ks = np.arange(1, min(model.k, *(len(train) for train, _ in folds)) + 1)
    losses = np.zeros(1 + len(ks))
    for (train, held), share in progress.over(folds):
        known, actual = target.take(train), target.values[held, None]
        scale = Scaler.fit(points[train], model.scaling).transform
        knn = Voters(scale(points[train]), known, model).answer(scale(points[held]), ks, share)
        line = LinearModel.fit(points[train], known).predict(points[held])
        both = np.column_stack([line, knn.predicted])
        losses += (both != actual if target.is_classes else (both - actual) ** 2).sum(axis=0)
    errors = losses / len(points) if target.is_classes else np.sqrt(losses / len(points))
    return LinearComparison(float(errors[0]), errors[1:], len(folds))
