"""The *scan*: plain brute force, which measures every point from every query.

The points are taken in blocks (*tiles*) that fit in the cache. Each tile is transposed, so that one
SIMD vector holds one feature of many points. A whole block of queries is then compared with the
tile while it is still in the cache.
"""

import math

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.compiling import no_alloc_kernel, read_only
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.search.partition import new_columns, transpose
from knn_core.search.shortlist import (
    LANES,
    add_within_reach,
    new_scratch,
    new_shortlists,
    partial_sort,
    write_answer,
)
from knn_core.support.checks import Floats, Ints

_TILE_NUMBERS = 4096  # fits the fastest cache
_WORTH_A_THREAD = 400_000  # differences to compute


def scattering_step(count: int) -> int:
    """A step that visits each of `count` places once, spreading its visits evenly from the start.

    Sorted points, taken in order, can each be nearer than the last, and so all be shortlisted.
    """
    step = round(count * 0.618034)
    while math.gcd(step, count) > 1:
        step += 1
    return step


def scattered_sample(rows: NDArray, count: int) -> NDArray:
    """A copy of up to `count` rows, from all over the table."""
    return rows[np.arange(min(count, len(rows))) * scattering_step(len(rows)) % len(rows)]


def scan(points: Floats, queries: Floats, k: int, code: int) -> tuple[Floats, Ints]:
    """Each query's k nearest points, both being already checked and prepared for the metric."""
    count, features = points.shape
    points, queries = read_only(points), read_only(queries)
    distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    tile = min(max(_TILE_NUMBERS // features // LANES, 1) * LANES, 512, count)
    step, room = scattering_step(-(-count // tile)), min(2 * k + 2 * LANES, count)

    def answer(start: int, stop: int) -> None:
        block = min(stop - start, max(2**17 // room, 1), 128)
        columns = new_columns(features, tile)
        columns[:] = 0  # the lanes past a tile's end are ignored, but NaNs there can be slow
        space = columns, new_shortlists(block, room), new_scratch(room), np.empty((block, 2))
        answers = distances[start:stop], rows[start:stop]
        _scan(points, queries[start:stop], code, tile, step, *space, *answers)

    least = _WORTH_A_THREAD // (count * features + 100 * k) + 1
    share = max(min(-(-len(queries) // THREADS), max(128, 16 * least)), least)
    in_parallel(answer, len(queries), share)
    return distances, rows


@no_alloc_kernel
def _scan(
    points: Floats,
    queries: Floats,
    code: int,
    tile: int,
    step: int,
    columns: Floats,
    shortlists: Floats,
    scratch: Floats,
    progress: Floats,
    distances: Floats,
    rows: Ints,
) -> None:
    k, tiles = rows.shape[1], -(-len(points) // tile)
    full = 2 * k + 12
    for first in range(0, len(queries), len(shortlists)):
        block = queries[first : first + len(shortlists)]
        for q in range(len(block)):
            progress[q, 0], progress[q, 1] = 0, np.inf
        for turn in range(tiles):
            start = turn * step % tiles * tile
            size = min(tile, len(points) - start)
            transpose(points, start, start + size, columns, 0)
            for q in range(len(block)):
                query, shortlist = block[q], shortlists[q]
                count, reach = int(progress[q, 0]), progress[q, 1]
                for at in range(0, size, LANES):
                    end = min(at + LANES, size)
                    count = add_within_reach(columns, at, end, query, code, reach, shortlist, count)
                    if count >= full:
                        partial_sort(shortlist, count, k - 1, k, scratch)
                        count, reach = k, shortlist[0, k - 1]
                progress[q, 0], progress[q, 1] = count, reach
        for q in range(len(block)):
            partial_sort(shortlists[q], int(progress[q, 0]), 0, k, scratch)
            write_answer(shortlists[q], code, distances[first + q], rows[first + q])
