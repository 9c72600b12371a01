"""The compiled vote, for every k at once. It follows the rule in `plain.py`.

Neighbours vote nearest first, so one pass gives the result for every k. `share_places` is the
general rule. It keeps one total for the rows that are nearer than the k-th, and another for the
rows at the same distance as the k-th. If no two neighbours are equally far, nothing is shared.
Then `count_in_turn` gives the same results faster, because it updates the leading class after each
vote and never loops over the classes.

A regression is treated as a vote with one class, to which each row adds its value.
"""

from typing import Any, NamedTuple

import numpy as np

from knn_core.distance import tolerance
from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.support.checks import Bools, Floats, Ints

# Two totals tie if the smaller is at least this fraction of the larger. This allows more than
# `tolerance` does, so that rows at the same distance count as having the same weight.
TIE_RATIO = 1 - 1e-9
_unsigned: Any = np.uint64  # as an index, it avoids numba's check for a negative index


class Rules(NamedTuple):
    """The settings of a vote, and its range of k."""

    n_classes: int  # 0 for a regression
    power: int  # a neighbour's weight is 1/d to this power
    by_nearest: bool  # whether the nearest neighbour breaks a tie
    first_k: int
    last_k: int


class Ballots(NamedTuple):
    """One query's neighbours, nearest first. Each stands for `counts` identical rows."""

    distances: Floats
    targets: Floats  # a class's number, or a value
    counts: Floats


class Tally(NamedTuple):
    """Scratch arrays with an entry for each class. Only classes that get a vote are filled in."""

    totals: Floats
    nearer: Floats  # the votes of the rows that are nearer than the k-th
    at_kth: Floats  # the votes of the rows at the k-th distance
    nearest: Floats  # the distance of the class's nearest row
    ranks: Ints
    present: Ints  # a list of the classes that have voted


class Outcomes(NamedTuple):
    """One query's result for each k, at index k − 1."""

    winners: Ints
    results: Floats  # the winner's share, or the average
    tied: Bools
    shared: Bools  # whether the k-th place is shared


def new_tally(n_classes: int) -> Tally:
    sums, lists = np.empty((4, n_classes + 1)), np.empty((2, n_classes + 1), np.int64)
    return Tally(sums[0], sums[1], sums[2], sums[3], lists[0], lists[1])


@inline
def weight(distance: float, smallest: float, power: int, noise: float) -> float:
    """A neighbour's weight relative to the nearest one's, so that 1/dᵖ cannot overflow."""
    if power == 0 or distance <= noise:
        return 1.0
    ratio = smallest / distance * (smallest > noise)  # 0 if another row is at distance 0
    return ratio if power == 1 else ratio * ratio


def weights_of(distances: Floats, power: int, noise: float) -> Floats:
    """The `weight` of each of one query's neighbours, nearest first."""
    weights = np.empty(len(distances))
    _fill_weights(distances, power, noise, weights)
    return weights


@no_alloc_kernel
def _fill_weights(distances: Floats, power: int, noise: float, weights: Floats) -> None:
    for place in range(len(distances)):
        weights[place] = weight(distances[place], distances[0], power, noise)


@inline
def elect(tally: Tally, present: int, by_nearest: bool, noise: float) -> tuple[int, float, bool]:
    """The winner among `tally.present[:present]`, its total, and whether it was tied."""
    top, second, winner = 0.0, 0.0, 0
    for place in range(present):
        total = tally.totals[np.uint64(tally.present[place])]
        winner = tally.present[place] if total > top else winner
        top, second = max(top, total), max(second, min(top, total))
    if second < top * TIE_RATIO:
        return winner, top, False

    reach, winner = np.inf, len(tally.totals)
    for label in tally.present[: present if by_nearest else 0]:
        if tally.totals[label] >= top * TIE_RATIO:
            reach = min(reach, tally.nearest[label] + tolerance(tally.nearest[label], noise))
    for label in tally.present[:present]:
        if tally.totals[label] >= top * TIE_RATIO and not (
            by_nearest and tally.nearest[label] > reach
        ):
            winner = min(winner, label)
    return winner, top, True


@subroutine
def share_places(
    ballots: Ballots, size: int, rules: Rules, noise: float, tally: Tally, outcomes: Outcomes
) -> int:
    """Write the outcome at each k, and return how many of the ballots voted at the last k."""
    distances, counts, one = ballots.distances, ballots.counts, _unsigned(1)
    for place in range(size):
        tally.nearest[_label(ballots, place, rules)] = -1.0

    # Ballots from `first` to `stop` are at the same distance as the k-th.
    kth = first = stop = _unsigned(0)
    present, reached = 0, counts[0]
    rows_nearer = rows_at_kth = weight_nearer = weight_at_kth = 0.0
    for k in range(rules.first_k, rules.last_k + 1):
        while reached < k:
            kth += one
            reached += counts[kth]
        slack, before = tolerance(distances[kth], noise), (first, stop)
        while stop < _unsigned(size) and distances[stop] <= distances[kth] + slack:
            label = _label(ballots, stop, rules)
            if tally.nearest[label] < 0:
                tally.nearest[label], tally.nearer[label] = distances[stop], 0.0
                tally.at_kth[label], tally.present[present] = 0.0, label
                present += 1
            stop += one
        while distances[first] < distances[kth] - slack:
            weight_nearer += _cast(ballots, first, rules, noise, tally.nearer)
            rows_nearer += counts[first]
            tally.at_kth[_label(ballots, first, rules)] = 0.0
            first += one
        if (first, stop) != before:
            rows_at_kth = weight_at_kth = 0.0
            for ballot in range(first, before[1]):
                tally.at_kth[_label(ballots, ballot, rules)] = 0.0
            for ballot in range(first, stop):
                weight_at_kth += _cast(ballots, ballot, rules, noise, tally.at_kth)
                rows_at_kth += counts[ballot]

        part = (k - rows_nearer) / rows_at_kth
        for place in range(present):
            label = _unsigned(tally.present[place])
            tally.totals[label] = tally.nearer[label] + part * tally.at_kth[label]
        winner, top, tied = 0, tally.totals[0], False
        if rules.n_classes:
            winner, top, tied = elect(tally, present, rules.by_nearest, noise)
        at = _unsigned(k - 1)
        outcomes.winners[at], outcomes.tied[at], outcomes.shared[at] = winner, tied, part < 1
        outcomes.results[at] = top / (weight_nearer + part * weight_at_kth)
    return int(np.int64(stop))


@inline
def _label(ballots: Ballots, place: int, rules: Rules) -> int:
    return _unsigned(np.int64(ballots.targets[place]) if rules.n_classes else 0)


@inline
def _cast(ballots: Ballots, place: int, rules: Rules, noise: float, totals: Floats) -> float:
    """Add one ballot to the totals, and return its weight."""
    distances, targets, counts = ballots
    vote = counts[place] * weight(distances[place], distances[0], rules.power, noise)
    totals[_label(ballots, place, rules)] += vote if rules.n_classes else vote * targets[place]
    return vote


@inline
def count_in_turn(
    ballots: Ballots, rules: Rules, power: int, noise: float, tally: Tally, outcomes: Outcomes
) -> None:
    """Write the outcome at each k, if each ballot is one row and no two are equally far.

    A tie goes to the lower rank: the class's label, or the place of its nearest neighbour.
    """
    distances, targets, totals, ranks = (
        ballots.distances,
        ballots.targets,
        tally.totals,
        tally.ranks,
    )
    if not rules.n_classes:
        total, cast = 0.0, 0.0
        for place in range(rules.last_k):
            vote = weight(distances[place], distances[0], power, noise)
            total += vote * targets[place]
            cast += vote
            outcomes.results[place] = total / cast
        return

    if rules.by_nearest or rules.n_classes > rules.last_k:
        for place in range(rules.last_k - 1, -1, -1):
            label = int(targets[place])
            totals[label], ranks[label] = 0.0, place if rules.by_nearest else label
    else:  # the same, but quicker when there are few classes
        for label in range(rules.n_classes):
            totals[label], ranks[label] = 0.0, label

    winner, top, second, cast = np.uint64(targets[0]), 0.0, 0.0, 0.0
    for place in range(rules.last_k):
        vote = weight(distances[place], distances[0], power, noise)
        voter = np.uint64(int(targets[place]))
        cast += vote
        totals[voter] += vote
        total = totals[voter]

        # Written with & and |, so that the processor has no branch to predict.
        ahead, equal = total * TIE_RATIO > top, total >= top * TIE_RATIO
        leads = ahead | (equal & (ranks[voter] <= ranks[winner]))
        second = max(second, min(total, top) * (voter != winner))
        top = max(top, total)
        winner += (voter - winner) * np.uint64(leads)

        outcomes.winners[place], outcomes.results[place] = winner, top / cast
        outcomes.tied[place] = second >= top * TIE_RATIO


def vote_rows(
    distances: Floats, targets: Floats, counts: Floats, unseen: Floats, noises: Floats,
    rules: Rules, ks: Ints, places: Ints,
    predicted: Floats, tied: Bools, shared: Bools, shares: Floats, needed: Ints,
) -> None:  # fmt: skip
    """Vote for each query, and write its results in the row of the outputs that `places` gives.

    A ballot's count may be 0. Any point that is not in a query's list is at least `unseen` away.
    If such a point could still vote, `needed` is set to 0. Otherwise it is set to the length of
    list that was enough.
    """
    depth, most = distances.shape[1], rules.last_k
    ballots = Ballots(np.empty(depth), np.empty(depth), np.empty(depth))
    flags = np.zeros((2, most), np.bool_)
    outcomes = Outcomes(np.zeros(most, np.int64), np.empty(most), flags[0], flags[1])
    _vote_rows(
        distances, targets, counts, unseen, noises, rules, ks, places,
        predicted, tied, shared, shares, needed, ballots, new_tally(rules.n_classes), outcomes,
    )  # fmt: skip


@no_alloc_kernel
def _vote_rows(
    distances: Floats, targets: Floats, counts: Floats, unseen: Floats, noises: Floats,
    rules: Rules, ks: Ints, places: Ints,
    predicted: Floats, tied: Bools, shared: Bools, shares: Floats, needed: Ints,
    ballots: Ballots, tally: Tally, outcomes: Outcomes,
) -> None:  # fmt: skip
    depth, most = distances.shape[1], rules.last_k
    for q, at in enumerate(places):
        size, rows, reach, last, apart, length = 0, 0.0, np.inf, -np.inf, True, 0
        while length < depth and distances[q, length] <= reach:
            distance, count = distances[q, length], counts[q, length]
            if count:
                ballots.distances[size], ballots.counts[size] = distance, count
                ballots.targets[size] = targets[q, length]
                apart &= (count == 1) & (distance - last > tolerance(distance, noises[q]))
                if rows < most <= rows + count:
                    reach = distance + tolerance(distance, noises[q])
                size, rows, last = size + 1, rows + count, distance
            length += 1
        needed[at] = length + 1 if unseen[q] > reach else 0
        if not needed[at]:
            continue

        if apart:
            count_in_turn(ballots, rules, rules.power, noises[q], tally, outcomes)
        else:
            size = share_places(ballots, size, rules, noises[q], tally, outcomes)
        for column in range(len(ks)):
            k = np.uint64(ks[column] - 1)
            result = outcomes.winners[k] if rules.n_classes else outcomes.results[k]
            predicted[at, column], tied[at, column] = result, outcomes.tied[k]
            shared[at, column] = outcomes.shared[k] and not apart
        for place in range(size if shares.shape[1] else 0):
            label = np.int64(ballots.targets[place])
            shares[at, label] = tally.totals[label]
