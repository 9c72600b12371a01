"""Searching many queries in batches, each deep enough to hold every tie for the k-th place.

The *depth* of a search is the number of neighbours that it returns for each query.
"""

from collections.abc import Callable

import numpy as np

from knn_core.support.checks import Ints
from knn_core.support.progress import SILENT, Progress

# A batch is small enough to bound memory and to report progress, and large enough that the cost of
# starting its search does not matter.
BATCH_ROWS, BATCH_CELLS = 32_768, 1_000_000


def in_batches(
    vote: Callable[[Ints, int], None],
    needed: Ints,
    queries: Ints,
    k: int,
    depth: int,
    progress: Progress = SILENT,
) -> None:
    """Call `vote(batch, depth)` until every query has been searched deeply enough.

    `vote` writes in `needed` the depth that was enough for each query, or 0 if it needs more.
    """
    done = 0
    while done < len(queries):
        # Of many queries, an eighth go first, to show how deep the ties are.
        size = len(queries) // 8 if not done and len(queries) > 1024 else len(queries)
        size = max(min(size, BATCH_ROWS, BATCH_CELLS // depth), 1)
        batch = queries[done : done + size]
        vote(batch, depth)
        if len(too_shallow := batch[needed[batch] == 0]):
            in_batches(vote, needed, too_shallow, k, 4 * depth + 8)
        done += len(batch)
        progress.advance(done / len(queries))
        if done < len(queries):  # the next batch starts at a depth that served nine queries in ten
            depth = max(int(np.sort(needed[batch])[len(batch) * 9 // 10]), k + 1)
