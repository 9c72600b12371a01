"""Exact nearest neighbours, fast. Start with `index`."""

from knn_core.search.index import Index, nearest, warm_up
from knn_core.search.tree import KDTree

__all__ = ["Index", "KDTree", "nearest", "warm_up"]
