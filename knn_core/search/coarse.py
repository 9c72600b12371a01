"""Quantised rows rounded again, to bytes, whose products cost half as much as those of 16 bits.

A processor with VNNI adds byte products into 32 bits. On others they are fast only if added up in
16 bits, which overflow. So each such sum is started at a value that makes it come out as half the
squared distance along 64 features, and that is never negative. If it wraps around, it can only
come out too small. That may keep an extra candidate, but it never loses a neighbour.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.products import HAS_VNNI, add_byte_products, pair_products
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import added, aligned, convert, load, prefetch, repeat, store
from knn_core.search.quantised import BLOCK, Int32s, Quantised
from knn_core.search.shortlist import LANES
from knn_core.support.checks import Ints

Float32s = NDArray[np.float32]

MOST_FEATURES = 2**16  # up to which no int32 overflows, and float32's errors are covered
_LARGEST = 127 if HAS_VNNI else 90  # two products, each of 2 × 90 and 90, fit an int16
_CHUNK = 128  # features that share a pair of 16-bit sums
_IN_LOW_SUM = np.tile(np.array([1, 1, 0, 0], np.float32), LANES // 4)


class Coarse(NamedTuple):
    """Quantised rows as bytes, in the same places."""

    unit: int  # in steps
    quads: Int32s  # the coordinates, four to an int32
    starts: Int32s  # the row's part of the value that each chunk's sums start at
    errors: Float32s  # how far each row moved, in units, or a little more


def choose_unit(points: Quantised) -> int:
    """The finest unit with which most rows fit into bytes, and few sums wrap round."""
    sample = points.pairs[: min(len(points.rows), 64)].view(np.int16).astype(np.float32)
    peak = np.sort(np.abs(sample).max(axis=1))[-4:][0]
    spread = 0 if HAS_VNNI else np.sqrt(np.mean(sample * sample))
    return max(round(peak / _LARGEST), round(spread / 23), 4)


def coarsen(rows: Quantised, unit: int, *, are_queries: bool) -> Coarse:
    """Round wide rows to so many steps. A coordinate too large for a byte is cut short."""
    whole = rows.pairs.view(np.int16)
    count, width = whole.shape
    small, errors = aligned(count, width, np.int8), np.empty(count, np.float32)
    starts = np.zeros((count, 1 if HAS_VNNI else -(-width // _CHUNK)), np.int32)
    given = whole, unit, are_queries, small, starts, errors
    share = max(-(-count // THREADS), 500_000 // width + 1)
    in_parallel(lambda start, stop: _coarsen(*given, start, stop), count, share)
    return Coarse(unit, small.view(np.int32), starts, errors)


@no_alloc_kernel
def _coarsen(
    whole: NDArray[np.int16],
    unit: int,
    are_queries: bool,
    small: NDArray[np.int8],
    starts: Int32s,
    errors: Float32s,
    start: int,
    stop: int,
) -> None:
    width, in_low_sum = whole.shape[1], load(_IN_LOW_SUM, 0, LANES)
    # The instruction wants the queries unsigned. What that adds is taken off in the points' starts.
    offset, excess = (_LARGEST, 0) if are_queries else (0, 2 * _LARGEST)
    # A query's halves are rounded up, so that no sum is below 0, and moved to an int16's range.
    lift = 1 + 2**16 if are_queries else 0
    for row in range(start, stop):
        moves = repeat(np.float32(0), LANES)
        for chunk in range(0, width, _CHUNK):
            squares = repeat(np.float32(0), LANES)
            for at in range(row * width + chunk, row * width + min(chunk + _CHUNK, width), LANES):
                exact = convert(load(whole, at, LANES), np.float32) * (1 / unit)
                values = min(max(exact, -_LARGEST), _LARGEST) + 1.5 * 2**23 - 1.5 * 2**23  # rounds
                store(small, at, convert(convert(values + offset, np.int32), np.int8))
                squares = squares + values * (values - excess)
                moves = moves + (exact - values) * (exact - values)
            if HAS_VNNI:
                starts[row, 0] += int(added(squares))
            else:
                low = int(added(squares * in_low_sum))
                low, high = (low + lift) >> 1, (int(added(squares)) - low + lift) >> 1
                starts[row, chunk // _CHUNK] = high << 16 | low & 0xFFFF
        if HAS_VNNI:
            starts[row, 0] >>= 1
        errors[row] = 1.001 * np.sqrt(added(moves))


@inline
def lay_out(queries: Coarse, asked: Ints, block: Int32s) -> None:
    """Give each query of a block a lane: its starts, and below them its coordinates."""
    chunks = queries.starts.shape[1]
    for q, query in enumerate(asked):
        for chunk in range(chunks):
            block[chunk, q] = queries.starts[query, chunk]
        for quad in range(len(block) - chunks):
            block[chunks + quad, q] = queries.quads[query, quad]


@inline
def compare_four(points: Coarse, place: int, block: Int32s, squares: Float32s) -> None:
    """Write the squared distances from four points to a block of queries, or something smaller."""
    quads, starts = points.quads[place:], points.starts[place:]
    chunks = starts.shape[1]
    width = len(block) - chunks
    length = width if HAS_VNNI else _CHUNK // 4
    # A chunk's two sums are each 32,768 too low, and together at most 2 too high by rounding.
    to_a = to_b = to_c = to_d = repeat(np.int32(0 if HAS_VNNI else 65534 * chunks), BLOCK)
    for chunk in range(chunks):
        own = load(block, chunk * BLOCK, BLOCK)
        a, b = own + starts[0, chunk], own + starts[1, chunk]
        c, d = own + starts[2, chunk], own + starts[3, chunk]
        for quad in range(np.uint64(chunk * length), np.uint64(min((chunk + 1) * length, width))):
            prefetch(quads, 4 * (quads.shape[1] + np.int64(quad)))
            queries = load(block, (chunks + np.int64(quad)) * BLOCK, BLOCK)
            a = add_byte_products(a, queries, quads[0, quad])
            b = add_byte_products(b, queries, quads[1, quad])
            c = add_byte_products(c, queries, quads[2, quad])
            d = add_byte_products(d, queries, quads[3, quad])
        to_a, to_b, to_c, to_d = to_a + _sum(a), to_b + _sum(b), to_c + _sum(c), to_d + _sum(d)
    store(squares, 0, convert(to_a, np.float32) * 2)
    store(squares, BLOCK, convert(to_b, np.float32) * 2)
    store(squares, 2 * BLOCK, convert(to_c, np.float32) * 2)
    store(squares, 3 * BLOCK, convert(to_d, np.float32) * 2)


@inline
def _sum(sums: Any) -> Any:
    return sums if HAS_VNNI else pair_products(sums, np.int32(0x10001))
