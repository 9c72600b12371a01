import numpy as np
import pytest
from scipy.spatial import Voronoi
from scipy.spatial.distance import cdist

from knn_core.maps.voronoi import cell_edges, has_straight_edges
from tests import oracle

CORNERS = np.array([[-4.0, -3], [6, 4]])
DRAWN = [metric for metric in oracle.METRICS if has_straight_edges(metric)]
RANDOM = np.random.default_rng(0)
SETS = {
    "scattered": RANDOM.uniform(*CORNERS, (60, 2)),
    "a pair": np.array([[1.0, 0.5], [2, 3]]),
    "a grid with copies": RANDOM.integers(1, 4, (30, 2)) * [1.0, 1] - [0, 2],
    "a line": np.column_stack([np.arange(5.0), np.ones(5)]),
}


def crossings(edges, starts, ends):
    """For each walk from a start to an end, how many edges it crosses."""

    def side(a, b, c):
        u, v = b - a, c - a
        return np.sign(u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0])

    a, b, p, q = edges[:, 0], edges[:, 1], starts[:, None], ends[:, None]
    return ((side(a, b, p) * side(a, b, q) < 0) & (side(p, q, a) * side(p, q, b) < 0)).sum(axis=1)


@pytest.mark.parametrize("metric", DRAWN)
@pytest.mark.parametrize("name", SETS)
def test_edges_lie_where_the_nearest_point_changes_and_nowhere_else(name, metric):
    points = np.unique(SETS[name], axis=0)
    edges = cell_edges(SETS[name], CORNERS, metric)
    along = (edges[:, :1] + np.linspace(0.02, 0.98, 9)[:, None] * np.diff(edges, axis=1)).reshape(
        -1, 2
    )
    inside = along[((along > CORNERS[0]) & (along < CORNERS[1])).all(axis=1)]
    two = np.sort(oracle.their_distances(inside, points, metric))[:, :2]
    assert len(two)
    np.testing.assert_allclose(two[:, 0], two[:, 1], atol=1e-6)

    starts, ends = np.random.default_rng(1).uniform(*CORNERS, (2, 3000, 2))
    ends = starts + (ends - starts) / 8
    before, after = (oracle.their_distances(places, points, metric) for places in (starts, ends))
    before, after = (far <= far.min(axis=1, keepdims=True) + 1e-9 for far in (before, after))
    crossed = crossings(edges, starts, ends)
    assert crossed[~(before & after).any(axis=1)].all()
    if name == "scattered":  # no edge is drawn twice
        assert (crossed[(before != after).any(axis=1)] == 1).mean() > 0.4


def test_euclidean_cells_have_scipys_corners_wherever_the_points_are():
    points = SETS["scattered"]
    ours = cell_edges(points * 1e-3 + 1e4, CORNERS * 1e-3 + 1e4).reshape(-1, 2)
    both = [(ours - 1e4) * 1e3, Voronoi(points).vertices]
    gaps = cdist(*(at[((at > CORNERS[0]) & (at < CORNERS[1])).all(axis=1)] for at in both))
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-5


@pytest.mark.parametrize("metric", DRAWN)
def test_copies_of_one_point_have_no_edges(metric):
    assert not len(cell_edges(np.ones((3, 2)), CORNERS, metric))
