"""A table becomes features and a target. Start with `plan`."""

from knn_core.datasets.dataset import Dataset
from knn_core.datasets.decisions import Decision
from knn_core.datasets.plan import Plan

__all__ = ["Dataset", "Decision", "Plan"]
