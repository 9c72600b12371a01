"""The smallest tile, for a single k of any size: select the k-th distance, and sort nothing.

The larger tiles have already found the points that are neighbours of every pixel (the *sure*
points). That leaves a thin ring of *doubtful* points, in which all 16 pixels find their k-th
distance together.

This file repeats the rule of `kernels.vote.share_places`, with one SIMD lane for each pixel. It
does so because that kernel needs each pixel's neighbours in sorted order, which is too slow for a
slider. On 5,000 points, the sorted vote takes 5 times the CPU time at k = 100, and 26 times at
k = 1,000. `python3 run.py bench maps` measures this, and checks that both give the same map.
"""

from typing import NamedTuple

import numpy as np

from knn_core.distance import EUCLIDEAN, finish, total_for
from knn_core.kernels.subroutines import inline
from knn_core.kernels.vectors import aligned, bits, load, repeat, store
from knn_core.kernels.vote import Tally, elect
from knn_core.maps.lanes import (
    COUNT,
    LANES,
    NOISE,
    SIDE,
    TARGET,
    Box,
    Lanes,
    Painting,
    U,
    V,
    either,
    quotient,
    root,
    shade,
    total_to,
    widen,
)
from knn_core.support.checks import Floats


class Candidates(NamedTuple):
    """A tile's points: those that are neighbours of every pixel, and those that may be."""

    sure: Floats
    n_sure: int
    sure_rows: float
    sure_totals: Floats  # their rows in each class, or the sum of their values
    doubtful: Floats
    n_doubtful: int


class Limits(NamedTuple):
    """What decides a point's vote at each pixel. All but `us`, `vs` and `part` are totals."""

    us: Lanes
    vs: Lanes
    low: Lanes  # a point below this holds a whole place
    high: Lanes  # a point from `low` up to this holds `part` of a place
    part: Lanes
    least: Lanes  # of the nearest point, or 0 if that is on the pixel
    on_it: Lanes  # a point up to this is on the pixel


class Sums(NamedTuple):
    """Scratch space, with a column for each lane."""

    totals: Floats  # to each point in doubt
    classes: Floats  # the votes for each class, or the weighted sum of the values
    nearest: Floats  # the least total in each class
    spare: Floats


def suits_one_k(painting: Painting) -> bool:
    """Whether this kernel can paint the map, and is the faster one. If not, `every_k` paints it."""
    rules = painting.rules
    if rules.power and painting.code > EUCLIDEAN:  # `_cast` can take only square roots
        return False
    # Here each tile loops over every class, which a sort of a few neighbours does not.
    return rules.first_k == rules.last_k and rules.n_classes <= 16 * (rules.last_k + 16)


def new_sums(n: int, n_classes: int) -> Sums:
    classes = max(n_classes, 1)
    rows = aligned(n + 2 * classes + 3, LANES, np.float64)
    return Sums(rows[:n], rows[n : n + classes], rows[n + classes : -3], rows[-3:])


@inline
def paint_one_k(
    painting: Painting, box: Box, lanes: Floats, found: Candidates, sums: Sums, tally: Tally
) -> None:
    rules, code, spare = painting.rules, painting.code, sums.spare
    points, size, zero = found.doubtful, found.n_doubtful, repeat(0.0, LANES)
    us, vs = load(lanes, U * LANES, LANES), load(lanes, V * LANES, LANES)
    for i in range(size):
        store(sums.totals, i * LANES, total_to(us, vs, points, i, code))

    places = rules.last_k - found.sure_rows
    least, kth = _select(sums.totals, points[COUNT], size, places)
    store(spare, 0, kth)
    for lane in range(LANES):
        total, noise = spare[0, lane], lanes[NOISE, lane]
        spare[0, lane], spare[1, lane] = (
            widen(total, noise, code, -1.0),
            widen(total, noise, code, 1.0),
        )
        spare[2, lane] = total_for(noise, code)
    low, high, on_it = (
        load(spare, 0, LANES),
        load(spare, LANES, LANES),
        load(spare, 2 * LANES, LANES),
    )
    nearer = within = zero
    for i in range(size):
        total = load(sums.totals, i * LANES, LANES)
        nearer = either(total < low, nearer + points[COUNT, i], nearer)
        within = either(total <= high, within + points[COUNT, i], within)
    part = quotient(zero + places - nearer, within - nearer)

    for label in range(len(sums.classes)):
        counted = 0.0 if rules.power else found.sure_totals[label]
        store(sums.classes, label * LANES, zero + counted)
    if rules.power:
        for i in range(found.n_sure):
            least = min(least, total_to(us, vs, found.sure, i, code))
    limit = Limits(us, vs, low, high, part, either(least <= on_it, zero, least), on_it)
    cast = _cast(points, size, limit, rules.power, code, rules.n_classes, sums.classes)
    if rules.power:
        cast = cast + _cast(
            found.sure, found.n_sure, limit, rules.power, code, rules.n_classes, sums.classes
        )
    else:
        cast = cast + found.sure_rows
    store(spare, 0, cast)
    _write(painting, box, lanes, found, sums, tally)


@inline
def _select(totals: Floats, counts: Floats, size: int, k: float) -> tuple[Lanes, Lanes]:
    """In each lane, the smallest total and the k-th, found by closing in from both sides."""
    zero, infinite = repeat(0.0, LANES), repeat(np.inf, LANES)
    low, high, below, within = infinite, zero, zero, zero
    for i in range(size):
        total = load(totals, i * LANES, LANES)
        low, high, within = min(low, total), max(high, total), within + counts[i]
    least = low
    low = either(within == k, high, low)
    while bits(low < high):
        guess = quotient(zero + k - below - 0.5, within - below - 1.0 + 1e-9)
        guess = low + (high - low) * min(max(guess, zero + 0.05), zero + 0.95)
        guess = either(guess < high, guess, low)
        over, under, rows = infinite, zero, zero
        for i in range(size):
            total = load(totals, i * LANES, LANES)
            inside = total <= guess
            over, under = (
                either(inside, over, min(over, total)),
                either(inside, max(under, total), under),
            )
            rows = either(inside, rows + counts[i], rows)
        short = rows < k
        low, below = either(short, over, either(rows == k, under, low)), either(short, rows, below)
        high, within = either(short, high, under), either(short, within, rows)
        high = either(below + 1.0 == k, low, high)
    return least, low


@inline
def _cast(
    points: Floats, size: int, limit: Limits, power: int, code: int, n_classes: int, classes: Floats
) -> Lanes:
    """Add some points' votes to the classes, one class at a time. Return their weight."""
    zero, one = repeat(0.0, LANES), repeat(1.0, LANES)
    cast, i = zero, 0
    while i < size:
        label, votes, values = points[TARGET, i] if n_classes else 0.0, zero, zero
        while i < size and (not n_classes or points[TARGET, np.uint64(i)] == label):
            total = total_to(limit.us, limit.vs, points, i, code)
            vote = either(total < limit.low, one, either(total <= limit.high, limit.part, zero))
            if power:  # `weight`, from totals
                ratio = either(total <= limit.on_it, one, quotient(limit.least, total))
                if code == EUCLIDEAN:
                    vote = vote * (root(ratio) if power == 1 else ratio)
                else:
                    vote = vote * (ratio if power == 1 else ratio * ratio)
            vote = vote * points[COUNT, np.uint64(i)]
            votes, values = votes + vote, values + vote * points[TARGET, np.uint64(i)]
            i += 1
        at, cast = int(label) * LANES, cast + votes
        store(classes, at, load(classes, at, LANES) + (votes if n_classes else values))
    return cast


@inline
def _write(
    painting: Painting, box: Box, lanes: Floats, found: Candidates, sums: Sums, tally: Tally
) -> None:
    rules, present, measured = painting.rules, 0, False
    for label in range(rules.n_classes):
        tally.present[present] = label
        present += bits(load(sums.classes, label * LANES, LANES) > 0.0) != 0
    for y in range(box[0], box[1]):
        for x in range(box[2], box[3]):
            lane = np.uint64((y - box[0]) * SIDE + x - box[2])
            cast, noise = sums.spare[0, lane], lanes[NOISE, lane]
            if not rules.n_classes:
                painting.averages[0, y, x] = sums.classes[0, lane] / cast
                continue
            for place in range(present):
                number = np.uint64(tally.present[place])
                tally.totals[number] = sums.classes[number, lane]
            winner, top, tied = elect(tally, present, False, noise)
            if tied and rules.by_nearest:  # seldom, so only now is each class's nearest found
                if not measured:
                    _find_nearest(lanes, found, painting.code, sums.nearest)
                    measured = True
                for label in tally.present[:present]:
                    tally.nearest[label] = finish(sums.nearest[label, lane], painting.code)
                winner, top, tied = elect(tally, present, True, noise)
            painting.winners[0, y, x], painting.shades[0, y, x] = winner, shade(top / cast, tied)


@inline
def _find_nearest(lanes: Floats, found: Candidates, code: int, nearest: Floats) -> None:
    us, vs = load(lanes, U * LANES, LANES), load(lanes, V * LANES, LANES)
    for label in range(len(nearest)):
        store(nearest, label * LANES, repeat(np.inf, LANES))
    for points, size in ((found.sure, found.n_sure), (found.doubtful, found.n_doubtful)):
        for i in range(size):
            at = int(points[TARGET, i]) * LANES
            store(nearest, at, min(load(nearest, at, LANES), total_to(us, vs, points, i, code)))
