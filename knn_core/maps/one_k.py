"""The smallest tile, for a single k of any size: select the k-th distance, and sort nothing.

With equal weights, the points that surely vote at every pixel were counted by the larger tiles.
That leaves a thin ring of points in doubt, among which all sixteen pixels look for their k-th
side by side. The rule is `share_places`, a lane for each pixel; `elect` names the winner.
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
    """The points of a tile: those that hold a whole place at each pixel, and those in doubt."""

    sure: Floats
    n_sure: int
    sure_rows: float
    sure_totals: Floats  # their rows in each class, or the sum of their values
    doubtful: Floats
    n_doubtful: int


class Limits(NamedTuple):
    """What decides a point's say at each pixel. All but the pixels and `part` are totals."""

    us: Lanes
    vs: Lanes
    low: Lanes  # a point below this holds a whole place
    high: Lanes  # and one up to this, a part of one
    part: Lanes
    least: Lanes  # of the nearest point, or 0 if that is on the pixel
    on_it: Lanes  # a point up to this is on the pixel


class Sums(NamedTuple):
    """Scratch space, with a column for each lane."""

    totals: Floats  # to each point in doubt
    classes: Floats  # the say of each class, or the weighted sum of the values
    nearest: Floats  # the least total in each class
    spare: Floats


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
    zero, endless = repeat(0.0, LANES), repeat(np.inf, LANES)
    low, high, below, within = endless, zero, zero, zero
    for i in range(size):
        total = load(totals, i * LANES, LANES)
        low, high, within = min(low, total), max(high, total), within + counts[i]
    least = low
    low = either(within == k, high, low)
    while bits(low < high):
        guess = quotient(zero + k - below - 0.5, within - below - 1.0 + 1e-9)
        guess = low + (high - low) * min(max(guess, zero + 0.05), zero + 0.95)
        guess = either(guess < high, guess, low)
        over, under, rows = endless, zero, zero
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
    """Add some points' votes to the classes, a run of one class at a time; return their say."""
    zero, one = repeat(0.0, LANES), repeat(1.0, LANES)
    cast, i = zero, 0
    while i < size:
        label, says, values = points[TARGET, i] if n_classes else 0.0, zero, zero
        while i < size and (not n_classes or points[TARGET, np.uint64(i)] == label):
            total = total_to(limit.us, limit.vs, points, i, code)
            say = either(total < limit.low, one, either(total <= limit.high, limit.part, zero))
            if power:  # `weight`, from totals
                ratio = either(total <= limit.on_it, one, quotient(limit.least, total))
                if code == EUCLIDEAN:
                    say = say * (root(ratio) if power == 1 else ratio)
                else:
                    say = say * (ratio if power == 1 else ratio * ratio)
            say = say * points[COUNT, np.uint64(i)]
            says, values = says + say, values + say * points[TARGET, np.uint64(i)]
            i += 1
        at, cast = int(label) * LANES, cast + says
        store(classes, at, load(classes, at, LANES) + (says if n_classes else values))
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
