"""The kernel behind the decision maps: the neighbours of every pixel.

Pixels that lie together have almost the same neighbours. So the map is cut into ever smaller
tiles, and each keeps only those of its parent's points that could vote at one of its pixels. If
they all share a class, the tile is done. Otherwise, at 4 × 4 pixels, `every_k` takes over.
"""

import numpy as np

from knn_core.distance import accumulate
from knn_core.kernels.compiling import kernel, no_alloc_inline, no_alloc_kernel
from knn_core.kernels.vectors import added, append, bits, largest, load, repeat, smallest, store
from knn_core.kernels.vote import new_tally
from knn_core.maps.every_k import new_room, paint_every_k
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
from knn_core.support.checks import Floats

BAND, LEVELS = 32, 4  # the largest tile's side, and how many sizes there are


@kernel
def paint(painting: Painting, top: int, bottom: int) -> None:
    """Fill in rows `top` to `bottom` of every map."""
    rules, length, width = painting.rules, painting.points.shape[1], painting.pixels.shape[1]
    candidates, lanes = np.empty((LEVELS, 4, length)), np.empty((3, LANES))
    nears, fars = np.empty(length), np.empty(length)
    room, tally = new_room(length, rules.last_k), new_tally(rules.n_classes)

    tiles = [(top, left, 0, length - LANES) for left in range(0, width, BAND)]
    while tiles:
        y0, x0, level, size = tiles.pop()
        side = BAND >> level
        box = y0, min(y0 + side, bottom), x0, min(x0 + side, width)
        given, kept = candidates[level - 1] if level else painting.points, candidates[level]
        noise = _bound(painting, box, given, size, nears, fars)
        _, reach = _bracket(fars, given, size, rules.last_k)
        size = _copy(given, size, nears, widen(reach, noise, painting.code, 2.0), kept)

        if rules.n_classes and _share_a_class(kept, size):
            _fill(painting, box, int(kept[TARGET, 0]))
        elif side > SIDE:
            for y in range(y0, box[1], side // 2):
                for x in range(x0, box[3], side // 2):
                    tiles.append((y, x, level + 1, size))
        else:
            fill_lanes(painting, box, lanes)
            paint_every_k(painting, box, lanes, kept, size, room, tally)


@no_alloc_inline
def _bound(
    painting: Painting, box: Box, given: Floats, size: int, nears: Floats, fars: Floats
) -> float:
    """Write the least and greatest total from each point to the box around the tile's pixels.

    Rounding never reverses an order, so the bounds hold for the rounded totals too. Returns the
    most noise at any of the pixels.
    """
    u0 = v0 = np.inf
    u1 = v1 = noise = -np.inf
    for y in range(box[0], box[1]):
        for x in range(box[2], box[3]):
            u, v = painting.pixels[y, x, 0], painting.pixels[y, x, 1]
            u0, u1, v0, v1 = min(u0, u), max(u1, u), min(v0, v), max(v1, v)
            noise = max(noise, max(painting.noise_down[y], painting.noise_across[x]))
    zero, code = repeat(0.0, LANES), painting.code
    for at in range(0, size, LANES):
        us, vs = load(given[U], at, LANES), load(given[V], at, LANES)
        near = accumulate(zero, max(max(zero + u0 - us, us - u1), zero), code)
        store(nears, at, accumulate(near, max(max(zero + v0 - vs, vs - v1), zero), code))
        far = accumulate(zero, max(us - u0, zero + u1 - us), code)
        store(fars, at, accumulate(far, max(vs - v0, zero + v1 - vs), code))
    return noise


@no_alloc_kernel
def _bracket(totals: Floats, given: Floats, size: int, k: float) -> tuple[float, float]:
    """Two totals, with few rows between them, between which the k-th smallest lies."""
    zero, endless = repeat(0.0, LANES), repeat(np.inf, LANES)
    lows, highs, rows = endless, zero, zero
    for at in range(0, size, LANES):
        total, counts = load(totals, at, LANES), load(given[COUNT], at, LANES)
        lows, highs = min(lows, total), max(highs, either(counts > 0.0, total, zero))
        rows = rows + counts
    low, high, below, within = smallest(lows), largest(highs), 0.0, added(rows)
    while low < high and within - below > 1 + size / 32:
        # Guess from the counts, but not so near an end that a bad guess gains nothing.
        guess = low + (high - low) * min(max((k - below) / (within - below), 0.1), 0.9)
        guess = guess if guess < high else low
        lows, highs, rows = endless, zero, zero
        for at in range(0, size, LANES):
            total = load(totals, at, LANES)
            under = total <= guess
            lows, highs = (
                min(lows, either(under, endless, total)),
                max(highs, either(under, total, zero)),
            )
            rows = rows + either(under, load(given[COUNT], at, LANES), zero)
        if added(rows) >= k:
            high, within = largest(highs), added(rows)
        else:
            low, below = smallest(lows), added(rows)
    return low, high


@no_alloc_inline
def _copy(given: Floats, size: int, totals: Floats, reach: float, kept: Floats) -> int:
    """Keep the points whose totals are within reach, and count them."""
    count = 0
    for at in range(0, size, LANES):
        mask = bits(load(totals, at, LANES) <= reach)
        if mask:
            for row in (U, V, COUNT):
                append(kept[row], count, load(given[row], at, LANES), mask)
            count += append(kept[TARGET], count, load(given[TARGET], at, LANES), mask)
    for row in (U, V, COUNT):
        store(kept[row], count, repeat(0.0 if row == COUNT else np.inf, LANES))
    return count


@no_alloc_inline
def _share_a_class(points: Floats, size: int) -> bool:
    same = 1
    while same < size and points[TARGET, same] == points[TARGET, 0]:
        same += 1
    return same == size


@no_alloc_inline
def _fill(painting: Painting, box: Box, winner: int) -> None:
    for layer in range(len(painting.winners)):
        for y in range(box[0], box[1]):
            for x in range(np.uint64(box[2]), np.uint64(box[3])):
                painting.winners[layer, y, x], painting.shades[layer, y, x] = winner, UNANIMOUS
