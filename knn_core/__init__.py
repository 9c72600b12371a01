"""Exact k-nearest neighbours, and experiments with it. Start with `plain`.

Each name is imported when it is first used, so a process that only reads a file or compiles a
kernel does not wait for scikit-learn.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

# Not on first use, since importing the module of the same name would then hide the function.
from knn_core.distance import distance

_NAMES = {
    "assessing": ["assess", "tune"],
    "datasets": ["Dataset"],
    "estimators": ["KNNClassifier", "KNNRegressor"],
    "experiments.summaries": [
        "held_out_score",
        "k_scores",
        "noise_scores",
        "raw_shares",
        "scaling_scores",
    ],
    "explanation": ["Explanation"],
    "fitted": ["FittedModel", "fit"],
    "loading": ["load_dataset"],
    "maps.decision": ["VoteMaps", "decision_maps", "value_maps", "vote_maps"],
    "model": ["Model"],
    "prediction": ["Predicted", "predict_table"],
    "ranking": ["explain"],
    "scoring.assessment": ["Assessment"],
    "scoring.curves": ["KCurve", "k_curve"],
    "search": ["nearest"],
    "search.tree": ["KDTree"],
    "similarity": ["similar"],
    "support.checks": ["InputError"],
    "table": ["read_table"],
}

if TYPE_CHECKING:
    from knn_core.assessing import assess, tune
    from knn_core.datasets import Dataset
    from knn_core.estimators import KNNClassifier, KNNRegressor
    from knn_core.experiments.summaries import (
        held_out_score,
        k_scores,
        noise_scores,
        raw_shares,
        scaling_scores,
    )
    from knn_core.explanation import Explanation
    from knn_core.fitted import FittedModel, fit
    from knn_core.loading import load_dataset
    from knn_core.maps.decision import VoteMaps, decision_maps, value_maps, vote_maps
    from knn_core.model import Model
    from knn_core.prediction import Predicted, predict_table
    from knn_core.ranking import explain
    from knn_core.scoring.assessment import Assessment
    from knn_core.scoring.curves import KCurve, k_curve
    from knn_core.search import nearest
    from knn_core.search.tree import KDTree
    from knn_core.similarity import similar
    from knn_core.support.checks import InputError
    from knn_core.table import read_table
else:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Assessment",
    "Dataset",
    "Explanation",
    "FittedModel",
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
    "fit",
    "held_out_score",
    "k_curve",
    "k_scores",
    "load_dataset",
    "nearest",
    "noise_scores",
    "predict_table",
    "raw_shares",
    "read_table",
    "scaling_scores",
    "similar",
    "tune",
    "value_maps",
    "vote_maps",
]
