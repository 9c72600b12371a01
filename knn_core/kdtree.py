"""The KD-tree."""

from knn_core.search import Index as KDTree

__all__ = ["KDTree"]
