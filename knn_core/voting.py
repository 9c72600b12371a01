"""How neighbours decide.

Neighbours speak nearest first. The answer for k is the state of the count after the k-th has
spoken, so one pass answers every k at once.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from knn_core.kernels.compiling import inline, kernel
from knn_core.support.checks import Bools, Floats, InputError, Ints, check_option

WEIGHTS = ("uniform", "distance", "distance_squared")  # 1, 1/d and 1/d²: the place is the power
TIES = ("first", "nearest")

# A total that reaches this part of another is level with it but for rounding: 1/3 + 1/6 and 1/2.
LEVEL = 1 - 1e-12


def weight_power(weights: str) -> int:
    """The power p in a neighbour's weight, 1/dᵖ."""
    return WEIGHTS.index(check_option("weights", weights, WEIGHTS))


def nearest_wins(ties: str) -> bool:
    """Whether a tied vote goes to the class with the nearest neighbour, or to the first label."""
    return check_option("tie rule", ties, TIES) == "nearest"


@inline
def weight(distance: float, smallest: float, power: int) -> float:
    """A neighbour's say, as a multiple of the nearest one's, which keeps 1/dᵖ from overflowing."""
    if power == 0 or distance == smallest:
        return 1.0
    ratio = smallest / distance  # 0 if a point lies on the query: such points share the whole vote
    return ratio if power == 1 else ratio * ratio


def relative_weights(distances: Floats, weights: str) -> Floats:
    """The `weight` of each of one query's neighbours."""
    power = weight_power(weights)
    return np.array([weight(distance, distances[0], power) for distance in distances])


@inline
def count_votes(
    distances: Floats,
    classes: Ints,
    power: int,
    by_nearest: bool,
    totals: Floats,
    ranks: Ints,
    winners: Ints,
    shares: Floats,
    tied: Bools,
) -> None:
    """Write the winner, its share and whether it was tied, for each k, for one query.

    `totals` and `ranks` have a place for each class, and are filled in for those that vote. A tie
    goes to the lower rank: the class's label, or the place of its nearest neighbour.
    """
    if by_nearest or len(totals) > len(classes):
        for place in range(len(classes) - 1, -1, -1):
            voter = np.uint64(classes[place])
            totals[voter], ranks[voter] = 0.0, place if by_nearest else classes[place]
    else:  # the same, but quicker when there are few classes
        for label in range(len(totals)):
            totals[label], ranks[label] = 0.0, label

    winner, top, second, cast = np.uint64(classes[0]), 0.0, 0.0, 0.0
    for place in range(len(classes)):
        say, voter = weight(distances[place], distances[0], power), np.uint64(classes[place])
        cast += say
        totals[voter] += say
        total = totals[voter]

        # Written with & and |, so that the processor has no branch to guess at.
        ahead, level = total * LEVEL > top, total >= top * LEVEL
        leads = ahead | (level & (ranks[voter] <= ranks[winner]))
        second = max(second, min(total, top) * (voter != winner))
        top = max(top, total)
        winner += (voter - winner) * np.uint64(leads)

        winners[place], shares[place], tied[place] = winner, top / cast, second >= top * LEVEL


@inline
def average_values(distances: Floats, values: Floats, power: int, averages: Floats) -> None:
    """Write the neighbours' weighted average for each k, for one query."""
    total, cast = 0.0, 0.0
    for k in range(len(values)):
        say = weight(distances[k], distances[0], power)
        total += say * values[k]
        cast += say
        averages[k] = total / cast


@dataclass(frozen=True)
class Votes:
    """The outcome for each query (rows) at each k (column k − 1)."""

    winners: Ints
    shares: Floats  # the winner's part of the vote
    tied: Bools
    class_shares: Floats  # queries × classes, at the largest k


def vote(
    distances: Floats, classes: Ints, n_classes: int, weights: str = "uniform", ties: str = "first"
) -> Votes:
    """Hold the vote of every query, given its neighbours' distances and classes, nearest first."""
    winners, shares = np.empty(classes.shape, np.int64), np.empty(classes.shape)
    tied, totals = np.empty(classes.shape, np.bool_), np.zeros((len(classes), n_classes))
    distances, classes = np.ascontiguousarray(distances), np.ascontiguousarray(classes, np.int64)
    rules = weight_power(weights), nearest_wins(ties)
    _vote_rows(distances, classes, *rules, totals, winners, shares, tied)
    totals /= totals.sum(axis=1, keepdims=True)
    return Votes(winners, shares, tied, totals)


def average(distances: Floats, values: Floats, weights: str = "uniform") -> Floats:
    """The prediction of a regression for each query (rows) at each k (column k − 1)."""
    averages = np.empty(values.shape)
    distances, values = np.ascontiguousarray(distances), np.ascontiguousarray(values, np.float64)
    _average_rows(distances, values, weight_power(weights), averages)
    return averages


@kernel
def _vote_rows(
    distances: Floats,
    classes: Ints,
    power: int,
    by_nearest: bool,
    totals: Floats,
    winners: Ints,
    shares: Floats,
    tied: Bools,
) -> None:
    ranks = np.empty(totals.shape[1], np.int64)
    for q in range(len(classes)):
        count_votes(
            distances[q], classes[q], power, by_nearest,
            totals[q], ranks, winners[q], shares[q], tied[q],
        )  # fmt: skip


@kernel
def _average_rows(distances: Floats, values: Floats, power: int, averages: Floats) -> None:
    for q in range(len(values)):
        average_values(distances[q], values[q], power, averages[q])


def encode_labels(labels: ArrayLike) -> tuple[NDArray, Ints]:
    """The distinct labels in sorted order, and each label's place among them."""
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
