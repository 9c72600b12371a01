"""Kinds of data that a search could get wrong."""

import numpy as np


def clusters(random, n, d):
    centres, member = random.normal(size=(6, d)), random.integers(6, size=n)
    return centres[member] + random.normal(size=(n, d)) * 10.0 ** (-2 * member[:, None])


def with_outliers(random, n, d):
    points = random.normal(size=(n, d))
    points[random.integers(n, size=1 + n // 300)] *= 1e9
    return points


DATA = {
    "smooth": lambda random, n, d: random.normal(size=(n, d)),
    "duplicates": lambda random, n, d: random.normal(size=(9, d))[random.integers(9, size=n)],
    "one point": lambda random, n, d: np.full((n, d), 0.1),
    "sorted": lambda random, n, d: np.sort(random.normal(size=(n, d)), axis=0),
    "clusters": clusters,
    "integer grid": lambda random, n, d: random.integers(1, 6, (n, d)).astype(float),
    "tenths": lambda random, n, d: random.integers(1, 30, (n, d)) / 10,
    "one-hot": lambda random, n, d: np.eye(d)[random.integers(d, size=n)],
    "far offset": lambda random, n, d: 1e8 + random.normal(size=(n, d)),
    "two far groups": lambda random, n, d: (
        random.choice([-1e8, 1e8], (n, 1)) + random.normal(size=(n, d))
    ),
    "outliers": with_outliers,
    "mixed units": lambda random, n, d: random.normal(size=(n, d)) * np.logspace(-6, 6, d),
    "skewed": lambda random, n, d: np.exp(random.normal(size=(n, d)) * 20),
    "huge": lambda random, n, d: random.uniform(-1e150, 1e150, (n, d)),
    "tiny": lambda random, n, d: random.normal(size=(n, d)) * 1e-102,
    "underflowing": lambda random, n, d: random.normal(size=(n, d)) * 1e-162,
    "subnormal": lambda random, n, d: random.integers(1, 99, (n, d)) * 5e-324,
}


def assert_same(found, expected, where=slice(None)):
    np.testing.assert_array_equal(found[1][where], expected[1][where])
    np.testing.assert_array_equal(found[0][where], expected[0][where])
