"""The settings that make one KNN model differ from another."""

from dataclasses import dataclass
from typing import Literal

from knn_core.distance import metric_code
from knn_core.support.checks import check_option
from knn_core.voting import nearest_wins, weight_power

Task = Literal["classification", "regression"]
TASKS = ("classification", "regression")
SCALINGS = ("none", "standard", "minmax", "robust")


@dataclass(frozen=True)
class Model:
    """A choice of k, metric, weighting, tie rule and feature scaling."""

    k: int = 5
    metric: str = "euclidean"
    weights: str = "uniform"
    ties: str = "first"
    scaling: str = "standard"

    def __post_init__(self) -> None:
        metric_code(self.metric)
        weight_power(self.weights)
        nearest_wins(self.ties)
        check_option("scaling", self.scaling, SCALINGS)
