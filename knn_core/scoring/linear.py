"""The one linear model: logistic regression for classes, and linear regression for numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.scoring.ridge import Ridge
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats, Ints
from knn_core.support.target import Target

COLLINEAR = 1e-6  # as in scikit-learn, a direction with less of the largest spread is ignored


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Scores that are linear in the features: one for each class, or the value itself."""

    slopes: Floats  # scores × features
    intercepts: Floats
    classes: Ints | None

    @classmethod
    def fit(
        cls, points: Floats, target: Target, owners: Ints | None = None, ridge: bool = False
    ) -> "LinearModel":
        """scikit-learn's defaults, on standardised features so that units do not matter.

        Points that an `Encoder` has standardised come with its `owners`, so that one-hot columns
        are not stretched. A regression uses least squares, unless `ridge` asks for a penalty.
        """
        if ridge and not target.is_classes:
            line = Ridge.fit(points, target.values, owners)
            return cls(line.slopes[None], np.array([line.mean - line.centre @ line.slopes]), None)
        classes = np.unique(target.values) if target.is_classes else None
        if classes is not None and len(classes) == 1:
            return cls(np.zeros((1, points.shape[1])), np.zeros(1), classes)
        # Least squares needs centred columns, and its predictions do not depend on their scale.
        scaling = "none" if target.is_classes and owners is not None else "standard"
        scaler = Scaler.fit(points, scaling)
        solve = _logistic if target.is_classes else _least_squares
        slopes, intercepts = solve(scaler.transform(points), target.values)
        slopes = slopes / scaler.spread
        intercepts = intercepts - slopes @ scaler.centre
        if classes is not None and len(classes) == 2:  # the first class's score is 0
            slopes, intercepts = np.vstack([0 * slopes, slopes]), np.append(0, intercepts)
        return cls(slopes, intercepts, classes)

    def predict(self, points: Floats) -> NDArray:
        scores = self._scores(points)
        return scores[:, 0] if self.classes is None else self.classes[scores.argmax(axis=1)]

    def probabilities(self, points: Floats) -> Floats:
        """One row for each point, and one column for each of `classes`."""
        from scipy.special import softmax

        return softmax(self._scores(points), axis=1)

    def _scores(self, points: Floats) -> Floats:
        return points @ self.slopes.T + self.intercepts


def _logistic(points: Floats, classes: Ints) -> tuple[Floats, Floats]:
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression

    # On a small table, the checks would take much of the time of a fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        fitted = LogisticRegression(max_iter=1000).fit(points, classes)
    return fitted.coef_, fitted.intercept_


def _least_squares(centred: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The solution of `LinearRegression`, by pivoted QR, which is over twice as fast as its SVD."""
    from scipy.linalg import lstsq

    mean = values.mean(keepdims=True)
    return lstsq(centred, values - mean, COLLINEAR, lapack_driver="gelsy")[0][None], mean
