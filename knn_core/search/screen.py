"""The *screen*: an 8-bit filter before the sift, for rows with many features.

A block of queries is compared with all the points in bytes (`coarse.py`). The few points that look
nearest to each query are scored in 16 bits, which gives that query a limit. Bytes are imprecise,
but each row moved by a known amount when it was rounded. So only the points that might be within
the limit need a 16-bit score: about one in a hundred.

A query with too many such points is left for the 16-bit pass. So are all later queries, once the
screen has let through too many points to save time. That happens when many points are nearly equal.
"""

from collections.abc import Callable

import numpy as np

from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.products import HAS_BYTE_PRODUCTS, pair_products
from knn_core.kernels.subroutines import inline
from knn_core.kernels.vectors import (
    HAS_WIDE_REGISTERS,
    added,
    aligned,
    bits,
    load,
    lowest_bit,
    prefetch,
    repeat,
    store,
)
from knn_core.search.coarse import (
    MOST_FEATURES,
    Coarse,
    Float32s,
    choose_unit,
    coarsen,
    compare_four,
    lay_out,
)
from knn_core.search.partition import spatial_order
from knn_core.search.quantised import BLOCK, OUT_OF_RANGE, WIDE, Int32s, Quantised
from knn_core.search.refine import Sifting, distance_of, prune, refine
from knn_core.search.scan import scattered_sample
from knn_core.support.checks import Floats, Ints

SPAN = 16384  # points whose distances from a block of queries are held at once
_BREAK_EVEN = 18 if HAS_WIDE_REGISTERS else 12  # it saves time if at most 1 in this many pass


def screen_suits(count: int, features: int, queries: int, k: int) -> bool:
    """Whether a search of this shape is large enough for the screen to save time."""
    wide = HAS_BYTE_PRODUCTS and WIDE <= features <= MOST_FEATURES
    return wide and queries >= 256 and min(count, SPAN) >= 200 * (k + 4)


class Screen:
    """Wide quantised points as bytes, and whether they have saved time so far."""

    def __init__(self, points: Quantised) -> None:
        self.points = coarsen(points, choose_unit(points), are_queries=False)
        # By k, how many more points were let through than would break even. Threads may race to
        # add to it, which costs time, never an answer.
        self._excess: dict[int, Ints] = {}

    def has_saved_time(self, k: int) -> bool:
        return k not in self._excess or self._excess[k][0] <= 0

    def kernel_for(self, sifting: Sifting) -> Callable[[tuple, int, int], None]:
        """A function that answers what it can of a range of the queries, given working space."""
        queries = coarsen(sifting.queries, self.points.unit, are_queries=True)
        excess = self._excess.setdefault(sifting.rows.shape[1], np.zeros(1, np.int64))
        order = _similar_together(sifting.queries.rows)

        def answer(space: tuple, start: int, stop: int) -> None:
            squares = aligned(min(len(self.points.quads), SPAN) + 1, BLOCK, np.float32)
            _screen(sifting, self.points, queries, order[start:stop], excess, squares, space)

        return answer


def _similar_together(queries: Floats) -> Ints:
    """An order in which runs of queries need the same points, and so find them in the cache.

    The runs are scattered, so that the first block or two are a fair trial of the screen.
    """
    some_features = np.ascontiguousarray(queries[:, :: queries.shape[1] // 16])
    order, whole = spatial_order(some_features, 8), len(queries) // 32 * 32
    if runs := whole // 32:
        order[:whole] = scattered_sample(order[:whole].reshape(runs, 32), runs).ravel()
    return order


@no_alloc_kernel
def _screen(
    sifting: Sifting,
    points: Coarse,
    queries: Coarse,
    order: Ints,
    excess: Ints,
    squares: Float32s,
    space: tuple,
) -> None:
    lanes, shortlists, scratch = space
    (count, features), halves = sifting.points.rows.shape, sifting.points.halves
    counts, scored, reaches = lanes[0], lanes[1], squares[-1]
    block = lanes[2 : 2 + points.starts.shape[1] + (features + 3) // 4]
    for first in range(0, len(order), BLOCK):
        if excess[0] > 0:
            return
        asked, passed = order[first : first + BLOCK], 0
        lay_out(queries, asked, block)
        active = 0  # a bit for each query that has not been given up
        for q, query in enumerate(asked):
            counts[q] = scored[q] = 0
            active |= (sifting.queries.halves[query] != OUT_OF_RANGE) << q

        for base in range(0, count, SPAN):
            span = squares[: min(SPAN, len(halves) - base)]
            _compare(points, halves, base, block, span)
            if not base:
                _guess_reaches(span, sifting.rows.shape[1], reaches)
            # The first span is gathered twice: within the guess, and then within the proven reach.
            for proven in range(base > 0, 2):
                lists = counts, shortlists, sifting.most
                active, found = _gather(span, base, reaches, points.errors, proven, active, lists)
                passed += found
                for q, query in enumerate(asked):
                    if active >> q & 1:
                        shortlist = shortlists[q]
                        _score(sifting, query, shortlist, scored[q], counts[q])
                        counts[q], limit = prune(sifting, query, shortlist, counts[q] + 0, scratch)
                        # The spare step covers float32's errors.
                        steps = distance_of(limit, sifting.queries.halves[query]) + 1
                        reaches[q] = steps / points.unit + queries.errors[query]
                        scored[q] = counts[q]
            if not active:
                break

        excess[0] += passed - len(asked) * count // _BREAK_EVEN
        for q, query in enumerate(asked):
            if active >> q & 1:
                refine(sifting, query, shortlists[q], counts[q] + 0, scratch)


@inline
def _compare(points: Coarse, halves: Int32s, base: int, block: Int32s, squares: Float32s) -> None:
    """Fill in a span's squared distances. Points out of range are put infinitely far off."""
    for place in range(0, len(squares), 4):
        compare_four(points, base + place, block, squares[place:])
    for place in range(len(squares)):
        if halves[base + place] == OUT_OF_RANGE:
            store(squares, place * BLOCK, repeat(np.float32(np.inf), BLOCK))


@inline
def _guess_reaches(squares: Float32s, k: int, reaches: Float32s) -> None:
    """A distance that holds a point from each of k parts of the span: about k ln k in all."""
    farthest, size = repeat(np.float32(0), BLOCK), len(squares) // k
    for part in range(k):
        nearest = repeat(np.float32(np.inf), BLOCK)
        for place in range(part * size, (part + 1) * size):
            nearest = min(nearest, load(squares, place * BLOCK, BLOCK))
        farthest = max(farthest, nearest)
    store(reaches, 0, farthest)
    for q in range(BLOCK):
        reaches[q] = np.sqrt(reaches[q]) + 0.01


@inline
def _gather(
    squares: Float32s,
    base: int,
    reaches: Float32s,
    errors: Float32s,
    proven: int,
    active: int,
    lists: tuple,
) -> tuple[int, int]:
    """Shortlist each point within reach once. Returns the queries left, and the points added."""
    (counts, shortlists, most), reach, found = lists, load(reaches, 0, BLOCK), 0
    for place in range(len(squares)):
        allowed = reach + errors[base + place] * proven
        hits = bits(load(squares, place * BLOCK, BLOCK) < allowed * allowed) & active
        while hits:
            q = lowest_bit(hits)
            hits &= hits - 1
            shortlists[q, 1, counts[q]], squares[place, q] = base + place, np.inf
            counts[q] += 1
            found += 1
            active ^= (counts[q] > most) << q
    return active, found


@inline
def _score(sifting: Sifting, query: int, shortlist: Floats, start: int, stop: int) -> None:
    """Give those items of the shortlist their 16-bit scores."""
    points, asked = sifting.points, sifting.queries.pairs[query]
    for item in range(start, stop):
        place, soon = int(shortlist[1, item]), int(shortlist[1, min(item + 3, stop - 1)])
        sums = repeat(np.int32(0), 16)
        for pair in range(0, len(asked), 16):
            prefetch(points.pairs, soon * len(asked) + pair)
            point = load(points.pairs, place * len(asked) + pair, 16)
            sums = sums + pair_products(load(asked, pair, 16), point)
        shortlist[0, item] = points.halves[place] + added(sums)
