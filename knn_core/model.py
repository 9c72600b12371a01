"""The settings that make one KNN model differ from another."""

from dataclasses import dataclass
from typing import Literal

from knn_core.distance import METRICS
from knn_core.support.checks import check_option

Task = Literal["classification", "regression"]
TASKS = ("classification", "regression")
WEIGHTS = ("uniform", "distance", "distance_squared")  # 1, 1/d and 1/d²
TIES = ("first", "nearest")  # a tied vote goes to the first label, or the nearest neighbour's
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
        check_option("metric", self.metric, METRICS)
        check_option("weights", self.weights, WEIGHTS)
        check_option("tie rule", self.ties, TIES)
        check_option("scaling", self.scaling, SCALINGS)

    @property
    def power(self) -> int:
        """The p in a neighbour's weight, 1/dᵖ."""
        return WEIGHTS.index(self.weights)
