"""On wide rows the sift first screens the points in bytes, and still loses no neighbour."""

import numpy as np
import pytest

from knn_core.distance import EUCLIDEAN, metric_code, prepare
from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.products import HAS_BYTE_PRODUCTS, HAS_VNNI
from knn_core.search import nearest
from knn_core.search.coarse import coarsen, compare_four, lay_out
from knn_core.search.quantised import BLOCK, RADIUS, WIDE, quantise
from knn_core.search.screen import SPAN
from knn_core.search.sift import Sift
from tests import oracle
from tests.search.hard_data import DATA, assert_same

pytestmark = pytest.mark.skipif(not HAS_BYTE_PRODUCTS, reason="this processor has no screen")

WIDE_DATA = DATA | {
    "few directions": lambda random, n, d: random.normal(size=(n, 6)) @ random.normal(size=(6, d)),
    "black and white": lambda random, n, d: random.integers(2, size=(n, d)).astype(float),
    "heavy tails": lambda random, n, d: random.standard_t(2, (n, d)),
    "one loud stretch": lambda random, n, d: (
        random.normal(size=(n, d)) * np.where(np.arange(d) < 100, 1, 0.01)
    ),
}


def check_screen(points, queries, k, metric="euclidean"):
    """Returns the share of the queries that the screen answered."""
    expected, code = oracle.neighbours(points, queries, k, metric), metric_code(metric)
    *found, answered = Sift(prepare(points, code), code).one_pass(prepare(queries, code), k, True)
    assert_same(found, expected, answered)
    return answered.mean()


@pytest.mark.parametrize("kind", WIDE_DATA)
def test_the_screen_equals_the_oracle_on_hard_data(kind):
    random = np.random.default_rng(list(WIDE_DATA).index(kind))
    shapes = [(801, WIDE + 3, 16, 5, "euclidean"), (500, 389, 9, 1, "cosine")]
    for n, d, m, k, metric in [*shapes, (30, WIDE, 70, 30, "euclidean")]:
        rows = WIDE_DATA[kind](random, n + m, d)
        answered = check_screen(rows[:n], rows[n - m // 2 :][:m], k, metric)
        assert answered > 0.8 or kind not in ("smooth", "few directions", "black and white")


@no_alloc_kernel
def compare_all(points, queries, asked, block, squares):
    lay_out(queries, asked, block)
    for place in range(0, len(squares), 4):
        compare_four(points, place, block, squares[place:])


@pytest.mark.parametrize("largest", [1, 30, 90])
def test_byte_distances_are_never_too_large_and_are_right_unless_they_wrap(largest):
    random, d, unit = np.random.default_rng(largest), 288, 4
    rows = random.integers(-largest, largest + 1, (BLOCK, d))
    rows[:3] = [[largest], [-largest], [0]]
    points, queries = (
        coarsen(quantise(rows * 1.0, np.zeros(d), scale, 1, RADIUS), unit, are_queries=scale < 0)
        for scale in (4.0, -4.0)
    )
    block = np.empty((points.starts.shape[1] + d // 4, BLOCK), np.int32)
    squares = np.empty((BLOCK, BLOCK), np.float32)
    compare_all(points, queries, np.arange(BLOCK), block, squares)
    true = ((rows[:, None] - rows) ** 2).sum(axis=2)
    assert (squares <= true).all()
    small = np.full(true.shape, True) if HAS_VNNI else true < 2**17 - 4
    assert (true - squares)[small].max() <= 6 * 3  # in each of three chunks


def test_the_screen_keeps_a_neighbour_when_every_rounding_goes_against_it():
    d = WIDE
    points = np.random.default_rng(0).normal(size=(2000, d))
    sift = Sift(points, EUCLIDEAN)
    sift.one_pass(points[:1], 1, screened=True)
    unit = sift._screen.points.unit
    # In units along every axis, the true neighbour is 3.1 away and rounds to 4. Its rival is a
    # little farther and rounds to 3, so it sets the reach, and both errors are needed in full.
    query, true, rival = (np.full(d, units) for units in (0.45, 3.55, -2.66))
    rows = np.array([-2, -1]) * sift.points.stride % len(points)  # outside every sample
    points[rows] = sift.centre + np.array([true, rival]) * unit / sift.points.scale
    queries = sift.centre + query[None] * unit / sift.points.scale
    assert oracle.neighbours(points, queries, 2)[1].tolist() == [rows.tolist()]
    assert check_screen(points, queries, 1) == 1


def test_the_screen_carries_its_shortlists_from_one_span_of_points_to_the_next():
    rows = WIDE_DATA["few directions"](np.random.default_rng(0), SPAN + 5_003, WIDE)
    assert check_screen(rows[3:], rows[:3], 12) == 1


def test_queries_that_the_screen_leaves_are_answered_and_it_is_dropped_if_they_are_many():
    random = np.random.default_rng(0)
    points = random.normal(size=(1600, WIDE))
    points[:500] = points[0] + points[:500] / 1000  # one point, as far as bytes can tell
    points[-3:] *= 1e6
    for asked, pays in [(np.r_[:4, 1340:1600], True), (np.r_[:260], False)]:
        queries, sift = points[asked] * 1.01, Sift(points, EUCLIDEAN)
        sift.search(queries, 3)
        assert sift._screen.has_saved_time(3) == pays
        assert_same(nearest(points, queries, 3), oracle.neighbours(points, queries, 3))
