"""The smallest tile, for a range of k: sort the neighbours, and let them vote in turn.

The few points that are left are sorted for all sixteen pixels side by side, in vector registers.
"""

from typing import NamedTuple

import numpy as np

from knn_core.distance import accumulate, finish
from knn_core.kernels.subroutines import inline
from knn_core.kernels.vectors import aligned, bits, largest, load, repeat, store
from knn_core.kernels.vote import Ballots, Outcomes, Tally, count_in_turn, share_places
from knn_core.maps.lanes import (
    COUNT,
    LANES,
    NOISE,
    SIDE,
    TARGET,
    Box,
    Painting,
    U,
    V,
    either,
    shade,
    total_to,
    widen,
)
from knn_core.support.checks import Bools, Floats, Ints


class SortScratch(NamedTuple):
    """Scratch arrays for sorting and voting."""

    keys: Floats
    buckets: Ints
    order: Ints
    totals: Floats  # [place, lane], nearest first
    columns: Floats  # of the points at those places
    ballots: Ballots
    winners: Ints  # [lane, k − 1]
    results: Floats
    tied: Bools
    shared: Bools


def new_sort_scratch(n: int, k: int) -> SortScratch:
    return SortScratch(
        np.empty(n), np.empty(n + 1, np.int64), np.empty(n, np.int64),
        aligned(n + 1, LANES, np.float64), aligned(n + 1, LANES, np.float64),
        Ballots(np.ones(n), np.empty(n), np.empty(n)),
        np.zeros((LANES, k), np.int64), np.empty((LANES, k)), np.zeros((LANES, k), np.bool_),
        np.empty(k, np.bool_),
    )  # fmt: skip


@inline
def paint_every_k(
    painting: Painting,
    box: Box,
    lanes: Floats,
    points: Floats,
    size: int,
    scratch: SortScratch,
    tally: Tally,
) -> None:
    """Paint a tile, given the `size` points that might vote in it."""
    rules, code, k = painting.rules, painting.code, painting.rules.last_k
    noise, depth = largest(load(lanes, NOISE * LANES, LANES)), min(k + 1, size)
    merged = _order_roughly(lanes, points, size, code, scratch)
    while True:  # until the last point sorted is clear of any tie at the k-th place
        _sort(lanes, points, size, depth, code, scratch)
        kth = load(scratch.totals, (min(k, size) - 1) * LANES, LANES)
        margin = widen(largest(kth), noise, code, 2.0) - largest(kth)
        if depth == size or not bits(
            load(scratch.totals, (depth - 1) * LANES, LANES) - kth <= margin
        ):
            break
        depth = min(2 * depth + 8, size)

    near_ties = -1 if merged else 0  # a bit for each lane in which two rows may be equally far
    for at in range(LANES, depth * LANES, LANES):
        near_ties |= bits(
            load(scratch.totals, at, LANES) - load(scratch.totals, at - LANES, LANES) <= margin
        )

    distances, targets, counts = ballots = scratch.ballots
    for lane in range(LANES):
        shares, noise = near_ties >> lane & 1, lanes[NOISE, lane]
        outcomes = Outcomes(
            scratch.winners[lane], scratch.results[lane], scratch.tied[lane], scratch.shared
        )
        for place in range(depth):
            targets[place] = points[TARGET, np.uint64(np.int64(scratch.columns[place, lane]))]
        for place in range(depth if shares or rules.power else 0):
            distances[place] = finish(scratch.totals[place, lane], code)
        if shares:
            for place in range(depth):
                counts[place] = points[COUNT, np.uint64(np.int64(scratch.columns[place, lane]))]
            share_places(ballots, depth, rules, noise, tally, outcomes)
        elif rules.power:
            count_in_turn(ballots, rules, rules.power, noise, tally, outcomes)
        else:  # a constant lets the compiler drop the weights
            count_in_turn(ballots, rules, 0, noise, tally, outcomes)
    _write(painting, box, scratch)


@inline
def _order_roughly(
    lanes: Floats, points: Floats, size: int, code: int, scratch: SortScratch
) -> bool:
    """A counting sort by distance from the tile's middle. Returns whether any point is merged."""
    keys, buckets = scratch.keys, scratch.buckets
    u, v = (lanes[U, 0] + lanes[U, LANES - 1]) / 2, (lanes[V, 0] + lanes[V, LANES - 1]) / 2
    least, most, rows = np.inf, 0.0, 0.0
    for i in range(size):
        keys[i] = accumulate(accumulate(0.0, u - points[U, i], code), v - points[V, i], code)
        least, most, rows = min(least, keys[i]), max(most, keys[i]), rows + points[COUNT, i]
    per_total = min(size / (most - least), 1e300)
    for bucket in range(size + 1):
        buckets[bucket] = 0
    for i in range(size):
        buckets[np.uint64((keys[i] - least) * per_total)] += 1
    start = 0
    for bucket in range(size + 1):
        buckets[bucket], start = start, start + buckets[bucket]
    for i in range(size):
        slot = np.uint64((keys[i] - least) * per_total)
        scratch.order[np.uint64(buckets[slot])] = i
        buckets[slot] += 1
    return rows > size


@inline
def _sort(
    lanes: Floats, points: Floats, size: int, depth: int, code: int, scratch: SortScratch
) -> None:
    """Insertion sort of the nearest `depth` points, in every lane at once."""
    totals, columns = scratch.totals, scratch.columns
    us, vs = load(lanes, U * LANES, LANES), load(lanes, V * LANES, LANES)
    for i in range(size):
        total = total_to(us, vs, points, scratch.order[i], code)
        column, place = repeat(float(scratch.order[i]), LANES), min(i, depth) * LANES
        while place:
            other, its = load(totals, place - LANES, LANES), load(columns, place - LANES, LANES)
            farther = other > total
            if not bits(farther):
                break
            store(totals, place, max(other, total))
            store(columns, place, either(farther, its, column))
            total, column = min(other, total), either(farther, column, its)
            place -= LANES
        store(totals, place, total)
        store(columns, place, column)


@inline
def _write(painting: Painting, box: Box, scratch: SortScratch) -> None:
    rules = painting.rules
    for layer in range(rules.last_k - rules.first_k + 1):
        place = np.uint64(layer + rules.first_k - 1)
        for down in range(box[1] - box[0]):
            for across in range(box[3] - box[2]):
                lane = np.uint64(down * SIDE + across)
                y, x = np.uint64(box[0] + down), np.uint64(box[2] + across)
                result = scratch.results[lane, place]
                if rules.n_classes:
                    painting.winners[layer, y, x] = scratch.winners[lane, place]
                    painting.shades[layer, y, x] = shade(result, scratch.tied[lane, place])
                else:
                    painting.averages[layer, y, x] = result
