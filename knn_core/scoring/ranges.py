"""Whether new rows lie so far from the training rows that no neighbour is like them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from knn_core.scoring.features import Features
from knn_core.support.checks import Bools
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import counted, figures, quoted

FAR = "far outside the training data"


def far_rows(
    known: Features,
    new: Features,
    weights: Mapping[Any, float],
    units: Mapping[Any, str] = FrozenMap(),
) -> tuple[Bools, list[str]]:
    """Find rows that are half a feature's range beyond it, or below a tenth of its minimum.

    There is one warning for each such feature, unless its weight is 0. Warnings state any `units`.
    """
    low, high = np.fmin.reduce(known.numbers), np.fmax.reduce(known.numbers)
    values, margin = new.numbers, (high - low) / 2
    far = (values < low - margin) | (values > high + margin)
    # A value in kilograms among grams is only just below a wide range. But if the range nearly
    # reaches zero, an ordinary value can be that small too.
    tiny = (values > 0) & (values < low / 10)
    far |= tiny & ((low > margin / 50) | (2 * tiny.sum(axis=0) > len(new)))
    far &= known.weights(weights)[: len(known.numeric)] > 0
    warnings = []
    for at in np.flatnonzero(far.any(axis=0)):
        name = known.numeric[at]
        unit = f" {units[name]}" if name in units else ""
        example = figures(values[far[:, at].argmax(), at]) + unit
        found, advice = f"Its value is {example}.", "Do not trust this prediction."
        if len(new) > 1:
            rows = counted(int(far[:, at].sum()), "row")
            found = f"This happens in {rows}, with values such as {example}."
            advice = "Do not trust the predictions for the marked rows."
        warnings.append(
            f"{quoted(name)} is far outside its training range, {figures(low[at])} to "
            f"{figures(high[at])}{unit}. {found} Check its units. {advice}"
        )
    return far.any(axis=1), warnings
