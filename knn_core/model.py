"""The settings that make one KNN model differ from another."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from knn_core.distance import METRICS
from knn_core.support.checks import InputError, check_option
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import quoted

Task = Literal["classification", "regression"]
TASKS = ("classification", "regression")
WEIGHTS = ("uniform", "distance", "distance_squared")  # 1, 1/d and 1/d²
TIES = ("first", "nearest")  # a tied vote goes to the first label, or the nearest neighbour's
SCALINGS = ("none", "standard", "minmax", "robust")
MAX_FEATURE_WEIGHT = 1e6


class FeatureWeights(FrozenMap[Any, float]):
    """Each feature's weight, by its column name."""

    @classmethod
    def of(cls, given: Mapping[Any, float]) -> "FeatureWeights":
        if isinstance(given, cls):
            return given
        if not hasattr(given, "items"):
            raise InputError('Give the feature weights by column name, such as {"age": 2}.')
        return cls(
            (name, _up_to(MAX_FEATURE_WEIGHT, weight, f"The weight of {quoted(name)}"))
            for name, weight in given.items()
        )


@dataclass(frozen=True)
class Model:
    """A choice of k, metric, weighting, tie rule and feature scaling.

    `feature_weights` multiply the scaled columns that they name, and 0 leaves one out. Between two
    classes, a `threshold` replaces the plain vote: the `positive` one, by default the rarer, is
    predicted when it has at least that share.

    The numeric columns named in `ranked` are replaced by their ranks before they are scaled. In an
    `adjusted` regression, each neighbour's value is corrected for how it differs from the query.
    """

    k: int = 5
    metric: str = "euclidean"
    weights: str = "uniform"
    ties: str = "first"
    scaling: str = "standard"
    feature_weights: Mapping[Any, float] = FeatureWeights()
    threshold: float | None = None
    positive: Any = None
    adjusted: bool = False
    ranked: Collection[Any] = ()

    def __post_init__(self) -> None:
        check_option("metric", self.metric, METRICS)
        check_option("weights", self.weights, WEIGHTS)
        check_option("tie rule", self.ties, TIES)
        check_option("scaling", self.scaling, SCALINGS)
        object.__setattr__(self, "feature_weights", FeatureWeights.of(self.feature_weights))
        if self.threshold is not None:
            object.__setattr__(self, "threshold", _up_to(1, self.threshold, "The threshold"))
        if isinstance(self.positive, np.generic):  # JSON cannot hold a NumPy scalar
            object.__setattr__(self, "positive", self.positive.item())
        if not isinstance(self.positive, Hashable):
            raise InputError(f"The positive class must be a label, not {quoted(self.positive)}.")
        if not isinstance(self.adjusted, bool | np.bool_):
            raise InputError(f"`adjusted` must be True or False, not {quoted(self.adjusted)}.")
        object.__setattr__(self, "adjusted", bool(self.adjusted))
        object.__setattr__(self, "ranked", _column_names(self.ranked))

    @property
    def power(self) -> int:
        """The p in a neighbour's weight, 1/dᵖ."""
        return WEIGHTS.index(self.weights)

    def plain(self) -> "Model":
        """The model without its table-specific settings, such as weights and a threshold."""
        plain = Model(self.k, self.metric, self.weights, self.ties, self.scaling)
        return self if plain == self else plain

    def check_points_suffice(self, what: str) -> None:
        """Refuse ranks and adjustments, which need a table, when there are only points."""
        if self.adjusted or self.ranked:
            raise InputError(f"{what} cannot adjust neighbours or rank columns.")

    def with_k(self, k: int) -> "Model":
        return self if k == self.k else replace(self, k=k)

    def record(self) -> dict[str, Any]:
        """The settings as JSON can hold them. `Model(**record)` reads them back."""
        weights, ranked = dict(self.feature_weights), list(self.ranked)
        return {**vars(self), "feature_weights": weights, "ranked": ranked}


def _column_names(given: Any) -> tuple[Any, ...]:
    """The distinct names, sorted, so that their order does not make two models differ."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    names = list(given) if is_list else []
    if not is_list or not all(isinstance(name, Hashable) for name in names):
        raise InputError('Give the ranked columns as a list of names, such as ["income"].')
    distinct = {name.item() if isinstance(name, np.generic) else name for name in names}
    return tuple(sorted(distinct, key=repr))


def _up_to(most: float, value: Any, what: str) -> float:
    if not (isinstance(value, Real) and 0 <= value <= most):  # type: ignore[operator]
        raise InputError(f"{what} must be a number from 0 to {most:,.0f}, not {quoted(value)}.")
    return float(value)
