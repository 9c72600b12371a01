"""Exact k-nearest neighbours, and experiments with it. Start with `plain`."""

from knn_core.assessing import assess, tune
from knn_core.datasets import Dataset
from knn_core.distance import distance
from knn_core.estimators import KNNClassifier, KNNRegressor
from knn_core.explanation import Explanation, explain
from knn_core.maps.decision import VoteMaps, decision_maps, value_maps, vote_maps
from knn_core.model import Model
from knn_core.prediction import Predicted, predict_table
from knn_core.scoring.assessment import Assessment
from knn_core.scoring.curves import KCurve, k_curve
from knn_core.search import nearest
from knn_core.search.tree import KDTree
from knn_core.support.checks import InputError
from knn_core.table import read_table

__all__ = [
    "Assessment",
    "Dataset",
    "Explanation",
    "InputError",
    "KCurve",
    "KDTree",
    "KNNClassifier",
    "KNNRegressor",
    "Model",
    "Predicted",
    "VoteMaps",
    "assess",
    "decision_maps",
    "distance",
    "explain",
    "k_curve",
    "nearest",
    "predict_table",
    "read_table",
    "tune",
    "value_maps",
    "vote_maps",
]
