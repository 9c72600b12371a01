"""The kernel behind the decision maps. It finds the neighbours of every pixel.

Pixels that are close together have almost the same neighbours. So the map is divided like a
quadtree, into smaller and smaller squares (*tiles*). Each tile keeps only those of its parent's
points that could vote at one of its pixels. If they all have one class, the tile is done.
Otherwise, at 4 × 4 pixels, `every_k` sorts them.

For a single k, a tile also sets aside the *sure* points, which vote at all its pixels, and counts
them once. However large k is, only a thin ring of points is left, from which `one_k` selects.
"""

from threading import get_ident
from typing import NamedTuple

import numpy as np

from knn_core.distance import EUCLIDEAN, accumulate
from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.kernels.threads import in_parallel
from knn_core.kernels.vectors import (
    added,
    aligned,
    append,
    bits,
    largest,
    load,
    only_first,
    repeat,
    smallest,
    store,
)
from knn_core.kernels.vote import Tally, new_tally
from knn_core.maps.every_k import SortScratch, new_sort_scratch, paint_every_k
from knn_core.maps.lanes import (
    COUNT,
    LANES,
    SIDE,
    TARGET,
    UNANIMOUS,
    Box,
    Painting,
    U,
    V,
    either,
    fill_lanes,
    widen,
)
from knn_core.maps.one_k import Candidates, Sums, new_sums, paint_one_k, suits_one_k
from knn_core.support.checks import Floats, Ints

BAND, LEVELS = 32, 4  # the largest tile's side, and how many sizes there are

Extent = tuple[float, float, float, float]  # the least and greatest u, then v


class TileScratch(NamedTuple):
    """Scratch arrays for the walk through the tiles."""

    stack: Ints  # a row for each waiting tile: its corner, its level and what it inherits
    kept: Floats  # a table of points for each level
    sure: Floats
    counted: Floats  # for each level, the totals of the sure points
    nears: Floats  # each point's least total to the tile
    fars: Floats  # and its greatest
    lanes: Floats


def paint(painting: Painting) -> None:
    """Fill in every map, a band of rows at a time."""
    scratch = {}

    def paint_band(top: int, bottom: int) -> None:
        if (thread := get_ident()) not in scratch:
            scratch[thread] = _new_scratch(painting)
        paint_tiles(painting, top, bottom, *scratch[thread])

    in_parallel(paint_band, len(painting.pixels), BAND)


def _new_scratch(painting: Painting) -> tuple[TileScratch, Tally, Sums | None, SortScratch | None]:
    rules, length = painting.rules, painting.points.shape[1]
    bounds = aligned(2, length + -length % LANES, np.float64)
    space = TileScratch(
        np.empty((3 * LEVELS, 6), np.int64), np.empty((LEVELS, 4, length)), np.empty((4, length)),
        np.zeros((LEVELS + 1, max(rules.n_classes, 1))), bounds[0], bounds[1], np.empty((3, LANES)),
    )  # fmt: skip
    tally = new_tally(rules.n_classes)
    if suits_one_k(painting):
        return space, tally, new_sums(length, rules.n_classes), None
    return space, tally, None, new_sort_scratch(length, rules.last_k)


@no_alloc_kernel
def paint_tiles(
    painting: Painting, top: int, bottom: int,
    space: TileScratch, tally: Tally, sums: Sums | None, sorting: SortScratch | None,
) -> None:  # fmt: skip
    """Paint one k if given `sums`, or a range of k if given `sorting`.

    Numba compiles each case apart, and leaves out the branches for whichever is `None`.
    """
    rules, code = painting.rules, painting.code
    k, length, width = rules.last_k, painting.points.shape[1], painting.pixels.shape[1]
    stack, kept_at, sure, counted, nears, fars, lanes = space
    # Depth first, so a tile's sure points can be added after those of its parent.
    waiting = left = 0
    while waiting or left < width:
        if waiting:
            waiting -= 1
            y0, x0, level, size, n_sure, rows = stack[waiting]
        else:
            y0, x0, level, size, n_sure, rows = top, left, 0, length - LANES, 0, 0
            left += BAND
        sure_rows = float(rows)
        side, totals = BAND >> level, counted[level + 1]
        box = y0, min(y0 + side, bottom), x0, min(x0 + side, width)
        given, kept = kept_at[level - 1] if level else painting.points, kept_at[level]
        extent, noise = _extent(painting, box)
        if sums is not None and level and code == EUCLIDEAN:
            most = _bound_by_anchor(extent, given, size, nears, fars)
            outer = _bracket(fars, given, size, k - sure_rows)[1]
        else:
            _bound(extent, code, given, size, nears, fars)
            most = outer = _bracket(fars, given, size, k - sure_rows)[1]
        inner = _bracket(nears, given, size, k - sure_rows)[0] if sums is not None else -np.inf
        margin = widen(most, noise, code, 2.0) - most
        inner, outer = inner - margin, outer + margin
        size, now_sure = _narrow(given, size, nears, fars, inner, outer, kept, sure, n_sure)
        if sums is not None:
            sure_rows += _count(sure, n_sure, now_sure, rules.n_classes, counted[level], totals)

        first = int(kept[TARGET, 0]) if rules.n_classes else 0
        if rules.n_classes and totals[first] == sure_rows and kept[TARGET, size - 1] == first:
            _fill(painting, box, first)
        elif side > SIDE:
            for y in range(y0, box[1], side // 2):
                for x in range(x0, box[3], side // 2):
                    tile = stack[waiting]
                    tile[0], tile[1], tile[2] = y, x, level + 1
                    tile[3], tile[4], tile[5] = size, now_sure, sure_rows
                    waiting += 1
        else:
            fill_lanes(painting, box, lanes)
            if sums is not None:
                found = Candidates(sure, now_sure, sure_rows, totals, kept, size)
                paint_one_k(painting, box, lanes, found, sums, tally)
            if sorting is not None:
                paint_every_k(painting, box, lanes, kept, size, sorting, tally)


@inline
def _extent(painting: Painting, box: Box) -> tuple[Extent, float]:
    """Where a tile's pixels lie, and the most noise at any of them."""
    u0 = v0 = np.inf
    u1 = v1 = noise = -np.inf
    for y in range(box[0], box[1]):
        for x in range(box[2], box[3]):
            u, v = painting.pixels[y, x, 0], painting.pixels[y, x, 1]
            u0, u1, v0, v1 = min(u0, u), max(u1, u), min(v0, v), max(v1, v)
            noise = max(noise, max(painting.noise_down[y], painting.noise_across[x]))
    return (u0, u1, v0, v1), noise


@inline
def _bound(
    extent: Extent, code: int, given: Floats, size: int, nears: Floats, fars: Floats
) -> None:
    """Write the least and greatest total from each point to the tile."""
    (u0, u1, v0, v1), zero = extent, repeat(0.0, LANES)
    for at in range(0, size, LANES):
        us, vs = load(given[U], at, LANES), load(given[V], at, LANES)
        near = accumulate(zero, max(max(zero + u0 - us, us - u1), zero), code)
        store(nears, at, accumulate(near, max(max(zero + v0 - vs, vs - v1), zero), code))
        far = accumulate(zero, max(us - u0, zero + u1 - us), code)
        store(fars, at, accumulate(far, max(vs - v0, zero + v1 - vs), code))


@inline
def _bound_by_anchor(
    extent: Extent, given: Floats, size: int, nears: Floats, fars: Floats
) -> float:
    """Tighter bounds for Euclidean totals. Returns an upper bound on all the true totals.

    When a pixel moves outside the data, its totals to all the points change by almost the same
    amount. So the bounds leave out the change in the total to the points' mean (the *anchor*).
    What remains is only the part that can change the order of the points.
    """
    (u0, u1, v0, v1), zero, infinite = extent, repeat(0.0, LANES), repeat(np.inf, LANES)
    u, v = (u0 + u1) / 2, (v0 + v1) / 2
    width, height = 2 * max(u - u0, u1 - u), 2 * max(v - v0, v1 - v)
    sum_u = sum_v = most = zero
    for at in range(0, size, LANES):
        sum_u = sum_u + only_first(size - at, load(given[U], at, LANES), 0.0)
        sum_v = sum_v + only_first(size - at, load(given[V], at, LANES), 0.0)
    anchor_u, anchor_v = added(sum_u) / size, added(sum_v) / size
    for at in range(0, size, LANES):
        us, vs = load(given[U], at, LANES), load(given[V], at, LANES)
        total = (us - u) * (us - u) + (vs - v) * (vs - v)
        variation, real = abs(us - anchor_u) * width + abs(vs - anchor_v) * height, us < np.inf
        store(nears, at, either(real, total - variation, infinite))
        store(fars, at, either(real, total + variation, infinite))
        most = max(most, either(real, total, zero))
    return 2 * largest(most) + width * width + height * height


@subroutine
def _bracket(totals: Floats, given: Floats, size: int, k: float) -> tuple[float, float]:
    """Two totals, with few rows between them, between which the k-th smallest lies."""
    zero, infinite = repeat(0.0, LANES), repeat(np.inf, LANES)
    lowest = repeat(-np.inf, LANES)
    lows, highs, rows = infinite, lowest, zero
    for at in range(0, size, LANES):
        total, counts = load(totals, at, LANES), load(given[COUNT], at, LANES)
        lows, highs = min(lows, total), max(highs, either(counts > 0.0, total, lowest))
        rows = rows + counts
    low, high, below, within = smallest(lows), largest(highs), 0.0, added(rows)
    while low < high and within - below > 1 + size / 32:
        # Guess from the counts, but not so near an end that a bad guess gains nothing.
        guess = low + (high - low) * min(max((k - below) / (within - below), 0.1), 0.9)
        guess = guess if guess < high else low
        lows, highs, rows = infinite, lowest, zero
        for at in range(0, size, LANES):
            total = load(totals, at, LANES)
            under = total <= guess
            lows, highs = (
                min(lows, either(under, infinite, total)),
                max(highs, either(under, total, lowest)),
            )
            rows = rows + either(under, load(given[COUNT], at, LANES), zero)
        if added(rows) >= k:
            high, within = largest(highs), added(rows)
        else:
            low, below = smallest(lows), added(rows)
    return low, high


@inline
def _narrow(
    given: Floats, size: int, nears: Floats, fars: Floats, inner: float, outer: float,
    kept: Floats, sure: Floats, n_sure: int,
) -> tuple[int, int]:  # fmt: skip
    """Add the points that are always within `inner` to `sure`. Keep the rest up to `outer`."""
    n_kept = 0
    for at in range(0, size, LANES):
        inside = bits(load(fars, at, LANES) < inner)
        n_sure += _copy(given, at, inside, sure, n_sure)
        n_kept += _copy(given, at, bits(load(nears, at, LANES) <= outer) & ~inside, kept, n_kept)
    for row in (U, V, COUNT):
        store(kept[row], n_kept, repeat(0.0 if row == COUNT else np.inf, LANES))
    return n_kept, n_sure


@inline
def _copy(given: Floats, at: int, mask: int, points: Floats, size: int) -> int:
    count = 0
    if mask:
        for row in range(4):
            count = append(points[row], size, load(given[row], at, LANES), mask)
    return count


@inline
def _count(
    points: Floats, start: int, stop: int, n_classes: int, before: Floats, totals: Floats
) -> float:
    """Add some points to the totals so far, with equal weights, and return their number of rows."""
    for label in range(len(totals)):
        totals[label] = before[label]
    rows = repeat(0.0, LANES)
    for at in range(start, stop, LANES):
        size = min(stop - at, LANES)
        counts = only_first(size, load(points[COUNT], at, LANES), 0.0)
        rows = rows + counts
        if not n_classes:
            totals[0] += added(counts * only_first(size, load(points[TARGET], at, LANES), 0.0))
        elif points[TARGET, at] == points[TARGET, at + size - 1]:  # they are in order of class
            totals[int(points[TARGET, at])] += added(counts)
        else:
            for i in range(at, at + size):
                totals[int(points[TARGET, i])] += points[COUNT, i]
    return added(rows)


@inline
def _fill(painting: Painting, box: Box, winner: int) -> None:
    for layer in range(len(painting.winners)):
        for y in range(box[0], box[1]):
            for x in range(np.uint64(box[2]), np.uint64(box[3])):
                painting.winners[layer, y, x], painting.shades[layer, y, x] = winner, UNANIMOUS
