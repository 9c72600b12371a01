"""The sift's second step: re-rank the candidates by their exact distances.

Rounding moved each row by a known amount. So, by the triangle inequality, a point can be a true
neighbour only if its score is close to the k smallest scores. Those few points are measured in
float64. docs/search.md has the proof.

Until they are measured, a shortlist holds the points' scores and positions, not their totals and
row numbers.
"""

from typing import NamedTuple

import numpy as np

from knn_core.distance import EUCLIDEAN, accumulate
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.kernels.vectors import append, bits, load, prefetch
from knn_core.search.quantised import OUT_OF_RANGE, Quantised
from knn_core.search.shortlist import LANES, partial_sort, write_answer
from knn_core.support.checks import Bools, Floats, Ints


class Sifting(NamedTuple):
    """What the sift's kernels are given, and where they write their answers."""

    points: Quantised
    queries: Quantised
    outliers: Ints  # the rows of the points that are out of range
    margins: Floats  # for each query, the most that rounding can have changed a distance, in steps
    code: int
    most: int  # with more candidates than this, a query is given up
    distances: Floats
    rows: Ints
    answered: Bools


@inline
def prune(
    sifting: Sifting, query: int, shortlist: Floats, count: int, scratch: Floats
) -> tuple[int, int]:
    """Drop the points that k others surely beat. Returns how many stay, and the score to beat."""
    k, half = sifting.rows.shape[1], sifting.queries.halves[query]
    if count < k:
        return count, OUT_OF_RANGE - 1
    partial_sort(shortlist, count, k - 1, k, scratch)
    reach = distance_of(shortlist[0, k - 1], half) + 2 * sifting.margins[query]
    return _keep_within(reach, half, shortlist, k, count)


@inline
def distance_of(score: float, half: int) -> float:
    """The most, in steps, that a score can stand for, given the query's own half square."""
    return np.sqrt(2 * (score + half + 1))


@inline
def _keep_within(reach: float, half: int, shortlist: Floats, k: int, count: int) -> tuple[int, int]:
    """Keep the first k, and those others whose rounded distance may be within reach."""
    limit, kept = min(np.ceil(reach * reach / 2) - half, OUT_OF_RANGE - 1), k
    for first in range(k, count, LANES):
        scores, places = load(shortlist[0], first, LANES), load(shortlist[1], first, LANES)
        near = bits(scores <= limit) & ((1 << min(count - first, LANES)) - 1)
        if near:
            append(shortlist[0], kept, scores, near)
            kept += append(shortlist[1], kept, places, near)
    return kept, int(limit)


@inline
def refine(sifting: Sifting, query: int, shortlist: Floats, count: int, scratch: Floats) -> None:
    """Answer a query from its pruned shortlist, and the outliers."""
    points, asked, k = sifting.points, sifting.queries.rows[query], sifting.rows.shape[1]
    for item in range(count):
        shortlist[1, item] = int(shortlist[1, item]) * points.stride % len(points.rows)
    measured = 0
    if count > k + 4:  # the first k's true distances leave only half the margin for the others
        _measure_rows(points.rows, asked, shortlist, measured, k)
        farthest, measured = 0.0, k
        for item in range(k):
            farthest = max(farthest, shortlist[0, item])
        reach = np.sqrt(farthest) * points.scale + sifting.margins[query]
        count, _ = _keep_within(reach, sifting.queries.halves[query], shortlist, k, count)
    for row in sifting.outliers:
        shortlist[1, count] = row
        count += 1
    _measure_rows(points.rows, asked, shortlist, measured, count)
    partial_sort(shortlist, count, 0, k, scratch)
    write_answer(shortlist, sifting.code, sifting.distances[query], sifting.rows[query])
    sifting.answered[query] = True


@subroutine
def _measure_rows(points: Floats, query: Floats, shortlist: Floats, start: int, stop: int) -> None:
    """Replace the scores by exact totals: four at once, to hide the latency of each sum."""
    totals, rows, last, features = shortlist[0], shortlist[1], stop - 1, len(query)
    for item in range(start, stop, 4):
        second, third, fourth = min(item + 1, last), min(item + 2, last), min(item + 3, last)
        a, b = points[int(rows[item])], points[int(rows[second])]
        c, d = points[int(rows[third])], points[int(rows[fourth])]
        to_a = to_b = to_c = to_d = 0.0
        for first in range(0, features, 32):
            end = min(first + 32, features)
            if features >= 32:  # long rows are far apart in memory, so prefetch the next four
                for soon in range(item + 4, min(item + 8, stop)):
                    for line in range(0, 32, 8):
                        prefetch(points, int(rows[soon]) * features + first + line)
            for feature in range(np.uint64(first), np.uint64(end)):
                to_a = accumulate(to_a, a[feature] - query[feature], EUCLIDEAN)
                to_b = accumulate(to_b, b[feature] - query[feature], EUCLIDEAN)
                to_c = accumulate(to_c, c[feature] - query[feature], EUCLIDEAN)
                to_d = accumulate(to_d, d[feature] - query[feature], EUCLIDEAN)
        totals[item], totals[second], totals[third], totals[fourth] = to_a, to_b, to_c, to_d
