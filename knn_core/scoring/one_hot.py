"""Which 0/1 columns are one category spread over several, and which are yes/no questions."""

import numpy as np

from knn_core.support.checks import Bools

FEWEST_OVERLAPS = 5  # that chance must predict before their absence is evidence
SETS_TRIED = 30  # only the latest sets are tried, so that thousands of columns stay fast


def one_hot_columns(ones: Bools) -> list[int]:
    """The places of the columns (of rows × columns) that are categories in one-hot form.

    No row has a 1 in two columns of such a set. Either every row has one, or there are at least
    three columns, whose 1s are so common that they would overlap if they were independent.
    """
    # Each column as the bits of one integer, so that comparing two is a single operation.
    columns = [int.from_bytes(np.packbits(column).tobytes()) for column in ones.T]
    sets: list[list[int]] = []
    covered: list[int] = []
    for place, column in enumerate(columns):
        latest = range(len(sets))[::-1][:SETS_TRIED]
        free = (at for at in latest if not covered[at] & column)
        if (at := next(free, len(sets))) == len(sets):
            sets.append([])
            covered.append(0)
        sets[at].append(place)
        covered[at] |= column

    def is_category(places: list[int]) -> bool:
        counts = np.array([columns[place].bit_count() for place in places], np.float64)
        overlaps = (counts.sum() ** 2 - counts @ counts) / 2 / len(ones)
        is_complete = len(places) > 1 and counts.sum() == len(ones)
        return bool(is_complete or (len(places) > 2 and overlaps >= FEWEST_OVERLAPS))

    return sorted(place for places in sets if is_category(places) for place in places)
