"""What is to be predicted: classes, as places among the sorted labels, or numbers."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.model import TASKS
from knn_core.support.checks import InputError, Ints, as_numbers, check_option
from knn_core.voting import encode_labels


@dataclass(frozen=True, eq=False)
class Target:
    """One value per row. For regression there are no `labels`."""

    values: NDArray
    labels: NDArray

    @classmethod
    def of(cls, y: ArrayLike, task: str) -> "Target":
        if check_option("task", task, TASKS) == "classification":
            labels, classes = encode_labels(y)
            return cls(classes, labels)
        values = as_numbers(y, "targets")
        if values.ndim != 1:
            raise InputError(f"The targets must be one column, but their shape is {values.shape}.")
        return cls(values, np.empty(0))

    def take(self, rows: Ints) -> "Target":
        return replace(self, values=self.values[rows])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_classes(self) -> bool:
        return len(self.labels) > 0

    def guess(self) -> np.number:
        """The best answer that ignores the features: the commonest class, or the mean."""
        return np.bincount(self.values).argmax() if self.is_classes else self.values.mean()
