import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_core import Model
from knn_core.maps.steps import step_curve
from knn_core.support.target import Target


@pytest.mark.parametrize("k", [1, 4, 63])
def test_the_step_curve_is_the_prediction_everywhere_along_the_feature(k):
    random = np.random.default_rng(0)
    xs, values = random.normal(size=(2, 63))
    edges, heights = step_curve(xs, Target.of(values, "regression"), Model(k), -4, 4)
    queries, peer = random.uniform(-4, 4, 2000), KNeighborsRegressor(k).fit(xs[:, None], values)
    np.testing.assert_allclose(
        heights[edges.searchsorted(queries) - 1], peer.predict(queries[:, None])
    )
