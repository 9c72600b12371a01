"""Exact search, build and query together, beside the fastest searches that pip can install."""

import platform
import re
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import faiss
import numpy as np
from llvmlite.binding import get_host_cpu_name
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.harness import Table, marked, ms, ratio, require
from benchmarks.search_data import (
    Case,
    clustered,
    duplicated,
    embeddings,
    far_off,
    image_patches,
    integer_grid,
    made,
    normal,
    one_hot,
    random,
    real_cases,
    with_outliers,
)
from knn_core.kernels.threads import THREADS
from knn_core.kernels.vectors import CPU_FEATURES
from knn_core.search import Index, nearest, warm_up
from knn_core.search.tree import KDTree
from knn_core.support.checks import Floats, Ints
from tests import oracle

Peer = Callable[[Floats, Floats, int, str], tuple[Floats, Ints]]

MINKOWSKI = {"euclidean": 2, "manhattan": 1, "chebyshev": inf}
SLOW = 0.5  # seconds: a peer heading past this is timed on some of the queries


def pykdtree(points: Floats, queries: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    return PyKDTree(points).query(queries, k)


def scipy(points: Floats, queries: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    # The sliding midpoint builds in half the time of the default median, and queries as fast.
    tree = cKDTree(points, balanced_tree=False)
    return tree.query(queries, k, p=MINKOWSKI[metric], workers=THREADS)


def scikit_learn(points: Floats, queries: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    jobs = THREADS if len(points) * len(queries) > 10**7 else None  # starting jobs takes 10 ms
    return NearestNeighbors(metric=metric, n_jobs=jobs).fit(points).kneighbors(queries, k)


def faiss_flat(points: Floats, queries: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return index.search(queries, k)


PEERS: dict[str, Peer] = {
    "pykdtree": pykdtree,
    "SciPy": scipy,
    "scikit-learn": scikit_learn,
    "faiss": faiss_flat,
}


def best_time(work: Callable[[], object], budget: float = 0.25) -> float:
    times: list[float] = []
    while len(times) < 30 and sum(times) < budget * (3 if len(times) < 2 else 1):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def check(case: Case, found: tuple[Floats, Ints], sample: Ints) -> None:
    name, points, queries, k, metric = case
    expected = oracle.neighbours(points, queries[sample], k, metric)
    same = all(np.array_equal(a[sample], b) for a, b in zip(found, expected, strict=True))
    require(same, f"{name}, {points.shape}: the neighbours equal the naive oracle's")


def time_peer(peer: Peer, case: Case, right: Floats) -> tuple[float, str]:
    """Seconds, and the same as text with marks for an estimate and for wrong neighbours."""
    _, points, queries, k, metric = case
    kind: Any = np.float32 if peer is faiss_flat else np.float64
    given, asked = points.astype(kind), queries.astype(kind)

    def once(count: int) -> tuple[float, Ints]:
        start = perf_counter()
        rows = peer(given, asked[:count], k, metric)[1]
        return perf_counter() - start, rows.reshape(count, k)

    count = min(32, len(asked))
    build, rows = once(count)
    seconds, first = build, count
    while count < len(asked) and seconds - build < SLOW / 4:
        count = min(4 * count, len(asked))
        seconds, rows = once(count)
    if count < len(asked):
        seconds = build + (seconds - build) * (len(asked) - first) / (count - first)
    estimated = count < len(asked) and seconds > SLOW
    if not estimated and (count < len(asked) or seconds < SLOW):
        seconds = best_time(partial(peer, given, asked, k, metric))

    name = "cityblock" if metric == "manhattan" else metric
    theirs = [np.sort(cdist(queries[[q]], points[rows[q]], name)[0]) for q in range(first)]
    wrong = not np.allclose(theirs, right[:first], rtol=1e-3, atol=1e-12)
    text = f"≈ {ms(seconds)}" if estimated else ms(seconds)
    return seconds, f"{text} †" if wrong else text


def describe(case: Case) -> list[object]:
    name, points, queries, k, _ = case
    return [name, f"{len(points):,} × {points.shape[1]}", f"{len(queries):,}", k]


def against_peers(title: str, note: str, cases: list[Case], target: float | None = None) -> Table:
    rows = []
    for case in cases:
        _, points, queries, k, metric = case
        sleep(0.1)  # the last peer's threads spin for a while before they rest
        found = nearest(points, queries, k, metric)
        ours = best_time(partial(nearest, points, queries, k, metric))
        check(case, found, random.integers(len(queries), size=max(2, 300_000 // len(points))))
        able = {"euclidean": list(PEERS), "cosine": ["scikit-learn"]}
        names = able.get(metric, ["SciPy", "scikit-learn"])
        if points.shape[1] > 127:  # pykdtree's limit
            names = [name for name in names if name != "pykdtree"]
        times = {name: time_peer(PEERS[name], case, found[0]) for name in names}
        cells = [times[name][1] if name in times else "–" for name in PEERS]
        gains = (
            ratio(min(times.values())[0], ours, target),
            ratio(times["scikit-learn"][0], ours, 1),
        )
        rows.append([*describe(case), ms(ours), *cells, *gains])
    columns = ["Data", "Points", "Queries", "k", "knn_core", *PEERS]
    return Table(title, note, [*columns, "Against the fastest", "Against scikit-learn"], rows)


def processor() -> str:
    """The processor's name, and the vectors that the kernels were compiled for."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    widths = {"+avx512bw": "512-bit vectors (AVX-512)", "+avx2": "256-bit vectors (AVX2)"}
    width = next((widths[flag] for flag in widths if flag in CPU_FEATURES), "128-bit vectors")
    return f"{named[1] if named else platform.processor()} ({get_host_cpu_name()}), with {width}"


def headline() -> Table:
    """One row for each kind of job that a user might bring."""
    shapes = [(100_000, 2, 100_000), (1_000_000, 3, 100_000), (100_000, 8, 5_000)]
    shapes += [(20_000, 16, 5_000), (20_000, 64, 2_000), (10_000, 784, 1_000)]
    cases = [made("normal", normal, shape) for shape in shapes]
    cases += [made("clustered", clustered, shapes[row]) for row in (0, 3, 5)]
    cases += [
        made("embeddings", embeddings, shapes[5]),
        made("image patches", image_patches, shapes[5]),
        made("categories", one_hot, (20_000, 48, 2_000)),
        made("normal, Manhattan", normal, (10_000, 64, 1_000), 10, "manhattan"),
        made("normal, one query", normal, (10_000, 784, 1)),
    ]
    libraries = [info for info in threadpool_info() if info["user_api"] == "blas"]
    blas = ", ".join(sorted({str(info.get("architecture")) for info in libraries}))
    note = (
        f"Milliseconds to build and query, on {THREADS} threads of {processor()}. The peers' BLAS "
        f"kernel is {blas}. Each is the best of repeated calls, on fresh random data, and a sample "
        "of our answers is checked against the naive oracle, bit for bit. faiss is handed float32, "
        "converted beforehand. ≈ marks a slow peer's time scaled up from some of the queries, and "
        "† a peer whose neighbours were wrong. Clustered data has 30 clusters whose spreads differ "
        "tenfold. In the embeddings, the i-th direction has 1/i of the first's variance. The "
        "patches are 28 × 28 squares of a photograph. Target: twice as fast as the fastest peer."
    )
    return against_peers("Search", note, cases, 2)


def hard_data() -> Table:
    cases = []
    for shape in [(50_000, 3, 10_000), (20_000, 32, 2_000)]:
        _, points, queries, *_ = made("", normal, shape)
        cases += [
            made("100 distinct points", duplicated, shape),
            ("sorted", points[np.argsort(points[:, 0])], queries, 10, "euclidean"),
            made("spreads from 1e-7 to 0.3", partial(clustered, tightest=1e-7), shape),
            made("integer grid", integer_grid, shape),
            made("offset of 1e8", far_off, shape),
            made("outliers", with_outliers, shape),
            made("normal", normal, shape, k=1),
            made("normal", normal, shape, k=200),
        ]
    cases += [made("categories", one_hot, (20_000, 12, 2_000))]
    return against_peers("Search: hard data", "Target: never slower than scikit-learn.", cases)


def small_shapes() -> Table:
    shapes = [(5, 2, 1, 3), (300, 2, 1, 15), (5_000, 2, 1, 5_000), (300, 2, 300, 51)]
    shapes += [(2_000, 2, 2_000, 2_000), (140, 13, 36, 50), (1_000_000, 3, 1, 10)]
    cases = [made("normal", normal, (n, d, m), k) for n, d, m, k in shapes]
    note = "The playground's and the labs' calls. Target: never slower than scikit-learn."
    return against_peers("Search: tiny shapes and single queries", note, cases)


def other_metrics() -> Table:
    shapes = [(50_000, 2, 5_000), (20_000, 8, 2_000), (10_000, 64, 1_000)]
    metrics = ("manhattan", "chebyshev", "cosine")
    cases = [made(metric, normal, shape, 10, metric) for metric in metrics for shape in shapes]
    note = "Normal data. Target: never slower than scikit-learn."
    return against_peers("Search: other metrics", note, cases)


def real_data() -> Table:
    note = (
        "Data that comes with scikit-learn, unscaled; a random fifth of the rows are the queries."
    )
    return against_peers("Search: real data", note, real_cases())


def three_ways(case: Case) -> list[object]:
    _, points, queries, k, metric = case
    ways: list[Callable[[], tuple[Floats, Ints]]] = [
        lambda: nearest(points, queries, k, metric),
        lambda: KDTree(points, metric).query(queries, k),
        lambda: Index(points, metric).brute_force(queries, k),
    ]
    answers = [way() for way in ways]
    check(case, answers[0], random.integers(len(queries), size=2))
    require(all(np.array_equal(rows, answers[0][1]) for _, rows in answers), "the ways agree")
    times = np.min([[best_time(way, 0.03) for way in ways] for _ in range(3)], axis=0).tolist()
    over = times[0] / min(times[1:]) - 1
    return [*describe(case), *map(ms, times), marked(f"{over:+.0%}", over > 0.25)]


def chooser() -> Table:
    shapes = [(100_000, 2, m) for m in (1, 30, 1_000)] + [(2_000, d, 2_000) for d in (2, 5, 10)]
    shapes += [(50_000, d, 3_000) for d in (4, 6, 8, 12, 32)]
    cases = [made("normal", normal, shape) for shape in shapes]
    cases += [made("normal", normal, (50_000, d, 1_000), k) for d in (4, 8) for k in (1, 200)]
    cases += [made("clustered", clustered, (100_000, d, 5_000)) for d in (8, 16, 64)]
    cases += [made("manhattan", normal, (50_000, d, 1_000), 10, "manhattan") for d in (5, 8, 16)]
    rows = [three_ways(case) for case in cases + real_cases()]
    columns = [
        "Data",
        "Points",
        "Queries",
        "k",
        "nearest",
        "Tree",
        "Brute force",
        "Over the better",
    ]
    note = "Milliseconds to build and query. Target: `nearest` within 25% of the better way."
    return Table("Search: choosing the way", note, columns, rows)


def run() -> list[Table]:
    warm_up()
    parts = (headline, hard_data, small_shapes, other_metrics, real_data, chooser)
    with threadpool_limits(THREADS):
        return [part() for part in parts]
