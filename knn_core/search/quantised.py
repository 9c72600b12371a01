"""Rows rounded to 16-bit integers, with the rounding error of each row.

Between integers, |q − p|² = |q|² − 2 q·p + |p|² holds exactly, so a point's *score*, |p|²/2 − q·p,
orders it as its distance does. The queries are negated, so that the products are simply added.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.compiling import no_alloc_kernel, read_only
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import (
    HAS_WIDE_REGISTERS,
    added,
    aligned,
    convert,
    load,
    prefetch,
    repeat,
    store,
)
from knn_core.search.shortlist import LANES
from knn_core.support.checks import Floats

Int32s = NDArray[np.int32]

BLOCK = 64 if HAS_WIDE_REGISTERS else 16  # queries at once; four such vectors fit the registers
WIDE = 256  # from so many features, rows are padded to whole vectors and may be screened
# How far from the centre, in steps, points and queries may lie: no score then overflows an int32.
RADIUS, QUERY_RADIUS = 32767, 49000
OUT_OF_RANGE = 2**31 - 1  # the score of a row that lies farther out


class Quantised(NamedTuple):
    """Rows and their rounded copies. Row `place * stride % len(rows)` is rounded at `place`."""

    rows: Floats
    stride: int
    scale: float  # steps to a unit of distance
    pairs: Int32s  # the coordinates, two to an int32; zeros in a row that is out of range
    halves: Int32s  # half of each squared length, rounded down, or OUT_OF_RANGE
    errors: Floats  # how far each row moved, in steps


def quantise(rows: Floats, centre: Floats, scale: float, stride: int, radius: int) -> Quantised:
    """Round `(rows - centre) * scale`, and pad with rows out of range to a whole block."""
    count, features = rows.shape
    padded = -(-count // BLOCK) * BLOCK
    if features < WIDE:
        whole = np.empty((padded, features + features % 2), np.int16)
    else:
        whole = aligned(padded, features + -features % LANES, np.int16)
    halves, errors = np.empty(padded, np.int32), np.empty(padded)
    whole[count:], halves[count:], errors[count:] = 0, OUT_OF_RANGE, 0
    rows = read_only(rows)
    given = rows, read_only(centre), scale, stride, radius, whole, halves, errors
    share = max(-(-count // (2 * THREADS)), 100_000 // features + 1)
    in_parallel(lambda start, stop: _quantise(*given, start, stop), count, share)
    return Quantised(rows, stride, scale, whole.view(np.int32), halves, errors)


@no_alloc_kernel
def _quantise(
    rows: Floats,
    centre: Floats,
    scale: float,
    stride: int,
    radius: int,
    whole: NDArray[np.int16],
    halves: Int32s,
    errors: Floats,
    start: int,
    stop: int,
) -> None:
    count, features = rows.shape
    ahead = min(1 + 1024 // features, 12)
    source, soon = start * stride % count, (start + ahead) * stride % count
    for place in range(start, stop):
        row, rounded = rows[source], whole[place]
        squares = moves = repeat(0.0, 8)
        for first in range(0, features - 7, 8):
            prefetch(rows, soon * features + first)
            values, moved = _round((load(row, first, 8) - load(centre, first, 8)) * scale)
            store(rounded, first, convert(values, np.int16))
            squares, moves = squares + values * values, moves + moved * moved
        square, error = added(squares), added(moves)
        prefetch(rows, soon * features + features // 8 * 8)
        prefetch(rows, soon * features + features - 1)
        for feature in range(np.uint64(features // 8 * 8), np.uint64(features)):
            value, move = _round((row[feature] - centre[feature]) * scale)
            rounded[feature], square, error = value, square + value * value, error + move * move
        kept = features
        halves[place], errors[place] = square / 2, np.sqrt(error)
        if square > radius * radius or error > features:  # rounding alone never moves a row so far
            halves[place], errors[place], kept = OUT_OF_RANGE, 0, 0
        for feature in range(kept, len(rounded)):
            rounded[feature] = 0
        source, soon = _advance(source, stride, count), _advance(soon, stride, count)


@inline
def _round(exact: Any) -> tuple[Any, Any]:
    """The nearest int16, as a float, and how far off it is: for a number or a vector."""
    # A float64 so large has no room for a fraction.
    nearest = min(max(exact, -32767.0), 32767.0) + 1.5 * 2.0**52 - 1.5 * 2.0**52
    return nearest, exact - nearest


@inline
def _advance(row: int, stride: int, count: int) -> int:
    return row + stride - count if row + stride >= count else row + stride
