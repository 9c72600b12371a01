"""A query's candidate neighbours (its *shortlist*), and how the best k are selected from them.

A heap would cost a hard-to-predict branch for every candidate. Here candidates are only appended,
one SIMD vector at a time. When the list is full, it is cut back to its best k by a partial
quicksort, which skips the pieces that it does not need and sorts a small piece by counting.

A shortlist is an array of two rows: the candidates' totals, and their row numbers as floats.
Candidates are ordered by total, then by row number, so no two are ever equal.
"""

from typing import Any

import numpy as np

from knn_core.distance import accumulate, finish
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.kernels.vectors import added, append, bits, load, only_first, repeat, store, tally
from knn_core.support.checks import Floats, Ints

LANES = 32  # points measured at once, and the largest piece that is ranked by counting


def new_shortlists(count: int, room: int) -> Floats:
    """`count` empty shortlists, each with `room` places and a margin for whole vectors."""
    return np.empty((count, 2, room + 2 * LANES))


def new_scratch(room: int) -> Floats:
    """Working space for `partial_sort` on shortlists with that much room."""
    return np.empty((3, room + 3 * LANES))


@inline
def precedes(total: float, row: float, other_total: float, other_row: float) -> bool:
    """Whether one candidate comes before another."""
    return total < other_total or (total == other_total and row < other_row)


@inline
def add_within_reach(
    columns: Floats,
    start: int,
    stop: int,
    query: Floats,
    code: int,
    reach: float,
    shortlist: Floats,
    count: int,
) -> int:
    """Add to the shortlist those of `columns[:, start:stop]` whose total is within reach.

    `columns` has a row for each feature, and then the row numbers. Returns the new count.
    """
    features, stride = len(query), columns.shape[1]
    for first in range(start, stop, LANES):
        totals = repeat(0.0, LANES)
        for feature in range(features):
            differences = load(columns, feature * stride + first, LANES) - query[feature]
            totals = accumulate(totals, differences, code)
        near = bits(totals <= reach) & ((1 << min(stop - first, LANES)) - 1)
        if near:
            rows = load(columns, features * stride + first, LANES)
            append(shortlist, count, totals, near)
            count += append(shortlist, shortlist.shape[1] + count, rows, near)
    return count


@subroutine
def partial_sort(shortlist: Floats, count: int, first: int, k: int, scratch: Floats) -> None:
    """Move the best k to the front, with places `first` to k − 1 in their final order."""
    start, stop, waiting = 0, count, 0
    while True:
        if stop - start > LANES:
            middle = _partition(shortlist, start, stop, scratch)
            if middle <= first:
                start = middle
                continue
            if middle < k:
                scratch[2, waiting] = stop
                waiting += 1
            stop = middle
            continue
        _rank(shortlist, start, stop, scratch)
        if not waiting:
            return
        waiting -= 1
        start, stop = stop, int(scratch[2, waiting])


@inline
def _partition(shortlist: Floats, start: int, stop: int, scratch: Floats) -> int:
    """Partition around the median of three candidates. Return where the second part begins."""
    totals, rows = shortlist[0], shortlist[1]
    quarter = (stop - start) // 4
    a, b, c = start + quarter, start + 2 * quarter, start + 3 * quarter
    if precedes(totals[b], rows[b], totals[a], rows[a]):
        a, b = b, a
    if precedes(totals[c], rows[c], totals[b], rows[b]):
        b = a if precedes(totals[c], rows[c], totals[a], rows[a]) else c
    pivot_total, pivot_row = totals[b], rows[b]
    beyond = load(totals, stop, LANES), load(rows, stop, LANES)  # whole vectors will spill here
    middle, later = start, 0
    for first in range(start, stop, LANES):
        some_totals, some_rows = load(totals, first, LANES), load(rows, first, LANES)
        equal = bits(some_totals == pivot_total) & bits(some_rows < pivot_row)
        inside = (1 << min(stop - first, LANES)) - 1
        early = (bits(some_totals < pivot_total) | equal) & inside
        append(totals, middle, some_totals, early)
        middle += append(rows, middle, some_rows, early)
        append(scratch[0], later, some_totals, inside ^ early)
        later += append(scratch[1], later, some_rows, inside ^ early)
    for first in range(0, later, LANES):
        store(totals, middle + first, load(scratch[0], first, LANES))
        store(rows, middle + first, load(scratch[1], first, LANES))
    store(totals, stop, beyond[0])
    store(rows, stop, beyond[1])
    return middle


@inline
def _rank(shortlist: Floats, start: int, stop: int, scratch: Floats) -> None:
    """Sort a small piece: a candidate's place is the number of others that precede it."""
    size, totals, rows = stop - start, shortlist[0, start:], shortlist[1, start:]
    some_totals, some_rows = load(totals, 0, LANES), load(rows, 0, LANES)
    places = _count_smaller(some_totals, totals, size)
    if added(only_first(size, places, 0)) < size * (size - 1) // 2:
        # Equal totals claim the same place. Count again, with their row numbers to separate them.
        keys = places * 2.0**40 + some_rows
        store(scratch, 0, keys)
        places = _count_smaller(keys, scratch[0], size)
    store(scratch, 0, places)
    store(scratch, LANES, some_totals)
    store(scratch, 2 * LANES, some_rows)
    old_totals, old_rows = scratch[0, LANES:], scratch[0, 2 * LANES :]
    for item in range(np.uint64(size)):
        place = np.uint64(np.int64(scratch[0, item]))
        totals[place], rows[place] = old_totals[item], old_rows[item]


@inline
def _count_smaller(keys: Any, others: Floats, size: int) -> Any:
    counts = repeat(0.0, LANES)
    for item in range(size):
        counts = tally(counts, keys > others[item])
    return counts


@inline
def write_answer(shortlist: Floats, code: int, distances: Floats, rows: Ints) -> None:
    """Write out an ordered shortlist as one query's answer."""
    for place in range(len(rows)):
        distances[place], rows[place] = finish(shortlist[0, place], code), shortlist[1, place]
