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
from numpy.typing import NDArray

from knn_core.distance import accumulate, finish
from knn_core.kernels.compiling import kernel, no_alloc_inline
from knn_core.kernels.vectors import bits, intrinsic, load, repeat, store
from knn_core.kernels.vote import average_values, count_votes
from knn_core.support.checks import Floats, Ints

SIDE = 4
LANES = SIDE * SIDE
BAND = 32  # the largest tile's side
UNANIMOUS = 255  # a shade is the winner's share in 255ths, rounded up, or 0 for a tie

Box = tuple[int, int, int, int]  # a tile's rows, from and to; then its columns


class Painting(NamedTuple):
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
def paint(painting: Painting, top: int, bottom: int) -> None:
    """Fill in rows `top` to `bottom` of every map."""
    n, k, width = len(painting.points), painting.last_k, painting.pixels.shape[1]
    candidates = np.empty((6, n), np.int64)  # a row for each size of tile
    for row in range(n):
        candidates[0, row] = row
    nears, fars, buckets = np.empty(n), np.empty(n), np.empty(n + 2, np.int64)
    lanes, totals, rows = np.empty((2, LANES)), np.empty((k + 1, LANES)), np.empty((k + 1, LANES))
    voters = np.ones(k), np.empty(k, np.int64), np.empty(k)
    tally = np.empty(painting.n_classes), np.empty(painting.n_classes, np.int64)
    outcomes = np.empty((LANES, k), np.int64), np.empty((LANES, k)), np.empty((LANES, k), np.bool_)

    tiles = [(top, left, BAND, 0, n) for left in range(0, width, BAND)]
    while tiles:
        y0, x0, side, level, count = tiles.pop()
        box = y0, min(y0 + side, bottom), x0, min(x0 + side, width)
        given, kept = candidates[level, :count], candidates[level + 1]
        _bound(painting, box, given, nears, fars)
        kept = kept[: _narrow(given, k, nears, fars, buckets, kept)]

        if painting.n_classes and _share_a_class(painting.classes, kept):
            _fill(painting, box, painting.classes[kept[0]])
        elif side > SIDE:
            for y in range(y0, box[1], side // 2):
                for x in range(x0, box[3], side // 2):
                    tiles.append((y, x, side // 2, level + 1, len(kept)))
        else:
            _sort(painting, box, kept, lanes, totals, rows)
            if painting.power:
                _decide(painting, painting.power, totals, rows, voters, tally, outcomes)
            else:  # a constant lets the compiler drop the weights
                _decide(painting, np.int64(0), totals, rows, voters, tally, outcomes)
            _write(painting, box, outcomes)


@no_alloc_inline
def _bound(painting: Painting, box: Box, given: Ints, nears: Floats, fars: Floats) -> None:
    """The least and greatest total from each point to the box around the tile's pixels.

    Rounding never reverses an order, so the bounds hold for the rounded totals too.
    """
    u0 = v0 = np.inf
    u1 = v1 = -np.inf
    for y in range(box[0], box[1]):
        for x in range(box[2], box[3]):
            u, v = painting.pixels[y, x, 0], painting.pixels[y, x, 1]
            u0, u1, v0, v1 = min(u0, u), max(u1, u), min(v0, v), max(v1, v)
    for i in range(len(given)):
        u, v = painting.points[np.uint64(given[i]), 0], painting.points[np.uint64(given[i]), 1]
        near = accumulate(0.0, max(u0 - u, u - u1, 0.0), painting.code)
        nears[i] = accumulate(near, max(v0 - v, v - v1, 0.0), painting.code)
        far = accumulate(0.0, max(u - u0, u1 - u), painting.code)
        fars[i] = accumulate(far, max(v - v0, v1 - v), painting.code)


@no_alloc_inline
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


@no_alloc_inline
def _share_a_class(classes: Ints, kept: Ints) -> bool:
    same = 1
    while same < len(kept) and classes[kept[same]] == classes[kept[0]]:
        same += 1
    return same == len(kept)


@no_alloc_inline
def _fill(painting: Painting, box: Box, winner: int) -> None:
    for layer in range(len(painting.winners)):
        for y in range(box[0], box[1]):
            for x in range(np.uint64(box[2]), np.uint64(box[3])):
                painting.winners[layer, y, x], painting.shades[layer, y, x] = winner, UNANIMOUS


@no_alloc_inline
def _sort(
    painting: Painting, box: Box, kept: Ints, lanes: Floats, totals: Floats, rows: Floats
) -> None:
    """Insertion sort of the nearest k, by total and then row number, in every lane at once."""
    for lane in range(LANES):  # past the map's edge, a lane repeats the last pixel
        y, x = min(box[0] + lane // SIDE, box[1] - 1), min(box[2] + lane % SIDE, box[3] - 1)
        lanes[0, lane], lanes[1, lane] = painting.pixels[y, x, 0], painting.pixels[y, x, 1]
    us, vs = load(lanes, 0, LANES), load(lanes, LANES, LANES)
    for i in range(len(kept)):
        total = accumulate(repeat(0.0, LANES), us - painting.points[kept[i], 0], painting.code)
        total = accumulate(total, vs - painting.points[kept[i], 1], painting.code)
        row, place = repeat(float(kept[i]), LANES), min(i, painting.last_k) * LANES
        while place:
            other, its_row = load(totals, place - LANES, LANES), load(rows, place - LANES, LANES)
            farther = bits(other > total) | bits(other == total) & bits(its_row > row)
            if not farther:
                break
            store(totals, place, max(other, total))
            store(rows, place, _either(farther, its_row, row))
            total, row = min(other, total), _either(farther, row, its_row)
            place -= LANES
        store(totals, place, total)
        store(rows, place, row)


@intrinsic
def _either(typing: Any, mask: Any, one: Any, other: Any) -> Any:
    """`one` in the lanes whose bits are set in `mask`, and `other` in the rest."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.trunc(args[0], ir.IntType(LANES))
        return builder.select(
            builder.bitcast(chosen, ir.VectorType(ir.IntType(1), LANES)), *args[1:]
        )

    return one(mask, one, other), code


@no_alloc_inline
def _decide(
    painting: Painting,
    power: Any,
    totals: Floats,
    rows: Floats,
    voters: tuple,
    tally: tuple,
    outcomes: tuple,
) -> None:
    """Hold each lane's vote, or take its average, for every k."""
    (distances, classes, values), (winners, results, tied) = voters, outcomes
    for lane in range(LANES):
        for place in range(painting.last_k if power else 0):
            distances[place] = finish(totals[place, lane], painting.code)
        if painting.n_classes:
            for place in range(painting.last_k):
                classes[place] = painting.classes[np.uint64(np.int64(rows[place, lane]))]
            count_votes(
                distances, classes, power, painting.by_nearest,
                tally[0], tally[1], winners[lane], results[lane], tied[lane],
            )  # fmt: skip
        else:
            for place in range(painting.last_k):
                values[place] = painting.values[np.uint64(np.int64(rows[place, lane]))]
            average_values(distances, values, power, results[lane])


@no_alloc_inline
def _write(painting: Painting, box: Box, outcomes: tuple) -> None:
    winners, results, tied = outcomes
    for layer in range(painting.last_k - painting.first_k + 1):
        place = np.uint64(layer + painting.first_k - 1)
        for down in range(box[1] - box[0]):
            for across in range(box[3] - box[2]):
                lane = np.uint64(down * SIDE + across)
                y, x = np.uint64(box[0] + down), np.uint64(box[2] + across)
                if painting.n_classes:
                    painting.winners[layer, y, x] = winners[lane, place]
                    shade = np.int64(np.ceil(results[lane, place] * UNANIMOUS))
                    painting.shades[layer, y, x] = shade * (not tied[lane, place])
                else:
                    painting.averages[layer, y, x] = results[lane, place]
