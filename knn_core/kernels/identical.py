"""Finding rows that are identical, so that they can be searched as one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.compiling import no_alloc_kernel, read_only
from knn_core.support.checks import Floats, Ints
from knn_core.support.target import Target


def identical_rows(rows: Floats, classes: Ints | None = None) -> tuple[Ints, Ints] | None:
    """The first row of each group of identical rows, and each row's group.

    The result is `None` if there are too few duplicates to matter. A sample of 4√n rows decides
    that: if every row has one duplicate, the sample is expected to hold eight pairs.
    """
    words = np.ascontiguousarray(rows, np.float64).view(np.uint64)
    classes, size = np.zeros(len(rows), np.int64) if classes is None else classes, len(rows)
    if size > 500:
        sample = np.random.default_rng(0).choice(size, int(4 * size**0.5), replace=False)
        if len(_group(words[sample], classes[sample])[0]) == len(sample):
            return None
    firsts, groups = _group(words, np.ascontiguousarray(classes))
    return (firsts, groups) if len(firsts) < size else None


@dataclass(frozen=True, eq=False)
class Merged:
    """Distinct points. Each stands for `counts` identical rows, which share a class if any."""

    points: Floats
    targets: Floats  # the class's number, or the mean value
    counts: Floats
    groups: Ints  # for each row, the point that stands for it

    @classmethod
    def of(cls, points: Floats, target: Target) -> "Merged":
        values = target.values.astype(np.float64)
        found = identical_rows(points, target.values if target.is_classes else None)
        if found is None:
            return cls(points, values, np.ones(len(points)), np.arange(len(points)))
        firsts, groups = found
        counts = np.bincount(groups).astype(np.float64)
        # From the first value, so that equal values have exactly that mean.
        means = values[firsts] + np.bincount(groups, values - values[firsts][groups]) / counts
        return cls(points[firsts], means, counts, groups)


def _group(words: NDArray[np.uint64], classes: Ints) -> tuple[Ints, Ints]:
    bits = (len(words) + 1).bit_length() + 1
    slots = np.full(1 << bits, -1, np.int32)
    firsts, groups = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    count = _fill_slots(read_only(words), read_only(classes), bits, slots, firsts, groups)
    return firsts[:count], groups


@no_alloc_kernel
def _fill_slots(
    words: NDArray[np.uint64], classes: Ints, bits: int, slots: NDArray[np.int32],
    firsts: Ints, groups: Ints,
) -> int:  # fmt: skip
    """Group the rows with a hash table (linear probing), and return the number of groups."""
    count = 0
    for row in range(len(words)):
        code = np.uint64(classes[row])
        for column in range(words.shape[1]):
            code = (code ^ code >> np.uint64(29) ^ words[row, column]) * np.uint64(
                0x9E3779B97F4A7C15
            )
        slot = np.int64(code >> np.uint64(64 - bits))
        while slots[slot] >= 0:
            other = firsts[slots[slot]]
            same = classes[other] == classes[row]
            for column in range(words.shape[1]):
                same &= words[other, column] == words[row, column]
            if same:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        groups[row] = slots[slot]
    return count
