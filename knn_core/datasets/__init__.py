"""A table becomes features and a target. Start with `rules`, and then `plan`."""

from knn_core.datasets.dataset import Dataset
from knn_core.datasets.decisions import Decision, Doubt
from knn_core.datasets.features import BLANK
from knn_core.datasets.plan import Plan
from knn_core.datasets.unlabelled import Unlabelled

__all__ = ["BLANK", "Dataset", "Decision", "Doubt", "Plan", "Unlabelled"]
