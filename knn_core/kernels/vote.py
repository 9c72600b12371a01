"""The tuned vote, for every k at once.

Neighbours speak nearest first. The answer for k is the state of the count after the k-th has
spoken, so one pass answers every k, and it keeps the leader as it goes instead of looking through
the classes again.
"""

import numpy as np

from knn_core.kernels.compiling import inline, kernel
from knn_core.support.checks import Bools, Floats, Ints

# A total that reaches this part of another is level with it but for rounding: 1/3 + 1/6 and 1/2.
LEVEL = 1 - 1e-12


@inline
def weight(distance: float, smallest: float, power: int) -> float:
    """A neighbour's say, as a multiple of the nearest one's, which keeps 1/dᵖ from overflowing."""
    if power == 0 or distance == smallest:
        return 1.0
    ratio = smallest / distance  # 0 if a point lies on the query: such points share the whole vote
    return ratio if power == 1 else ratio * ratio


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


@kernel
def vote_rows(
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
def average_rows(distances: Floats, values: Floats, power: int, averages: Floats) -> None:
    for q in range(len(values)):
        average_values(distances[q], values[q], power, averages[q])
