"""Similar rows for a whole table, beside the search alone and scikit-learn's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Table, ms, require, timed
from knn_core import nearest, similar
from knn_core.support.checks import Floats

SHAPES = ((25_000, 4), (100_000, 4), (400_000, 4), (10_000, 30), (40_000, 30))
K = 5


def run() -> Iterator[Table]:
    lines = []
    for rows, columns in SHAPES:
        table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")
        points = StandardScaler().fit_transform(table)
        whole, found = timed(partial(similar, table, K))
        search, _ = timed(partial(nearest, points, points, K + 1))
        peer, expected = timed(partial(_peer, points), repeats=1)
        require(np.allclose(found["distance"], expected.ravel()), "the distances are the peer's")
        lines.append([f"{rows:,}", columns, ms(whole), ms(search), ms(peer)])
    yield Table(
        "Similar rows",
        f"Milliseconds for the {K} most similar rows of every row. Only `similar` also has to "
        "understand and scale the table.",
        ["Rows", "Columns", "`similar`", "`nearest` alone", "scikit-learn's search alone"],
        lines,
    )


def _peer(points: Floats) -> Floats:
    return NearestNeighbors(n_neighbors=K, n_jobs=-1).fit(points).kneighbors()[0]
