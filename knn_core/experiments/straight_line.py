"""KNN and a linear model, cross-validated on the same folds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Voters

FOLDS = 10
COLLINEAR = 1e-6  # as in scikit-learn: a direction this narrow, beside the widest, is ignored


@dataclass(frozen=True, eq=False)
class StraightLine:
    """Scores that are linear in the features: one for each class, or the value itself."""

    slopes: Floats  # scores × features
    intercepts: Floats
    classes: Ints | None

    @classmethod
    def fit(cls, points: Floats, target: Target) -> "StraightLine":
        """scikit-learn's defaults, on standardised features so that units do not matter."""
        classes = np.unique(target.values) if target.is_classes else None
        if classes is not None and len(classes) == 1:
            return cls(np.zeros((1, points.shape[1])), np.zeros(1), classes)
        scaler = Scaler.fit(points, "standard")
        fit = _logistic if target.is_classes else _least_squares
        slopes, intercepts = fit(scaler.transform(points), target.values)
        slopes = slopes / scaler.spread
        intercepts = intercepts - slopes @ scaler.centre
        if classes is not None and len(classes) == 2:  # the first class's score is 0
            slopes, intercepts = np.vstack([0 * slopes, slopes]), np.append(0, intercepts)
        return cls(slopes, intercepts, classes)

    def predict(self, places: Floats) -> NDArray:
        scores = places @ self.slopes.T + self.intercepts
        return scores[:, 0] if self.classes is None else self.classes[scores.argmax(axis=1)]


def _logistic(points: Floats, classes: Ints) -> tuple[Floats, Floats]:
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression

    # On so few rows, the checks would take much of the time of a fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        fitted = LogisticRegression(max_iter=1000).fit(points, classes)
    return fitted.coef_, fitted.intercept_


def _least_squares(centred: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The solution of `LinearRegression`, by pivoted QR, which is over twice as fast as its SVD."""
    from scipy.linalg import lstsq

    mean = values.mean(keepdims=True)
    return lstsq(centred, values - mean, COLLINEAR, lapack_driver="gelsy")[0][None], mean


@dataclass(frozen=True, eq=False)
class Contest:
    """Cross-validated errors: the error rate for classes, or the RMSE for numbers."""

    line: float  # the linear model's
    knn: Floats  # at k = 1, 2…, up to the model's k or the size of the smallest training set
    folds: int


def contest(points: Floats, target: Target, model: Model, progress: Progress = SILENT) -> Contest:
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
        line = StraightLine.fit(points[train], known).predict(points[held])
        both = np.column_stack([line, knn.predicted])
        losses += (both != actual if target.is_classes else (both - actual) ** 2).sum(axis=0)
    errors = losses / len(points) if target.is_classes else np.sqrt(losses / len(points))
    return Contest(float(errors[0]), errors[1:], len(folds))
