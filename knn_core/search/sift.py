"""Brute force for Euclidean and cosine distance, sifted first in 16-bit integers.

Points and queries are rounded to a grid. There |q − p|² = |q|² − 2 q·p + |p|² holds exactly, and
the products cost a processor half of what they would in float32. Rounding moved each point by a
known amount, so by the triangle inequality only points whose grid distance is nearly among the k
smallest can be true neighbours. Those few are measured in float64. docs/search.md has the proof.

The sift never guesses. A point too far out for the grid is always measured; a query too far out,
or with more near ties than the grid can part, is handed back unanswered.
"""

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import EUCLIDEAN, accumulate
from knn_core.kernels.compiling import no_alloc_inline, no_alloc_kernel, read_only
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import (
    HAS_WIDE_REGISTERS,
    aligned,
    append,
    bits,
    load,
    lowest_bit,
    pair_products,
    prefetch,
    repeat,
    store,
)
from knn_core.search.scan import scattered_sample, scattering_step
from knn_core.search.shortlist import LANES, new_scratch, new_shortlists, partial_sort, write_answer
from knn_core.support.checks import Bools, Floats, Ints

Int32s = NDArray[np.int32]

BLOCK = 64 if HAS_WIDE_REGISTERS else 16  # queries at once; four such vectors fit the registers
# How far from the centre, in steps, points and queries may lie: no score then overflows an int32.
_RADIUS, _QUERY_RADIUS = 32767, 49000
_NEVER = 2**31 - 1  # the score of a point that is off the grid
_OUT_OF_RANGE = 2**40  # the squared length given to a row that does not fit
_SMALLEST_SPREAD = 1e-100  # below this, float64 totals may underflow and tie where integers do not


class Sift:
    """Rows that are already checked and prepared, rounded to a grid for sifting."""

    def __init__(self, points: Floats, code: int) -> None:
        self.points, self.code = points, code
        count = len(points)
        self.step = scattering_step(count)
        # The grid is fitted to the bulk of the points, so that a few outliers cannot coarsen it.
        sample = scattered_sample(points, 256)
        self.centre = np.sort(sample[:31], axis=0)[len(sample[:31]) // 2]
        sample -= self.centre
        lengths = np.sqrt(np.sort(np.einsum("ij,ij->i", sample, sample)))
        middling, long = lengths[len(lengths) // 2], lengths[len(lengths) * 99 // 100]
        self.scale = _RADIUS / max(1.1 * long + 2.5 * (long - middling), _SMALLEST_SPREAD)
        self.pairs, squares, errors = self._quantise(points, self.scale, self.step, _RADIUS)
        inside = squares < _OUT_OF_RANGE
        self.halves = np.where(inside, squares >> 1, _NEVER).astype(np.int32)
        self.error = errors.max()
        self.outliers = np.flatnonzero(~inside[:count]) * self.step % count

    def _quantise(
        self, rows: Floats, scale: float, step: int, radius: int
    ) -> tuple[Int32s, Ints, Floats]:
        """Grid coordinates, two to an int32; their squared lengths; and how far each row moved."""
        count, features = rows.shape
        padded = -(-count // BLOCK) * BLOCK
        grid = np.empty((padded, features + features % 2), np.int16)
        squares, errors = np.empty(padded, np.int64), np.empty(padded)
        grid[count:], squares[count:], errors[count:] = 0, _OUT_OF_RANGE, 0
        given = read_only(rows), read_only(self.centre), scale, step, radius
        share = max(-(-count // (2 * THREADS)), 50_000 // features + 1)
        in_parallel(
            lambda start, stop: _quantise(*given, start, stop, grid, squares, errors), count, share
        )
        return grid.view(np.int32), squares, errors

    def search(self, queries: Floats, k: int) -> tuple[Floats, Ints, Bools]:
        """Each query's k nearest points, and whether it was answered at all."""
        count, features = self.points.shape
        distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
        answered = np.zeros(len(queries), np.bool_)
        if len(self.outliers) > count // 16:
            return distances, rows, answered
        # The queries are negated, so that the products come out as −q·p.
        pairs, squares, errors = self._quantise(queries, -self.scale, 1, _QUERY_RADIUS)
        # One step more than the rounding itself covers every float64 error.
        margins = 2 * (errors + self.error + 1)
        most = 2 * k + LANES + min(count // 32, 2048)  # past this many near ties, give a query up
        room = (2 * most + len(self.outliers)) | 8
        grid = read_only(self.points), self.pairs, self.halves, self.outliers

        def answer(start: int, stop: int) -> None:
            lanes = aligned(pairs.shape[1] + 7, BLOCK, np.int32)
            space = lanes, new_shortlists(min(BLOCK, stop - start), room), new_scratch(room)
            span = slice(start, stop)
            asked = read_only(queries[span]), pairs[span], squares[span], margins[span]
            answers = distances[span], rows[span], answered[span]
            _sift(*grid, self.step, self.code, most, *asked, *space, *answers)

        blocks = max(
            len(pairs) // BLOCK // (8 * THREADS), 50_000 // (count * features + 2000 * k), 1
        )
        in_parallel(answer, len(queries), blocks * BLOCK)
        return distances, rows, answered


@no_alloc_kernel
def _quantise(
    rows: Floats,
    centre: Floats,
    scale: float,
    step: int,
    radius: int,
    start: int,
    stop: int,
    grid: NDArray[np.int16],
    squares: Ints,
    errors: Floats,
) -> None:
    source, soon = start * step % len(rows), (start + 12) * step % len(rows)
    for place in range(start, stop):
        row, rounded = rows[source], grid[place]
        prefetch(rows, soon * len(row))
        prefetch(rows, soon * len(row) + len(row) - 1)
        rounded[-1] = 0
        # Both sums are of integers, which the compiler may add in any order, and so in vectors.
        square, error, widest = np.int64(0), np.int64(0), np.int32(0)
        for feature in range(len(row)):
            exact = min(max((row[feature] - centre[feature]) * scale, -32768.0), 32768.0)
            whole = np.rint(exact)
            rounded[feature] = np.int32(whole)
            square += np.int32(whole * whole)
            widest = np.maximum(widest, np.int32(whole * whole))
            error += np.int32((exact - whole) ** 2 * 2**20)
        squares[place], errors[place] = square, np.sqrt((error + len(row)) / 2**20)
        if square > radius**2 or widest > _RADIUS**2:
            squares[place] = _OUT_OF_RANGE
            for feature in range(len(row)):
                rounded[feature] = 0
        source, soon = _advance(source, step, len(rows)), _advance(soon, step, len(rows))


@no_alloc_inline
def _advance(row: int, step: int, count: int) -> int:
    return row + step - count if row + step >= count else row + step


@no_alloc_kernel
def _sift(
    points: Floats,
    pairs: Int32s,
    halves: Int32s,
    outliers: Ints,
    step: int,
    code: int,
    most: int,
    queries: Floats,
    query_pairs: Int32s,
    squares: Ints,
    margins: Floats,
    lanes: Int32s,
    shortlists: Floats,
    scratch: Floats,
    distances: Floats,
    rows: Ints,
    answered: Bools,
) -> None:
    """Each query has a lane. A point's score, |p|²/2 − q·p, orders it as its distance does."""
    k, width = rows.shape[1], pairs.shape[1]
    scores, limits, counts, fulls, block = lanes[:4], lanes[4], lanes[5], lanes[6], lanes[7:]
    for first in range(0, len(queries), BLOCK):
        size = min(BLOCK, len(queries) - first)
        active = 0  # a bit for each query that has not been given up
        for q in range(size):
            limits[q], counts[q], fulls[q] = _NEVER - 1, 0, max(2 * k, LANES)
            active |= (squares[first + q] < _OUT_OF_RANGE) << q
            for pair in range(width):
                block[pair, q] = query_pairs[first + q, pair]

        for place in range(0, len(points), 4):
            if not active:
                break
            a, b, c, d = _score_four(pairs[place:], halves[place:], block)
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
                    square, margin = squares[first + q], margins[first + q]
                    count, limits[q] = _prune(shortlist, count, k, square, margin, scratch)
                    fulls[q] = max(2 * count, LANES)
                    active ^= (count > most) << q
                counts[q] = count

        for q in range(size):
            if active >> q & 1:
                shortlist, count, square = shortlists[q], counts[q] + 0, squares[first + q]
                if count > k:
                    count, _ = _prune(shortlist, count, k, square, margins[first + q], scratch)
                for item in range(count):
                    shortlist[1, item] = int(shortlist[1, item]) * step % len(points)
                for row in outliers:
                    shortlist[1, count] = row
                    count += 1
                _measure_rows(points, queries[first + q], shortlist, count)
                partial_sort(shortlist, count, 0, k, scratch)
                write_answer(shortlist, code, distances[first + q], rows[first + q])
                answered[first + q] = True


@no_alloc_inline
def _score_four(pairs: Int32s, halves: Int32s, block: Int32s) -> tuple:
    """The scores of the first four points, for every query of the block."""
    a, b = repeat(halves[0], BLOCK), repeat(halves[1], BLOCK)
    c, d = repeat(halves[2], BLOCK), repeat(halves[3], BLOCK)
    for pair in range(pairs.shape[1]):
        queries = load(block, pair * BLOCK, BLOCK)
        a = a + pair_products(queries, pairs[0, pair])
        b = b + pair_products(queries, pairs[1, pair])
        c = c + pair_products(queries, pairs[2, pair])
        d = d + pair_products(queries, pairs[3, pair])
    return a, b, c, d


@no_alloc_kernel
def _prune(
    shortlist: Floats, count: int, k: int, square: int, margin: float, scratch: Floats
) -> tuple[int, int]:
    """Drop the points that k others surely beat. Returns how many stay, and the score to beat."""
    partial_sort(shortlist, count, k - 1, k, scratch)
    reach = np.sqrt(2 * shortlist[0, k - 1] + square + 1) + margin
    limit = min(np.ceil((reach * reach - square) / 2), _NEVER - 1)
    kept = k
    for first in range(k, count, LANES):
        scores, places = load(shortlist[0], first, LANES), load(shortlist[1], first, LANES)
        near = bits(scores <= limit) & ((1 << min(count - first, LANES)) - 1)
        if near:
            append(shortlist[0], kept, scores, near)
            kept += append(shortlist[1], kept, places, near)
    return kept, int(limit)


@no_alloc_inline
def _measure_rows(points: Floats, query: Floats, shortlist: Floats, count: int) -> None:
    """Replace the scores by exact totals: four at a time, since each sum waits on itself."""
    totals, rows, last = shortlist[0], shortlist[1], count - 1
    for item in range(0, count, 4):
        a, b = points[int(rows[item])], points[int(rows[min(item + 1, last)])]
        c, d = points[int(rows[min(item + 2, last)])], points[int(rows[min(item + 3, last)])]
        to_a = to_b = to_c = to_d = 0.0
        for feature in range(len(query)):
            to_a = accumulate(to_a, a[feature] - query[feature], EUCLIDEAN)
            to_b = accumulate(to_b, b[feature] - query[feature], EUCLIDEAN)
            to_c = accumulate(to_c, c[feature] - query[feature], EUCLIDEAN)
            to_d = accumulate(to_d, d[feature] - query[feature], EUCLIDEAN)
        totals[item], totals[item + 1], totals[item + 2], totals[item + 3] = to_a, to_b, to_c, to_d
