"""What the map kernels share. Their smallest tile has 4 × 4 pixels.

Those 16 pixels are computed together, each in one element (*lane*) of a SIMD vector.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from knn_core.distance import accumulate, finish, tolerance, total_for
from knn_core.kernels.subroutines import inline
from knn_core.kernels.vectors import intrinsic, repeat
from knn_core.kernels.vote import TIE_RATIO, Rules
from knn_core.support.checks import Floats

SIDE = 4
LANES = SIDE * SIDE
UNANIMOUS = 255  # a shade is the winner's share in 255ths, rounded up, or 0 for a tie

# A table of points has these rows, and a column for each point, in order of class. Then comes a
# vector's length of padding.
U, V, COUNT, TARGET = range(4)
# A tile's `lanes` have rows U and V too, and this one.
NOISE = 2

Box = tuple[int, int, int, int]  # a tile's rows, from and to; then its columns
Lanes = Any  # a vector with a number for each pixel


class Painting(NamedTuple):
    """A map's inputs and outputs. Classes fill `winners` and `shades`; numbers, `averages`."""

    points: Floats
    pixels: Floats  # [row, column] is the pixel's two coordinates
    noise_down: Floats  # a pixel's `rounding` is the larger of its row's and its column's
    noise_across: Floats
    code: int
    rules: Rules
    winners: NDArray[np.uint16]
    shades: NDArray[np.uint8]
    averages: Floats


@inline
def fill_lanes(painting: Painting, box: Box, lanes: Floats) -> None:
    for lane in range(LANES):  # past the map's edge, a lane repeats the last pixel
        y, x = min(box[0] + lane // SIDE, box[1] - 1), min(box[2] + lane % SIDE, box[3] - 1)
        lanes[U, lane], lanes[V, lane] = painting.pixels[y, x, 0], painting.pixels[y, x, 1]
        lanes[NOISE, lane] = max(painting.noise_down[y], painting.noise_across[x])


@inline
def total_to(us: Lanes, vs: Lanes, points: Floats, point: int, code: int) -> Lanes:
    """The total from each pixel to one point."""
    total = accumulate(repeat(0.0, LANES), us - points[U, np.uint64(point)], code)
    return accumulate(total, vs - points[V, np.uint64(point)], code)


@inline
def widen(total: float, noise: float, code: int, by: float) -> float:
    """The total for a distance that is `by` tolerances beyond this total's distance."""
    distance = finish(total, code)
    return total_for(distance + by * tolerance(distance, noise), code)


@inline
def shade(share: float, tied: bool) -> int:
    """The share in 255ths, rounded up, or 0 for a tie. A rounding error alone adds no step."""
    return 0 if tied else int(np.ceil(share * (UNANIMOUS * TIE_RATIO)))


@intrinsic
def either(typing: Any, mask: Any, one: Any, other: Any) -> Any:
    """`one` in the lanes where `mask` is true, and `other` in the rest."""
    return one(mask, one, other), lambda context, builder, signature, args: builder.select(*args)


@intrinsic
def quotient(typing: Any, above: Any, below: Any) -> Any:
    return above(above, below), lambda context, builder, signature, args: builder.fdiv(*args)


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(args[0].type, [args[0].type]), f"llvm.sqrt.v{LANES}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), code
