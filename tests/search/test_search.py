"""Every way of searching gives the naive oracle's answer, to the last bit."""

import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from knn_core import InputError
from knn_core.distance import EUCLIDEAN, metric_code, prepare
from knn_core.search import Index, nearest
from knn_core.search.scan import scan
from knn_core.search.sift import SIFT_METRICS, Sift
from knn_core.search.tree import KDTree, Tree
from tests import oracle
from tests.search.hard_data import DATA, assert_same


def check_every_way(points, queries, k, metric="euclidean", leaf_size=5):
    """Returns the share of the queries that the sift answered."""
    if (code := metric_code(metric)) > 2:  # higher powers refuse the largest numbers
        largest = 10.0 ** (299 // code)
        points, queries = points.clip(-largest, largest), queries.clip(-largest, largest)
    expected = oracle.neighbours(points, queries, k, metric)
    assert_same(nearest(points, queries, k, metric), expected)
    assert_same(KDTree(points, metric).query(queries, k), expected)
    assert_same(Index(points, metric).brute_force(queries, k), expected)
    points, queries = prepare(points, code), prepare(queries, code)
    assert_same(scan(points, queries, k, code), expected)
    deep = Tree(points, code, leaf_size).search(queries, k)
    assert_same((deep.distances, deep.rows), expected)
    if code not in SIFT_METRICS:
        return 0
    *sifted, answered = Sift(points, code).search(queries, k)
    assert_same(sifted, expected, answered)
    return answered.mean()


@pytest.mark.parametrize("metric", oracle.METRICS)
@pytest.mark.parametrize("kind", DATA)
def test_every_way_equals_the_oracle_on_hard_data(kind, metric):
    random = np.random.default_rng([list(DATA).index(kind), oracle.METRICS.index(metric)])
    for n, d, m, k in [(1500, 2, 300, 10), (900, 3, 70, 200), (700, 17, 70, 1), (300, 1, 1, 300)]:
        rows = DATA[kind](random, n + m, d)
        # Half of the queries are points themselves, as in leave-one-out.
        check_every_way(rows[:n], rows[n - m // 2 :][:m], k, metric)


@pytest.mark.parametrize("seed", range(6))
def test_every_way_equals_the_oracle_on_random_shapes(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        n, d, m = (int(most ** random.random()) for most in (2000, 40, 300))
        kind, metric = random.choice(list(DATA)), str(random.choice(oracle.METRICS))
        rows = DATA[kind](random, n + m, d)
        k = min(int((n + 1) ** random.random()), n)
        check_every_way(rows[:n], rows[n:], k, metric, leaf_size=int(random.integers(1, 70)))


@pytest.mark.parametrize("kind", ["smooth", "clusters", "duplicates", "sorted", "outliers"])
@pytest.mark.parametrize("d", [2, 12])
def test_searches_large_enough_for_threads_equal_the_oracle(kind, d):
    rows = DATA[kind](np.random.default_rng(d), 33_000, d)
    points, queries = rows[:30_000], rows[30_000:]
    expected = oracle.neighbours(points, queries[::50], 10)
    for search in (Index(points).query, Index(points).brute_force, KDTree(points).query):
        assert_same([found[::50] for found in search(queries, 10)], expected)


@pytest.mark.parametrize("d", [2, 16, 300])
@pytest.mark.parametrize("thickness", [0, 1e-15, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3])
def test_the_sift_keeps_neighbours_that_float32_or_its_grid_cannot_tell_apart(d, thickness):
    random = np.random.default_rng(d)
    queries = random.normal(size=(20, d)) * 10
    shells = oracle.directions(random.normal(size=(20 * 40, d)))
    shells *= 0.1 * (1 + thickness * random.random((len(shells), 1)))
    points = np.vstack([queries.repeat(40, axis=0) + shells, random.normal(size=(800, d)) * 10])
    assert check_every_way(random.permutation(points), queries, 7) == 1


@pytest.mark.parametrize("d", [64, 400])
def test_the_sift_keeps_a_neighbour_when_every_rounding_goes_against_it(d):
    points = np.random.default_rng(0).normal(size=(2000, d))
    sift = Sift(points, EUCLIDEAN)
    # In steps along every axis, the true neighbour is 10.02 away and rounds to 11. Its rival, on
    # the other side, is 9.98 + a little and rounds to 9: a gap of nearly the whole margin.
    query, true, rival = (np.full(d, steps) for steps in (0.49, 10.51, -9.49))
    rival[: d // 16] -= 1
    rows = (
        np.array([-2, -1]) * sift.points.stride % len(points)
    )  # outside the sample that sets the grid
    points[rows] = sift.centre + np.array([true, rival]) / sift.points.scale
    queries = [sift.centre + query / sift.points.scale]
    assert oracle.neighbours(points, queries, 2)[1].tolist() == [rows.tolist()]
    assert Sift(points, EUCLIDEAN).points.scale == sift.points.scale
    assert check_every_way(points, np.array(queries), 1) == 1


def test_the_sift_measures_points_off_its_grid_and_hands_back_queries_off_it():
    random = np.random.default_rng(0)
    points = random.normal(size=(3000, 8))
    points[:5] *= 1e6
    queries = np.vstack([random.normal(size=(30, 8)), points[:5] + 1])
    sift = Sift(points, EUCLIDEAN)
    assert sorted(sift.outliers) == [0, 1, 2, 3, 4]
    assert sift.search(queries, 3)[2].tolist() == [True] * 30 + [False] * 5
    assert check_every_way(points, queries, 2998) > 0.8


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_distances_between_digits_equal_scikit_learns(metric):
    digits = load_digits().data
    theirs = (
        NearestNeighbors(**oracle.options(metric)).fit(digits[300:]).kneighbors(digits[:300], 20)[0]
    )
    np.testing.assert_allclose(nearest(digits[300:], digits[:300], 20, metric)[0], theirs)


def test_the_worked_example():
    distances, rows = nearest([(1, 1), (2, 3), (4, 3), (5, 5), (4, 4)], [(3, 3)], 5)
    assert rows.tolist() == [[1, 2, 4, 0, 3]]
    assert distances.round(3).tolist() == [[1, 1, 1.414, 2.828, 2.828]]


@pytest.mark.parametrize("kind", ["smooth", "duplicates", "one point", "sorted", "clusters"])
def test_the_tree_measures_few_points_however_they_lie(kind):
    rows = DATA[kind](np.random.default_rng(1), 50_000, 2)
    found = Tree(rows, EUCLIDEAN).search(rows[::100].copy(), 10)
    assert found.measured / 500 < 1000


def test_the_choice_of_way_follows_the_shape_and_the_data():
    random = np.random.default_rng(0)

    def built(points, queries):
        index = Index(points)
        index.query(points[:queries], 10)
        return "sift" if index._sift else "tree" if index._tree else "nothing"

    assert built(random.normal(size=(50_000, 2)), 5000) == "tree"
    assert built(random.normal(size=(50_000, 2)), 1) == "nothing"
    assert built(random.normal(size=(50_000, 16)), 10_000) == "sift"
    sheet = random.normal(size=(50_000, 2)) @ random.normal(size=(2, 16))
    assert built(sheet, 10_000) == "tree"


@pytest.mark.parametrize("metric", oracle.METRICS)
@pytest.mark.parametrize("d", [3, 8, 60])
def test_a_table_of_categories_costs_each_query_the_same_however_long_it_is(d, metric):
    random = np.random.default_rng(d)
    distinct = random.integers(1, 3, (8, d)).astype(float)
    for n in (5_000, 20_000):
        points = distinct[random.integers(8, size=n)]
        index = Index(points, metric)
        found = index.query(points, 10)
        assert_same(
            [part[:20] for part in found], oracle.neighbours(points, points[:20], 10, metric)
        )
        assert not index._sift
        asked = prepare(points[:500], metric_code(metric))
        assert index._tree.search(asked, 10).measured / 500 < 400


def test_an_index_asked_one_query_at_a_time_comes_to_build_a_tree():
    points = np.random.default_rng(0).normal(size=(50_000, 2))
    index = Index(points)
    for point in points[:100]:
        index.query([point], 3)
    assert index._tree


def test_many_threads_can_search_one_index_at_once():
    random = np.random.default_rng(0)
    jobs = []
    for d, metric in [(2, "euclidean"), (20, "cosine"), (20, "manhattan")]:
        points, queries = random.normal(size=(3000, d)), random.normal(size=(400, d))
        expected = oracle.neighbours(points, queries, 30, metric)
        index = Index(points, metric)
        jobs += [(index, queries, k, expected) for k in range(1, 31)]

    def check(job):
        index, queries, k, expected = job
        assert_same(index.query(queries, k), [part[:, :k] for part in expected])

    with ThreadPoolExecutor(12) as pool:
        assert len(list(pool.map(check, jobs[::2] + jobs[1::2]))) == 90


@pytest.mark.parametrize("kind", ["smooth", "one point"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_memory_does_not_grow_as_queries_times_points(kind, metric):
    points = DATA[kind](np.random.default_rng(0), 8000, 10)
    index = Index(points, metric)
    index.brute_force(points[:500], 5)
    tracemalloc.start()
    index.brute_force(points, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 8000 / 2  # half a byte a pair


@pytest.mark.parametrize("kind", [Index, KDTree])
def test_a_pickled_index_gives_the_same_answers(kind):
    points = np.random.default_rng(0).normal(size=(2000, 3))
    index = kind(points, "cosine")
    before = index.query(points, 4)
    assert_same(pickle.loads(pickle.dumps(index)).query(points, 4), before)


def test_any_kind_of_array_is_searched_by_the_same_compiled_code():
    points = np.random.default_rng(0).integers(50, size=(400, 6)).astype(float)
    frozen = points.copy()
    frozen.setflags(write=False)
    expected = oracle.neighbours(points, points, 3)
    for given in (frozen, pd.DataFrame(points), np.asfortranarray(points), points.astype("f4")):
        assert_same(nearest(given, given, 3), expected)
        assert_same(KDTree(given).query(given, 3), expected)
    check_every_way(frozen, frozen, 3)
    check_every_way(points, points, 3)
    for name in ("scan", "tree", "partition", "sift", "quantised", "refine", "coarse", "screen"):
        for kernel in vars(sys.modules[f"knn_core.search.{name}"]).values():
            if getattr(kernel, "targetoptions", {}).get("nogil") and kernel.__name__[0] == "_":
                assert len(kernel.signatures) <= 1, kernel


@pytest.mark.parametrize("search", [nearest, lambda p, q, k, m: KDTree(p, m).query(q, k)])
@pytest.mark.parametrize(
    ("points", "queries", "k", "metric", "message"),
    [
        ([], [[1]], 1, "euclidean", "no points"),
        ([[1]], [[1]], 0, "euclidean", "at least 1"),
        ([[1]], [[1]], 2, "euclidean", "only 1"),
        ([[np.nan]], [[1]], 1, "euclidean", "NaN"),
        ([[1]], [[np.inf]], 1, "euclidean", "infinity"),
        ([[1, 2]], [[1]], 1, "euclidean", "2 feature"),
        ([[1]], [[1]], 1, "hamming", "Unknown metric"),
        ([[1]], [[0]], 1, "cosine", "zero vector"),
    ],
)
def test_bad_input_is_named(search, points, queries, k, metric, message):
    with pytest.raises(InputError, match=message):
        search(points, queries, k, metric)
