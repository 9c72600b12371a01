"""The tuned vote, for every k at once.

Neighbours speak nearest first, so one pass answers every k. `share_places` is the rule: it keeps
one count of the rows that are nearer than the k-th, and another of those that are level with it.
Where no two neighbours are equally far there is nothing to share, and `count_in_turn` gets the
same answers sooner, by keeping the leader as it goes instead of looking through the classes.

A regression is a vote with one class, to which each row adds its value.
"""

from typing import Any, NamedTuple

import numpy as np

from knn_core.distance import tolerance
from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.support.checks import Bools, Floats, Ints

# A total that reaches this part of another is level with it but for rounding. It is wider than
# `tolerance`, so that rows at the same distance have the same say.
LEVEL = 1 - 1e-9
_unsigned: Any = np.uint64  # as an index, it spares the check for one below zero


class Rules(NamedTuple):
    """How a vote is held, and for which k."""

    n_classes: int  # 0 for a regression
    power: int
    by_nearest: bool
    first_k: int
    last_k: int


class Ballots(NamedTuple):
    """One query's neighbours, nearest first. Each stands for `counts` identical rows."""

    distances: Floats
    targets: Floats  # a class's number, or a value
    counts: Floats


class Tally(NamedTuple):
    """Room to count in, with a place for each class. Only those that vote are filled in."""

    totals: Floats
    nearer: Floats
    level: Floats
    nearest: Floats  # the distance of the class's nearest row
    ranks: Ints
    present: Ints  # a list of the classes that have voted


class Outcomes(NamedTuple):
    """One query's result for each k, at place k − 1."""

    winners: Ints
    results: Floats  # the winner's share, or the average
    tied: Bools
    shared: Bools  # whether the k-th place is


def new_tally(n_classes: int) -> Tally:
    sums, lists = np.empty((4, n_classes + 1)), np.empty((2, n_classes + 1), np.int64)
    return Tally(sums[0], sums[1], sums[2], sums[3], lists[0], lists[1])


@inline
def weight(distance: float, smallest: float, power: int, noise: float) -> float:
    """A neighbour's say, as a multiple of the nearest one's, which keeps 1/dᵖ from overflowing."""
    if power == 0 or distance <= noise:
        return 1.0
    ratio = smallest / distance * (smallest > noise)  # rows on the query share the whole vote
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
    """The winner among the first classes present, its total, and whether it was tied."""
    top, second, winner = 0.0, 0.0, 0
    for place in range(present):
        total = tally.totals[np.uint64(tally.present[place])]
        winner = tally.present[place] if total > top else winner
        top, second = max(top, total), max(second, min(top, total))
    if second < top * LEVEL:
        return winner, top, False

    reach, winner = np.inf, len(tally.totals)
    for label in tally.present[: present if by_nearest else 0]:
        if tally.totals[label] >= top * LEVEL:
            reach = min(reach, tally.nearest[label] + tolerance(tally.nearest[label], noise))
    for label in tally.present[:present]:
        if tally.totals[label] >= top * LEVEL and not (by_nearest and tally.nearest[label] > reach):
            winner = min(winner, label)
    return winner, top, True


@subroutine
def share_places(
    ballots: Ballots, size: int, rules: Rules, noise: float, tally: Tally, outcomes: Outcomes
) -> int:
    """Write the outcome at each k, and say how many of the `size` ballots voted at the last."""
    distances, counts, one = ballots.distances, ballots.counts, _unsigned(1)
    for place in range(size):
        tally.nearest[_label(ballots, place, rules)] = -1.0

    # Ballots from `first` to `stop` are level with the k-th.
    kth = first = stop = _unsigned(0)
    present, reached = 0, counts[0]
    rows_nearer = rows_level = say_nearer = say_level = 0.0
    for k in range(rules.first_k, rules.last_k + 1):
        while reached < k:
            kth += one
            reached += counts[kth]
        slack, before = tolerance(distances[kth], noise), (first, stop)
        while stop < _unsigned(size) and distances[stop] <= distances[kth] + slack:
            label = _label(ballots, stop, rules)
            if tally.nearest[label] < 0:
                tally.nearest[label], tally.nearer[label] = distances[stop], 0.0
                tally.level[label], tally.present[present] = 0.0, label
                present += 1
            stop += one
        while distances[first] < distances[kth] - slack:
            say_nearer += _cast(ballots, first, rules, noise, tally.nearer)
            rows_nearer += counts[first]
            tally.level[_label(ballots, first, rules)] = 0.0
            first += one
        if (first, stop) != before:
            rows_level = say_level = 0.0
            for level in range(first, before[1]):
                tally.level[_label(ballots, level, rules)] = 0.0
            for level in range(first, stop):
                say_level += _cast(ballots, level, rules, noise, tally.level)
                rows_level += counts[level]

        part = (k - rows_nearer) / rows_level
        for place in range(present):
            label = _unsigned(tally.present[place])
            tally.totals[label] = tally.nearer[label] + part * tally.level[label]
        winner, top, tied = 0, tally.totals[0], False
        if rules.n_classes:
            winner, top, tied = elect(tally, present, rules.by_nearest, noise)
        at = _unsigned(k - 1)
        outcomes.winners[at], outcomes.tied[at], outcomes.shared[at] = winner, tied, part < 1
        outcomes.results[at] = top / (say_nearer + part * say_level)
    return int(np.int64(stop))


@inline
def _label(ballots: Ballots, place: int, rules: Rules) -> int:
    return _unsigned(np.int64(ballots.targets[place]) if rules.n_classes else 0)


@inline
def _cast(ballots: Ballots, place: int, rules: Rules, noise: float, totals: Floats) -> float:
    """Add one ballot to the totals, and return its say."""
    distances, targets, counts = ballots
    say = counts[place] * weight(distances[place], distances[0], rules.power, noise)
    totals[_label(ballots, place, rules)] += say if rules.n_classes else say * targets[place]
    return say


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
            say = weight(distances[place], distances[0], power, noise)
            total += say * targets[place]
            cast += say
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
        say = weight(distances[place], distances[0], power, noise)
        voter = np.uint64(int(targets[place]))
        cast += say
        totals[voter] += say
        total = totals[voter]

        # Written with & and |, so that the processor has no branch to guess at.
        ahead, level = total * LEVEL > top, total >= top * LEVEL
        leads = ahead | (level & (ranks[voter] <= ranks[winner]))
        second = max(second, min(total, top) * (voter != winner))
        top = max(top, total)
        winner += (voter - winner) * np.uint64(leads)

        outcomes.winners[place], outcomes.results[place] = winner, top / cast
        outcomes.tied[place] = second >= top * LEVEL


def vote_rows(
    distances: Floats, targets: Floats, counts: Floats, unseen: Floats, noises: Floats,
    rules: Rules, ks: Ints, places: Ints,
    predicted: Floats, tied: Bools, shared: Bools, shares: Floats, needed: Ints,
) -> None:  # fmt: skip
    """Hold the vote of each query (rows), and write its results at its place in the answers.

    A ballot may count for no rows. No ballot that is missing from a query's list is nearer than
    `unseen`. If one could still vote, `needed` is 0; else it is the length of list that sufficed.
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
