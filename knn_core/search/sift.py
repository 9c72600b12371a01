"""The *sift*: quantised brute force, for Euclidean and cosine distance (filter and refine).

A processor multiplies 16-bit integers twice as fast as float32 numbers. So the rows are rounded to
integers (`quantised.py`), and every point is scored for a whole block of queries at once. Only the
few points that could be neighbours are then measured in float64 (`refine.py`). Rows with many
features first go through an 8-bit filter (`screen.py`).

The result is exact. A point outside the integers' range is always measured. A query outside the
range, or with more near ties than the integers can separate, is returned unanswered.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from knn_core.distance import COSINE, EUCLIDEAN
from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.products import pair_products
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import aligned, bits, load, lowest_bit, repeat, store
from knn_core.search.quantised import (
    BLOCK,
    OUT_OF_RANGE,
    QUERY_RADIUS,
    RADIUS,
    Int32s,
    quantise,
)
from knn_core.search.refine import Sifting, prune, refine
from knn_core.search.scan import scattered_sample, scattering_step
from knn_core.search.screen import Screen, screen_suits
from knn_core.search.shortlist import LANES, new_scratch, new_shortlists
from knn_core.support.checks import Bools, Floats, Ints

SIFT_METRICS = EUCLIDEAN, COSINE  # its error bound holds only for sums of squares
_SMALLEST_SPREAD = 1e-100  # below this, float64 totals may underflow and tie where integers do not


class Sift:
    """Rows that are already checked and prepared, rounded to integers for sifting."""

    def __init__(self, points: Floats, code: int) -> None:
        if code not in SIFT_METRICS:
            raise ValueError("The sift can search only by Euclidean or cosine distance.")
        count, stride = len(points), scattering_step(len(points))
        # The range is fitted to the bulk of the points, so that a few outliers cannot coarsen it.
        sample = scattered_sample(points, 256)
        self.centre = np.sort(sample[:31], axis=0)[len(sample[:31]) // 2]
        sample -= self.centre
        lengths = np.sqrt(np.sort(np.einsum("ij,ij->i", sample, sample)))
        median, long = lengths[len(lengths) // 2], lengths[len(lengths) * 99 // 100]
        scale = RADIUS / max(1.1 * long + 2.5 * (long - median), _SMALLEST_SPREAD)
        self.points, self.code = quantise(points, self.centre, scale, stride, RADIUS), code
        self.error = self.points.errors.max()
        self.outliers = np.flatnonzero(self.points.halves[:count] == OUT_OF_RANGE) * stride % count
        self._screen: Screen | None = None

    def search(self, queries: Floats, k: int) -> tuple[Floats, Ints, Bools]:
        """Each query's k nearest points, and whether it was answered at all."""
        count, features = self.points.rows.shape
        screened = screen_suits(count, features, len(queries), k)
        screened = screened and (not self._screen or self._screen.has_saved_time(k))
        distances, rows, answered = self.one_pass(queries, k, screened)
        if screened and len(left := np.flatnonzero(~answered)):
            distances[left], rows[left], answered[left] = self.one_pass(queries[left], k, False)
        return distances, rows, answered

    def one_pass(self, queries: Floats, k: int, screened: bool) -> tuple[Floats, Ints, Bools]:
        """The same as `search`, but wholly through the screen or wholly without it."""
        points, (count, features) = self.points, self.points.rows.shape
        shape = len(queries), k
        answers = np.empty(shape), np.empty(shape, np.int64), np.zeros(len(queries), np.bool_)
        if len(self.outliers) > count // 16:
            return answers
        asked = quantise(queries, self.centre, -points.scale, 1, QUERY_RADIUS)
        # One step more than the rounding itself covers every float64 error.
        margins = asked.errors + (self.error + 1)
        most = 2 * k + LANES + min(count // (10 if screened else 32), 2048)
        sifting = Sifting(points, asked, self.outliers, margins, self.code, most, *answers)
        kernel: Callable[[tuple, int, int], None] = partial(_sift, sifting)
        if screened:
            self._screen = self._screen or Screen(points)
            kernel = self._screen.kernel_for(sifting)
        room = (2 * most + len(self.outliers)) | 8

        def answer(start: int, stop: int) -> None:
            lanes = aligned(7 + points.pairs.shape[1], BLOCK, np.int32)
            shortlists = new_shortlists(min(BLOCK, stop - start), room)
            kernel((lanes, shortlists, new_scratch(room)), start, stop)

        least = max(50_000 // (count * features + 2000 * k), 1)
        blocks = max(len(asked.halves) // BLOCK // (8 * THREADS), least)
        in_parallel(answer, len(queries), blocks * BLOCK)
        return answers


@no_alloc_kernel
def _sift(sifting: Sifting, space: tuple, start: int, stop: int) -> None:
    """Answer the queries from `start` to `stop`, a block at a time. Each query has a lane."""
    points, queries, k = sifting.points, sifting.queries, sifting.rows.shape[1]
    lanes, shortlists, scratch = space
    scores, limits, counts, fulls = lanes[:4], lanes[4], lanes[5], lanes[6]
    block = lanes[7 : 7 + (points.rows.shape[1] + 1) // 2]
    for first in range(start, stop, BLOCK):
        size = min(BLOCK, stop - first)
        active = 0  # a bit for each query that has not been given up
        for q in range(size):
            limits[q], counts[q], fulls[q] = OUT_OF_RANGE - 1, 0, max(2 * k, LANES)
            active |= (queries.halves[first + q] != OUT_OF_RANGE) << q
            for pair in range(len(block)):
                block[pair, q] = queries.pairs[first + q, pair]

        for place in range(0, len(points.rows), 4):
            if not active:
                break
            a, b, c, d = _score_four(points.pairs[place:], points.halves[place:], block)
            limit = load(limits, 0, BLOCK)
            hits = bits(min(min(a, b), min(c, d)) <= limit) & active
            if not hits:
                continue
            store(scores, 0, a)
            store(scores, BLOCK, b)
            store(scores, 2 * BLOCK, c)
            store(scores, 3 * BLOCK, d)
            while hits:
                q = lowest_bit(hits)
                hits &= hits - 1
                shortlist, count = shortlists[q], counts[q] + 0
                for point in range(4):
                    at = np.uint64(count)
                    shortlist[0, at], shortlist[1, at] = scores[point, q], place + point
                    count += scores[point, q] <= limits[q]
                if count >= fulls[q]:
                    count, limits[q] = prune(sifting, first + q, shortlist, count, scratch)
                    fulls[q] = max(2 * count, LANES)
                    active ^= (count > sifting.most) << q
                counts[q] = count

        for q in range(size):
            if active >> q & 1:
                count, _ = prune(sifting, first + q, shortlists[q], counts[q] + 0, scratch)
                refine(sifting, first + q, shortlists[q], count, scratch)


@inline
def _score_four(pairs: Int32s, halves: Int32s, block: Int32s) -> tuple:
    """The scores of the first four points, for every query of the block."""
    a, b = repeat(halves[0], BLOCK), repeat(halves[1], BLOCK)
    c, d = repeat(halves[2], BLOCK), repeat(halves[3], BLOCK)
    for pair in range(len(block)):
        queries = load(block, pair * BLOCK, BLOCK)
        a = a + pair_products(queries, pairs[0, pair])
        b = b + pair_products(queries, pairs[1, pair])
        c = c + pair_products(queries, pairs[2, pair])
        d = d + pair_products(queries, pairs[3, pair])
    return a, b, c, d
