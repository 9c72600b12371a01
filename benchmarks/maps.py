"""All 50 decision maps, the map of one k, and the estimators, through Python."""

from functools import partial
from time import process_time
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Table, marked, ms, ratio, require, timed
from knn_core import KNNClassifier, decision_maps, vote_maps
from knn_core.datasets.generated import Sample
from knn_core.maps import tiles

SIDE, MAX_K = 400, 50
WIDTH, HEIGHT, SINGLE_KS = 250, 180, (5, 100, 1000, 4000)


def predict(model: KNNClassifier, X: NDArray, y: NDArray, queries: NDArray) -> NDArray:
    return model.fit(X, y).predict(queries)


def search(points: NDArray, queries: NDArray) -> object:
    return KDTree(points).query(queries, MAX_K)


def map_row(name: str, points: NDArray, labels: NDArray) -> list[str]:
    xs, ys = np.linspace(points.min(axis=0), points.max(axis=0), SIDE).T
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    ours, maps = timed(partial(decision_maps, points, labels, xs, ys, MAX_K), repeats=9)
    peer, _ = timed(partial(search, points, grid))
    one, theirs = timed(partial(predict, KNeighborsClassifier(15, n_jobs=-1), points, labels, grid))
    require((maps[14].ravel() == theirs).all(), f"the map of {name} equals scikit-learn's")
    return [name, f"{len(points):,}", ms(ours), ms(peer), ratio(peer, ours, 4), ms(one)]


def one_k_row(name: str, points: NDArray, labels: NDArray, weights: str) -> list[str]:
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    xs, ys = np.linspace(left, right, WIDTH), np.linspace(bottom, top, HEIGHT)
    some = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)[::97]
    row = [name, f"{len(points):,}", weights]
    for k in SINGLE_KS:
        draw = partial(vote_maps, points, labels, xs, ys, k, weights=weights, min_k=k)
        seconds, maps = timed(draw, repeats=9)
        theirs = predict(KNeighborsClassifier(k, weights=weights), points, labels, some)
        require((maps.winners.ravel()[::97] == theirs).all(), f"k = {k} equals scikit-learn's map")
        missed = len(points) <= 5000 and weights == "uniform" and seconds > 0.01
        row.append(marked(ms(seconds), missed))
    return row


def own_vote_row(points: NDArray, labels: NDArray, k: int) -> list[str]:
    """The map of one k by its own vote, and by the general vote on sorted neighbours."""
    xs, ys = np.linspace(0, 1, WIDTH), np.linspace(0, 1, HEIGHT)

    def cpu_time() -> tuple[float, NDArray]:
        times = []
        for _ in range(4):
            start = process_time()
            maps = vote_maps(points, labels, xs, ys, k, min_k=k)
            times.append(process_time() - start)
        return min(times), maps.winners

    own, ours = cpu_time()
    with patch.object(tiles, "suits_one_k", return_value=False):
        general, theirs = cpu_time()
    require((ours == theirs).all(), f"both votes give the same map at k = {k}")
    return [f"{k:,}", ms(own), ms(general), f"{general / own:.0f}×"]


def ties_row(name: str, X: NDArray) -> list[str]:
    y = np.random.default_rng().integers(2, size=len(X))
    few, many = (
        timed(partial(predict, KNNClassifier(), X[:n], y[:n], X[:n]))[0]
        for n in (len(X) // 10, len(X))
    )
    return [name, f"{len(X):,}", ms(few), ms(many), f"{many / few:.1f}×"]


def estimator_row(name: str, X: NDArray, y: NDArray) -> list[str]:
    random = np.random.default_rng()
    X = X + random.normal(0, 1e-6, X.shape)  # no distance ties, which only we share
    queries = X[random.integers(len(X), size=min(len(X), 20_000))] + 0.1 * X.std(axis=0)
    ours, found = timed(partial(predict, KNNClassifier(), X, y, queries))
    peers = [
        timed(partial(predict, KNeighborsClassifier(n_jobs=jobs), X, y, queries))
        for jobs in (1, -1)
    ]
    require((found == peers[0][1]).mean() > 0.999, f"predictions on {name} equal scikit-learn's")
    peer = min(seconds for seconds, _ in peers)
    return [f"{name}, {len(X):,} × {X.shape[1]}", ms(ours), ms(peer), ratio(peer, ours, 1)]


def run() -> list[Table]:
    random, maps = np.random.default_rng(), []
    for n in (300, 2000):
        points, labels = Sample(size=n, seed=int(random.integers(2**31))).draw()
        maps.append(map_row("Moons", points + random.normal(0, 1e-3, points.shape), labels))
        maps.append(map_row("Random labels", random.random((n, 2)), random.integers(3, size=n)))
    X, y = load_breast_cancer(return_X_y=True)
    maps.append(map_row("Breast cancer", X[:, :2] + random.normal(0, 1e-6, (len(X), 2)), y))

    singles = [
        one_k_row(name, draw(size=(n, 2)), random.integers(3, size=n), weights)
        for name, draw in (("Square", random.uniform), ("Normal", random.normal))
        for n in (5000, 20_000)
        for weights in ("uniform", "distance")
    ]
    square, classes = random.random((5000, 2)), random.integers(3, size=5000)
    own_votes = [own_vote_row(square, classes, k) for k in SINGLE_KS]
    ties = [
        ties_row("4 yes/no columns", random.integers(2, size=(200_000, 4))),
        ties_row("Whole numbers, 30³", random.integers(30, size=(200_000, 3))),
        ties_row(
            "4 × 20 one-hot", np.eye(20)[random.integers(20, size=(20_000, 4))].reshape(-1, 80)
        ),
    ]
    estimators = [
        estimator_row("Wine", *load_wine(return_X_y=True)),
        estimator_row("Digits", *load_digits(return_X_y=True)),
        estimator_row("Normal", random.normal(size=(200_000, 5)), random.integers(3, size=200_000)),
    ]
    return [
        Table(
            "Decision maps",
            f"`decision_maps` for k = 1…{MAX_K} on {SIDE}² pixels, against pykdtree's k = {MAX_K} "
            "search of the same pixels with no vote (target: 4×). Random labels, of three classes, "
            "are the hardest case: no tile is unanimous. Medians, in ms.",
            ["Data", "Points", "50 maps", "pykdtree's search", "Speed-up", "scikit-learn, one map"],
            maps,
        ),
        Table(
            "The map of one k",
            f"`vote_maps` with `min_k` = `max_k` on {WIDTH} × {HEIGHT} pixels, for random labels "
            "of three classes. Target: 10 ms on 5,000 points with equal weights. Medians, in ms.",
            ["Data", "Points", "Weights", *(f"k = {k:,}" for k in SINGLE_KS)],
            singles,
        ),
        Table(
            "Why the map of one k has its own vote",
            f"{WIDTH} × {HEIGHT} pixels, 5,000 points, random labels of three classes. The general "
            "vote sorts each pixel's neighbours first. The least CPU time of four runs, in ms.",
            ["k", "Own vote", "General vote", "Ratio"],
            own_votes,
        ),
        Table(
            "Tables full of ties",
            "`fit`, then `predict` on the same rows, k = 5. Medians, in ms.",
            ["Data", "Rows", "A tenth of them", "All", "Growth"],
            ties,
        ),
        Table(
            "Estimators",
            "`fit` and `predict`, k = 5, as many queries as rows up to 20,000; scikit-learn with "
            "the better of one job and all cores. Medians, in ms.",
            ["Data", "KNNClassifier", "scikit-learn", "Speed-up"],
            estimators,
        ),
    ]
