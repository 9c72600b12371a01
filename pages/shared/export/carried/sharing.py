"""The app's vote, as scikit-learn estimators."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from knn_core.plain import rounding, weigh


class SharingKNN(BaseEstimator):
    """KNN in which rows that tie for the k-th place share it, so that their order never matters.

    If five rows tie for the last two places, each has 2/5 of a say. scikit-learn would pick two.
    """

    def __init__(
        self, k: int, metric: str = "euclidean", weights: str = "uniform", ties: str = "first"
    ) -> None:
        self.k, self.metric, self.weights, self.ties = k, metric, weights, ties

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.points_, self.y_ = self.as_points(X), np.asarray(y)
        return self

    def as_points(self, X: np.ndarray) -> np.ndarray:
        points = np.ascontiguousarray(X if X.shape[1] else np.zeros((len(X), 1)), float)
        if self.metric != "cosine":
            return points
        if not points.any(axis=1).all():
            raise ValueError("A row lies at the origin, so cosine finds no direction for it.")
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    def neighbours(self, query: np.ndarray, ks: Sequence[int]) -> tuple[np.ndarray, ...]:
        """The nearest rows' targets and distances and, for each k, the say that each row has."""
        name = {"manhattan": "cityblock", "cosine": "sqeuclidean"}.get(self.metric, self.metric)
        distances = cdist([query], self.points_, name)[0]  # for cosine, twice 1 - cos(angle)
        distances /= 2 if self.metric == "cosine" else 1
        k, noise = np.array(ks)[:, None], rounding(query, self.metric)
        furthest = np.partition(distances, k.max() - 1)[k.max() - 1]
        rows = np.flatnonzero(distances <= furthest * (1 + 1e-9) + noise)
        distances = distances[rows]
        kth = np.sort(distances)[k - 1]
        tied = abs(distances - kth) <= 1e-10 * kth + noise
        nearer = (distances < kth) & ~tied
        part = (k - nearer.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
        says = (nearer + tied * part) * weigh(distances, self.weights, noise)
        return self.y_[rows], distances, says / says.sum(axis=1, keepdims=True)

    def for_each(self, X: np.ndarray, answer: Callable, ks: Sequence[int]) -> np.ndarray:
        """Each row's answers, one for each k, from one search. Equal rows are asked once."""
        queries, which = np.unique(self.as_points(X), axis=0, return_inverse=True)
        return np.array([answer(query, ks) for query in queries])[which.ravel()]


class SharingRegressor(RegressorMixin, SharingKNN):
    def answer(self, query: np.ndarray, ks: Sequence[int]) -> np.ndarray:
        values, _, says = self.neighbours(query, ks)
        return says @ values

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.for_each(X, self.answer, [self.k])[:, 0]


class SharingClassifier(ClassifierMixin, SharingKNN):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return super().fit(X, y)

    def shares(self, query: np.ndarray, ks: Sequence[int]) -> np.ndarray:
        labels, _, says = self.neighbours(query, ks)
        return says @ (labels[:, None] == self.classes_)

    def answer(self, query: np.ndarray, ks: Sequence[int]) -> np.ndarray:
        """The class with most say. A tie goes to the nearest, if asked, and then to the first."""
        labels, distances, says = self.neighbours(query, ks)
        present = np.unique(labels)
        members = labels[:, None] == present
        shares = says @ members
        leads = shares >= shares.max(axis=1, keepdims=True) * (1 - 1e-9)
        if self.ties == "nearest":
            nearest = np.where(members, distances[:, None], np.inf).min(axis=0)
            best = np.where(leads, nearest, np.inf).min(axis=1, keepdims=True)
            leads &= nearest <= best * (1 + 1e-10) + rounding(query, self.metric)
        return present[leads.argmax(axis=1)]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.for_each(X, self.answer, [self.k])[:, 0]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.for_each(X, self.shares, [self.k])[:, 0]
