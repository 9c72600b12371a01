"""KNN as scikit-learn estimators: `fit` only stores the rows. `predict` searches, then votes."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from knn_core.explanation import Explanation
from knn_core.kernels.identical import identical_rows
from knn_core.model import Model, Task
from knn_core.ranking import Ranking
from knn_core.support.checks import (
    Floats,
    InputError,
    Ints,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.support.target import Target
from knn_core.voting import Answers, Voters

MOST_SPARSE_CELLS = 250_000_000  # 2 GB


class _KNN(BaseEstimator):
    _task: ClassVar[Task]
    n_neighbors: int
    metric: str
    weights: str
    voters_: Voters

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[Floats, Ints] | Ints:
        """The distances and row numbers of each query's k neighbours, nearest first.

        With no `X`, the queries are the fitted rows, and none is its own neighbour.
        """
        check_is_fitted(self, "voters_")
        queries = self.points_ if X is None else self._queries(X)
        own = 1 if X is None else 0  # a fitted row finds itself, so it needs one more neighbour
        k = check_k(
            self.n_neighbors if n_neighbors is None else n_neighbors, len(self.points_) - own
        )
        firsts, groups = identical_rows(queries) or (slice(None), slice(None))
        distances, rows = self._voters().index.query(queries[firsts], k + own)
        distances, rows = distances[groups], rows[groups]
        if own:  # a row with many copies may not be in its own list; then drop the last neighbour
            others = rows != np.arange(len(rows))[:, None]
            others[others.all(axis=1), -1] = False
            distances, rows = distances[others].reshape(-1, k), rows[others].reshape(-1, k)
        return (distances, rows) if return_distance else rows

    def explain(self, query: ArrayLike) -> Explanation:
        """Explain the prediction for one row."""
        if isinstance(query, pd.Series) and hasattr(self, "feature_names_in_"):
            query = query.to_frame().T
        rows = self._queries(query if np.ndim(query) == 2 else np.reshape(query, (1, -1)))
        return Ranking.among(self._voters(), rows).explain(self.n_neighbors)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _voters(self) -> Voters:
        """The fitted rows under the current settings, which may have changed since fitting."""
        model = self._model()
        if model.metric != self.voters_.model.metric:
            self.voters_ = Voters(self.points_, self.voters_.target, model)
        self.voters_.model = model
        return self.voters_

    def _model(self) -> Model:
        return Model(self.n_neighbors, self.metric, self.weights, getattr(self, "ties", "first"))

    def _store(self, X: ArrayLike, target: Target) -> None:
        model = self._model()
        points = self._rows(X, "points", reset=True).copy()
        check_targets(target.values, len(points), "targets")
        try:
            check_k(self.n_neighbors, len(points))
        except InputError as error:
            raise InputError(f"{error} (n_samples={len(points)})") from None
        self.points_, self.voters_ = points, Voters(points, target, model)

    def _queries(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "voters_")
        return self._rows(X, "queries", reset=False)

    def _rows(self, X: ArrayLike, name: str, reset: bool) -> Floats:
        if isinstance(X, list | tuple) and not X:
            X = np.empty((0, getattr(self, "n_features_in_", 1)))
        try:
            rows = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                ensure_all_finite=False,
                ensure_min_samples=0,
            )
        except ValueError as error:
            raise InputError(f"The {name} cannot be used. {error}") from None
        if issparse(rows):
            if rows.shape[0] * rows.shape[1] > MOST_SPARSE_CELLS:
                raise InputError(
                    f"The {name} are a sparse table of {rows.shape[0]:,} × {rows.shape[1]:,}. "
                    "It is made dense for the search, so it may have at most "
                    f"{MOST_SPARSE_CELLS:,} cells. Use fewer rows or columns."
                )
            rows = rows.toarray()
        return as_points(rows, name)

    def _answer(self, X: ArrayLike, shares: bool = False) -> Answers:
        queries = self._queries(X)
        k = check_k(self.n_neighbors, len(self.points_))
        return self._voters().answer(queries, np.array([k]), shares=shares)


def _one_column(y: Any) -> Any:
    if y is None:
        raise InputError("KNN requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and not (y and isinstance(y[0], list)):
        return pd.Series(y).to_numpy()  # keeps tuples, and 1 beside "1", as they are
    try:
        return column_or_1d(np.asarray(y), warn=True)
    except ValueError as error:
        raise InputError(f"The targets must be one column. {error}") from None


class KNNClassifier(ClassifierMixin, _KNN):
    """Predicts the class that wins the vote of the `n_neighbors` nearest points."""

    _task = "classification"

    def __init__(
        self,
        n_neighbors: int = 5,
        metric: str = "euclidean",
        weights: str = "uniform",
        ties: str = "first",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.weights = weights
        self.ties = ties

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        labels = _one_column(y)
        target = Target.of(labels, self._task)
        classes = target.labels
        if classes.dtype.kind == "f":
            fractional = (as_numbers(labels, "labels") % 1).any()
            if fractional and len(classes) > max(20, len(labels) / 2):
                raise InputError(
                    "Unknown label type: the labels look continuous. KNNRegressor predicts numbers."
                )
        self._store(X, target)
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        winners = self._answer(X).predicted[:, 0]
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the vote, in the order of `classes_`."""
        return self._answer(X, shares=True).shares


class KNNRegressor(RegressorMixin, _KNN):
    """Predicts the average value of the `n_neighbors` nearest points."""

    _task = "regression"

    def __init__(
        self, n_neighbors: int = 5, metric: str = "euclidean", weights: str = "uniform"
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.weights = weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._store(X, Target.of(as_numbers(_one_column(y), "values").copy(), self._task))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._answer(X).predicted[:, 0]
