"""Input checks, whose messages are fit to show on a page."""

from collections.abc import Collection
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Beyond this, a sum of squared differences could overflow float64.
LARGEST_VALUE = 1e150


class InputError(ValueError):
    """The input cannot be used; the message says why."""


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """`values` as a C-ordered float64 array of finite numbers."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"The {name} must be real numbers, with none missing and the same count in every row."
        ) from None
    flat = array.ravel()
    small = np.einsum("i,i", flat, flat) <= LARGEST_VALUE**2  # one pass, which NaN fails too
    if not small and not -LARGEST_VALUE <= array.min() <= array.max() <= LARGEST_VALUE:
        place = np.argwhere(~(np.abs(np.atleast_1d(array)) <= LARGEST_VALUE))[0]
        value = np.atleast_1d(array)[tuple(place)]
        fault = f"a number beyond ±{LARGEST_VALUE:g}"
        if not np.isfinite(value):
            fault = "a missing value (NaN)" if np.isnan(value) else "infinity"
        raise InputError(f"The {name} contain {fault} in row {place[0]} (counting from 0).")
    return array


def as_points(values: ArrayLike, name: str = "points") -> Floats:
    """`values` as a table with one row per point, at least one of them."""
    array = as_numbers(values, name)
    if array.ndim and not len(array):
        raise InputError(f"There are no {name}. At least one is needed.")
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"The {name} must be a table with one row per point and one column per feature, "
            f"but their shape is {array.shape}."
        )
    return array


def as_queries(values: ArrayLike, features: int) -> Floats:
    """`values` as a table of queries, to be compared with points of so many features."""
    queries = as_points(values, "queries")
    if queries.shape[1] != features:
        raise InputError(
            f"The points have {features} feature(s) but the queries have {queries.shape[1]}."
        )
    return queries


def check_k(k: object, points: int) -> int:
    """`k` as an int, if there are that many points to choose from."""
    if isinstance(k, bool) or not isinstance(k, Integral):
        raise InputError(f"k must be a whole number, not {k!r}.")
    count = int(k)
    if count < 1:
        raise InputError(f"k must be at least 1, not {count}.")
    if count > points:
        raise InputError(f"k is {count}, but the number of points is only {points}.")
    return count


def check_option(name: str, value: object, options: Collection[str]) -> str:
    """`value`, if it is one of the options."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(options)}.")
    return value


def check_targets(targets: NDArray, points: int, name: str) -> None:
    """Require one label or value for each point."""
    if targets.shape != (points,):
        found = (
            f"{len(targets)} {name}" if targets.ndim == 1 else f"{name} of shape {targets.shape}"
        )
        raise InputError(f"There are {points} points but {found}. Each point needs exactly one.")
