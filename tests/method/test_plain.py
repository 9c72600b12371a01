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
    for kind in (KNeighborsClassifier, KNNClassifier):
        model = kind(6, metric=metric, weights=weights).fit(POINTS, LABELS)
        assert model.predict(QUERIES).tolist() == classes
    values = [plain.regress(POINTS, VALUES, query, 6, metric, weights) for query in QUERIES]
    for kind in (KNeighborsRegressor, KNNRegressor):
        model = kind(6, metric=metric, weights=weights).fit(POINTS, VALUES)
        np.testing.assert_allclose(model.predict(QUERIES), values)


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_the_search_and_its_oracle_find_the_plain_neighbours(metric):
    measured = np.array([plain.measure(POINTS, query, metric) for query in QUERIES])
    for search in (nearest, oracle.neighbours):
        distances, rows = search(POINTS, QUERIES, 9, metric)
        assert rows.tolist() == [plain.take(each, 9).tolist() for each in measured]
        np.testing.assert_allclose(distances, np.sort(measured)[:, :9])
