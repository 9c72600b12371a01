"""The app's feature selection and PCA, as a scikit-learn transformer."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from knn_core.experiments.reduction import (
    most_relevant,
    principal_axes,
    relevance,  # noqa: F401 (`most_relevant` calls it)
)


class Remedy(TransformerMixin, BaseEstimator):
    """`SelectKBest` or `PCA`, but with the app's choice among columns or axes that do as well."""

    def __init__(self, kind: str, keep: int, of_classes: bool = False) -> None:
        self.kind, self.keep, self.of_classes = kind, keep, of_classes

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        points = np.ascontiguousarray(X, float)
        if self.kind == "PCA":
            self.centre_ = points.mean(axis=0)
            self.axes_ = principal_axes(points - self.centre_, self.keep)
        else:
            labels, places = np.unique(y, return_inverse=True)
            values = places if self.of_classes else np.asarray(y)
            target: Any = SimpleNamespace(is_classes=self.of_classes, labels=labels, values=values)
            self.columns_ = most_relevant(points, target, self.keep)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        points = np.ascontiguousarray(X, float)
        if self.kind == "PCA":
            return (points - self.centre_) @ self.axes_
        return points[:, self.columns_]
