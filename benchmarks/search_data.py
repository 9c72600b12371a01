"""The points and queries that the search is timed on."""

from collections.abc import Callable
from math import isqrt

import numpy as np
from sklearn import datasets

from knn_core.support.checks import Floats

Case = tuple[str, Floats, Floats, int, str]  # name, points, queries, k, metric

random = np.random.default_rng()


def normal(count: int, features: int) -> Floats:
    return random.normal(size=(count, features))


def clustered(count: int, features: int, tightest: float = 0.03) -> Floats:
    centres, spreads = normal(30, features), np.geomspace(tightest, 0.3, 30)
    member = random.integers(30, size=count)
    return centres[member] + normal(count, features) * spreads[member, None]


def duplicated(count: int, features: int) -> Floats:
    return normal(100, features)[random.integers(100, size=count)]


def integer_grid(count: int, features: int) -> Floats:
    return random.integers(10, size=(count, features)).astype(float)


def one_hot(count: int, features: int) -> Floats:
    return np.eye(4)[random.integers(4, size=(count, features // 4))].reshape(count, -1)


def far_off(count: int, features: int) -> Floats:
    return 1e8 + normal(count, features)


def with_outliers(count: int, features: int) -> Floats:
    return normal(count, features) * np.where(random.random((count, 1)) < 0.001, 1e6, 1)


def embeddings(count: int, features: int) -> Floats:
    """Unit vectors whose i-th direction has 1/i of the first's variance. No column is special."""
    directions = np.linalg.qr(normal(features, features))[0]
    rows = normal(count, features) / np.sqrt(np.arange(1, features + 1)) @ directions
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def image_patches(count: int, features: int) -> Floats:
    """Grey squares from anywhere in a photograph."""
    photo, side = datasets.load_sample_image("china.jpg").mean(axis=2).round(), isqrt(features)
    squares = np.lib.stride_tricks.sliding_window_view(photo, (side, side))
    tops, lefts = (random.integers(size, size=count) for size in squares.shape[:2])
    return squares[tops, lefts].reshape(count, features)


def made(
    name: str,
    make: Callable[[int, int], Floats],
    shape: tuple[int, int, int],
    k: int = 10,
    metric: str = "euclidean",
) -> Case:
    count, features, asked = shape
    rows = make(count + asked, features)
    return name, rows[:count], rows[count:], k, metric


def real_cases() -> list[Case]:
    photo = datasets.load_sample_image("china.jpg").astype(float)
    patches = photo[:424].mean(axis=2).reshape(106, 4, 160, 4).swapaxes(1, 2).reshape(-1, 16)
    tables = [
        ("wine", datasets.load_wine().data, 50),
        ("breast cancer", datasets.load_breast_cancer().data, 50),
        ("digits", datasets.load_digits().data, 10),
        ("a photograph's pixels", photo.reshape(-1, 3), 10),
        ("its 4 × 4 patches", patches, 10),
    ]
    cases = []
    for name, table, k in tables:
        queries, points = np.split(random.permutation(table), [len(table) // 5])
        cases.append((name, points, queries, k, "euclidean"))
    return cases
