"""Numbers that stand for "no reading", such as −9999."""

import numpy as np

from knn_core.support.checks import Floats

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_SIZES = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines + part for nines in _NINES for part in (0.9, 0.99)),
    *(888, 8888, 777, 7777, 32767, 32768, 65535, 1e20, 1e30),
]
USUAL = np.array([*_SIZES, *np.negative(_SIZES), -1, -9])


def missing_codes(numbers: Floats) -> tuple[float, ...]:
    """The values that look like codes, and lie well apart from the column's measurements."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    floor = low < 0 and np.count_nonzero(numbers == low) > 2
    if not (high in USUAL or low in USUAL or floor):
        return ()
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    suspect = np.isin(values, USUAL)
    suspect[0] |= floor and ((values < 0).sum() == 1 or len(values) > 10)
    if len(rest := values[~suspect]) < 2:
        return ()
    gaps, span = np.maximum(rest[0] - values, values - rest[-1]), np.ptp(rest)
    likely = (values <= -999) | (np.isin(values, (-99, -99.9, -99.99)) & (counts > 2))
    far = gaps > np.where(likely, 0.25, 1.5) * span
    far &= (gaps > 3) | (values < 0)  # 97, 98 and 99 only carry on from 95 and 96
    if (np.floor(rest) % 10 == 9).mean() > 0.5:  # among prices like 49 and 199, so is 999
        far &= values < 0
    # A negative amount need not be far away to be impossible.
    apart = (counts > 1) & (len(rest) > 10) & (gaps > 5 * np.median(np.diff(rest)))
    impossible = (values < 0) & (rest[0] >= 0) & (apart | (values <= -99))
    return tuple(values[suspect & (far | impossible)].tolist())
