"""What is to be predicted: classes, as indices into the sorted labels, or numbers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from knn_core.model import TASKS
from knn_core.support.checks import InputError, Ints, as_numbers, check_option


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

    def names(self, values: NDArray) -> NDArray:
        """Values as people know them: labels in place of their numbers, for classes."""
        return self.labels[values] if self.is_classes else values

    def take(self, rows: Ints) -> "Target":
        return replace(self, values=self.values[rows])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_classes(self) -> bool:
        return len(self.labels) > 0

    def guess(self) -> np.number:
        """The baseline prediction: the most common class, or the mean."""
        return np.bincount(self.values).argmax() if self.is_classes else self.values.mean()


def encode_labels(labels: ArrayLike) -> tuple[NDArray, Ints]:
    """The distinct labels in sorted order, and each label's index among them."""
    # Through a Series, so that a list of 1 and "1", or of tuples, keeps its items as they are.
    if isinstance(labels, np.ndarray | pd.DataFrame) and labels.ndim != 1:
        raise InputError(f"The labels must be one column, but their shape is {labels.shape}.")
    given = labels if isinstance(labels, np.ndarray) else pd.Series(labels)
    try:
        codes, distinct = pd.factorize(given)
    except TypeError:
        raise InputError("The labels must be one column, with one value for each point.") from None
    if (codes < 0).any():
        raise InputError(f"The label in row {codes.argmin()} (counting from 0) is missing (NaN).")
    distinct = np.asarray(distinct)
    try:
        order = np.argsort(distinct, kind="stable")
    except TypeError:  # labels that cannot be compared, such as 1 and "a", are sorted as text
        order = np.argsort([str(label) for label in distinct], kind="stable")
    return distinct[order], np.argsort(order)[codes].astype(np.int64)
