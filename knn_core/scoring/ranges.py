"""Whether new rows lie so far from the training rows that no neighbour is like them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from knn_core.scoring.features import Features
from knn_core.support.checks import Bools
from knn_core.support.wording import counted, figures, quoted

FAR = "far outside the training data"


def far_rows(
    known: Features, new: Features, weights: Mapping[Any, float]
) -> tuple[Bools, list[str]]:
    """Rows that lie half a column's range beyond it, or under a tenth of its smallest amount.

    There is a warning for each such column. One with a weight of 0 does not count.
    """
    low, high = np.fmin.reduce(known.numbers), np.fmax.reduce(known.numbers)
    values, margin = new.numbers, (high - low) / 2
    far = (values < low - margin) | (values > high + margin)
    # Kilograms for grams fall just below a wide range. Where that range all but reaches zero, so
    # may an ordinary row.
    tiny = (values > 0) & (values < low / 10)
    far |= tiny & ((low > margin / 50) | (2 * tiny.sum(axis=0) > len(new)))
    far &= known.weights(weights)[: len(known.numeric)] > 0
    warnings = []
    for at in np.flatnonzero(far.any(axis=0)):
        example = figures(values[far[:, at].argmax(), at])
        where, answers = f"at {example}", "the answer"
        if len(new) > 1:
            where = f"in {counted(int(far[:, at].sum()), 'row')}, such as {example}"
            answers = "those rows are marked, and their answers"
        warnings.append(
            f"{quoted(known.numeric[at])} is far outside its training range, {figures(low[at])} to "
            f"{figures(high[at])}, {where}. Check its units: {answers} should not be trusted."
        )
    return far.any(axis=1), warnings
