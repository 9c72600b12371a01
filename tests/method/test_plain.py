import inspect

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_core import KNNClassifier, KNNRegressor, nearest, plain
from tests import oracle

RANDOM = np.random.default_rng(0)
POINTS, QUERIES = RANDOM.normal(size=(80, 4)), RANDOM.normal(size=(30, 4))
LABELS, VALUES = RANDOM.integers(0, 3, 80), RANDOM.normal(size=80)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_the_plain_way_is_scikit_learns_and_the_estimators(metric, weights):
    classes = [plain.classify(POINTS, LABELS, query, 6, metric, weights) for query in QUERIES]
    theirs = {"weights": weights, **oracle.options(metric)}
    for model in (KNeighborsClassifier(6, **theirs), KNNClassifier(6, metric, weights)):
        assert model.fit(POINTS, LABELS).predict(QUERIES).tolist() == classes
    values = [plain.regress(POINTS, VALUES, query, 6, metric, weights) for query in QUERIES]
    for model in (KNeighborsRegressor(6, **theirs), KNNRegressor(6, metric, weights)):
        np.testing.assert_allclose(model.fit(POINTS, VALUES).predict(QUERIES), values)


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_the_search_and_its_oracle_find_the_plain_neighbours(metric):
    measured = np.array([plain.measure(POINTS, query, metric) for query in QUERIES])
    for search in (nearest, oracle.neighbours):
        distances, rows = search(POINTS, QUERIES, 9, metric)
        assert np.sort(rows).tolist() == [plain.take(d, 9).nonzero()[0].tolist() for d in measured]
        np.testing.assert_allclose(distances, np.sort(measured)[:, :9])


def test_five_rows_that_tie_for_two_places_hold_two_fifths_each():
    places = plain.take(np.array([1.0, 0.5, 1, 1, 2, 1, 1]), 3)
    assert places.tolist() == [0.4, 1, 0.4, 0.4, 0, 0.4, 0.4]


def test_the_functions_need_nothing_but_numpy_and_each_other():
    scope = {"np": np}
    for _, function in inspect.getmembers(plain, inspect.isfunction):
        exec(inspect.getsource(function), scope)
    points, query = np.array([[0.1], [0.5], [0.9]]), np.array([0.3])
    assert scope["regress"](points, np.array([10, 20, 90]), query, 1) == 15
    assert scope["classify"](points, np.array(list("bac")), query, 1, ties="nearest") == "a"
