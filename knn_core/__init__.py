"""Exact k-nearest neighbours, and experiments with it. Start with `distance` and `voting`."""

from knn_core.checks import InputError
from knn_core.distance import distance
from knn_core.model import Model

__all__ = ["InputError", "Model", "distance"]
