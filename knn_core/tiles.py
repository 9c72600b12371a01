"""The kernel behind the decision maps: the neighbours of every pixel, for every k at once.

Pixels that lie together have almost the same neighbours. So the map is cut into ever smaller
tiles, and each keeps only those of its parent's points that could be among the k nearest of one
of its pixels. If they all share a class, the tile is done. Otherwise, at 4 × 4 pixels, the few
points left are sorted for all sixteen pixels side by side in vector registers, and each pixel's
vote is counted.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from knn_core.checks import Floats, Ints
from knn_core.distance import finish, fold
from knn_core.runtime import inline, kernel
from knn_core.voting import average_values, count_votes

SIDE = 4
LANES = SIDE * SIDE
BAND = 32  # the largest tile's side
TIED, UNANIMOUS = 0, 255  # a shade is one of these, or the winner's share in 255ths, rounded up


class Job(NamedTuple):
    """What to paint. A regression has `values` and no classes; a classification, the reverse."""

    points: Floats
    classes: Ints
    n_classes: int
    values: Floats
    pixels: Floats  # [row, column] is the pixel's place among the points
    code: int
    power: int
    by_nearest: bool
    first_k: int
    last_k: int
    winners: NDArray[np.uint16]
    shades: NDArray[np.uint8]
    averages: Floats


@kernel
def paint(job: Job, top: int, bottom: int) -> None:
    """Fill in rows `top` to `bottom` of every map."""
    n, k, width = len(job.points), job.last_k, job.pixels.shape[1]
    candidates = np.empty((6, n), np.int64)  # a row for each size of tile
    candidates[0] = np.arange(n)
    nears, fars, buckets = np.empty(n), np.empty(n), np.empty(n + 2, np.int64)
    totals, rows = np.empty((k + 1, LANES)), np.empty((k + 1, LANES), np.int64)
    lanes = np.empty((2, LANES))
    distances, classes, values = np.zeros(k), np.empty(k, np.int64), np.empty(k)
    votes, ranks = np.empty(job.n_classes), np.empty(job.n_classes, np.int64)
    winners, results, tied = np.empty(k, np.int64), np.empty(k), np.empty(k, np.bool_)

    tiles = [(top, left, BAND, 0, n) for left in range(0, width, BAND)]
    while tiles:
        y0, x0, side, level, count = tiles.pop()
        y1, x1 = min(y0 + side, bottom), min(x0 + side, width)
        given, kept = candidates[level, :count], candidates[level + 1]
        _bound(job, y0, y1, x0, x1, given, nears, fars)
        count = _narrow(given, k, nears, fars, buckets, kept)

        if job.n_classes and _share_a_class(job.classes, kept, count):
            _fill(job, y0, y1, x0, x1, job.classes[kept[0]])
        elif side > SIDE:
            side //= 2
            for y in range(y0, y1, side):
                for x in range(x0, x1, side):
                    tiles.append((y, x, side, level + 1, count))
        else:
            for lane in range(LANES):
                y, x = min(y0 + lane // SIDE, y1 - 1), min(x0 + lane % SIDE, x1 - 1)
                lanes[0, lane], lanes[1, lane] = job.pixels[y, x, 0], job.pixels[y, x, 1]
            _sort(job, lanes, kept, count, totals, rows)
            for y in range(y0, y1):
                for x in range(x0, x1):
                    lane = (y - y0) * SIDE + x - x0
                    if job.power:
                        for place in range(k):
                            distances[place] = finish(totals[place, lane], job.code)
                    if job.n_classes:
                        for place in range(k):
                            classes[place] = job.classes[np.uint64(rows[place, lane])]
                        count_votes(
                            distances, classes, job.power, job.by_nearest,
                            votes, ranks, winners, results, tied,
                        )  # fmt: skip
                        _write_votes(job, y, x, winners, results, tied)
                    else:
                        for place in range(k):
                            values[place] = job.values[np.uint64(rows[place, lane])]
                        average_values(distances, values, job.power, results)
                        for layer in range(len(job.averages)):
                            job.averages[layer, y, x] = results[layer + job.first_k - 1]


@inline
def _bound(
    job: Job, y0: int, y1: int, x0: int, x1: int, given: Ints, nears: Floats, fars: Floats
) -> None:
    """The least and greatest total from each point to the box around the tile's pixels.

    Rounding never reverses an order, so the bounds hold for the rounded totals too.
    """
    u0 = v0 = np.inf
    u1 = v1 = -np.inf
    for y in range(y0, y1):
        for x in range(x0, x1):
            u, v = job.pixels[y, x, 0], job.pixels[y, x, 1]
            u0, u1, v0, v1 = min(u0, u), max(u1, u), min(v0, v), max(v1, v)
    for i in range(len(given)):
        u, v = job.points[np.uint64(given[i]), 0], job.points[np.uint64(given[i]), 1]
        near = fold(0.0, max(u0 - u, u - u1, 0.0), job.code)
        nears[i] = fold(near, max(v0 - v, v - v1, 0.0), job.code)
        far = fold(0.0, max(u - u0, u1 - u), job.code)
        fars[i] = fold(far, max(v - v0, v1 - v), job.code)


@inline
def _narrow(given: Ints, k: int, nears: Floats, fars: Floats, buckets: Ints, kept: Ints) -> int:
    """Keep the points that may be among the k nearest, roughly nearest first, and count them.

    If k points are never farther than `reach`, a point that is never that near can go. A counting
    sort finds such a reach, and the rough order, without a single unpredictable branch.
    """
    count, least, most = len(given), np.inf, 0.0
    for i in range(count):
        least, most = min(least, fars[i]), max(most, fars[i])
    per_total = min(count / (most - least), 1e300)

    for bucket in range(count + 2):
        buckets[bucket] = 0
    for i in range(count):
        buckets[np.uint64((fars[i] - least) * per_total)] += 1
    last, seen = 0, buckets[0]
    while seen < k:
        last += 1
        seen += buckets[last]
    reach = 0.0
    for i in range(count):
        reach = max(reach, fars[i] if (fars[i] - least) * per_total < last + 1 else 0.0)

    for i in range(count):
        buckets[np.uint64((fars[i] - least) * per_total)] -= nears[i] > reach
    total = 0
    for bucket in range(count + 1):
        buckets[bucket], total = total, total + buckets[bucket]
    buckets[count + 1] = total  # the points that go are put behind the rest
    for i in range(count):
        slot = np.uint64(count + 1 if nears[i] > reach else (fars[i] - least) * per_total)
        kept[np.uint64(buckets[slot])] = given[i]
        buckets[slot] += 1
    return total


@inline
def _share_a_class(classes: Ints, kept: Ints, count: int) -> bool:
    same = 1
    while same < count and classes[kept[same]] == classes[kept[0]]:
        same += 1
    return same == count


@inline
def _fill(job: Job, y0: int, y1: int, x0: int, x1: int, winner: int) -> None:
    for layer in range(len(job.winners)):
        for y in range(y0, y1):
            for x in range(np.uint64(x0), np.uint64(x1)):
                job.winners[layer, y, x], job.shades[layer, y, x] = winner, UNANIMOUS


@inline
def _write_votes(job: Job, y: int, x: int, winners: Ints, shares: Floats, tied: NDArray) -> None:
    for layer in range(len(job.winners)):
        place = np.uint64(layer + job.first_k - 1)
        job.winners[layer, y, x] = winners[place]
        job.shades[layer, y, x] = TIED if tied[place] else np.ceil(shares[place] * UNANIMOUS)


@inline
def _sort(job: Job, lanes: Floats, kept: Ints, count: int, totals: Floats, rows: Ints) -> None:
    """Insertion sort of the nearest k, by total and then row number, in every lane at once."""
    for i in range(count):
        row, place = kept[i], min(i, job.last_k)
        u, v = job.points[row, 0], job.points[row, 1]
        for lane in range(lanes.shape[1]):
            total = fold(0.0, u - lanes[0, lane], job.code)
            totals[place, lane] = fold(total, v - lanes[1, lane], job.code)
            rows[place, lane] = row
        while place and _order_pair(totals, rows, place - 1):
            place -= 1


@intrinsic
def _order_pair(_: Any, totals: Any, rows: Any, place: Any) -> Any:
    """Swap `place` with the next in each lane where they are out of order; say if any was."""

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> Any:
        def load(which: int, kind: Any) -> tuple[list[Any], list[Any]]:
            array = context.make_array(signature.args[which])(context, build, arguments[which])
            start = build.bitcast(array.data, ir.VectorType(kind, LANES).as_pointer())
            first = build.gep(start, [arguments[2]])
            pointers = [first, build.gep(first, [ir.IntType(64)(1)])]
            return pointers, [build.load(pointer, align=8) for pointer in pointers]

        (_, (a, b)), (_, (row_a, row_b)) = pairs = load(0, ir.DoubleType()), load(1, ir.IntType(64))
        later = build.and_(build.fcmp_ordered("==", a, b), build.icmp_signed(">", row_a, row_b))
        swap = build.or_(build.fcmp_ordered(">", a, b), later)
        for pointers, (one, other) in pairs:
            build.store(build.select(swap, other, one), pointers[0], align=8)
            build.store(build.select(swap, one, other), pointers[1], align=8)
        mask = ir.IntType(LANES)
        return build.icmp_unsigned("!=", build.bitcast(swap, mask), mask(0))

    return types.boolean(totals, rows, types.int64), generate
