"""Two ways to reduce the number of features, each learnt from training rows.

They give the same distances as scikit-learn's `SelectKBest` (by F-test) and `PCA`, without the
set-up that would dominate an experiment that fits them hundreds of times.
"""

import numpy as np

from knn_core.scoring.correlation import relevance
from knn_core.support.checks import Floats, Ints
from knn_core.support.target import Target


def most_relevant(points: Floats, target: Target, keep: int) -> Ints:
    """The places of the `keep` columns that are most related to the target, each by itself."""
    return np.sort(np.argsort(relevance(points, target), kind="stable")[-keep:])


def principal_axes(centred: Floats, keep: int) -> Floats:
    """The `keep` directions in which centred rows vary most, as columns. Fewer if fewer vary."""
    wide = centred.shape[1] > len(centred)
    products = centred @ centred.T if wide else centred.T @ centred
    size, keep, variances = len(products), max(keep, 1), np.empty(0)
    # SciPy finds a few of many axes several times faster, but no other thread runs meanwhile.
    if max(10 * keep, 100) < size < 600:
        from scipy.linalg import eigh

        variances, axes = eigh(products, subset_by_index=(size - keep, size - 1))
    if len(variances) < keep:  # LAPACK can lose some of a subset, among equal variances
        variances, axes = np.linalg.eigh(products)
    real = np.count_nonzero(variances > variances[-1] * size * np.finfo(float).eps)
    axes = axes[:, ::-1][:, : max(1, min(keep, real))]
    if not wide:
        return axes
    # With more columns than rows, the smaller matrix gives each axis as a blend of the rows.
    axes = centred.T @ axes
    return axes / np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny)


def reduce_columns(
    points: Floats, queries: Floats, target: Target, remedy: str, keep: int
) -> tuple[Floats, Floats]:
    """Points and queries in `keep` columns, by "selection" or "pca"; as they are for "none"."""
    if remedy == "selection":
        columns = most_relevant(points, target, keep)
        return points[:, columns], queries[:, columns]
    if remedy == "pca":
        centre = points.mean(axis=0)
        axes = principal_axes(points - centre, keep)
        return (points - centre) @ axes, (queries - centre) @ axes
    return points, queries
