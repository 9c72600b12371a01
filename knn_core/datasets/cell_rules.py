"""Rules for single cells: codes such as −9999, mistyped numbers and rare spellings."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.support.checks import Floats
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import as_given, counted, listed, quoted

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_SIZES = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines + part for nines in _NINES for part in (0.9, 0.99)),
    *(888, 8888, 777, 7777, 32767, 32768, 65535, 1e20, 1e30),
]
CONVENTIONAL = frozenset([*_SIZES, *(-size for size in _SIZES), -1, -9, -999.25])
MOST_OUTLIERS = 30
FAR = 2.5  # times the range of the other values
Codes = tuple[float, ...]


def _missing(column: Column, evidence: str, codes: Codes, back: Codes, **options: bool) -> Finding:
    change, undo = (Choices(missing=FrozenMap({column.name: each})) for each in (codes, back))
    return Finding(column.name, evidence, change, undo, **options)


def _measures(draft: Draft) -> list[Column]:
    target = [draft.target_column] if draft.is_regression else []
    return [*target, *draft.having("numeric")]


def codes_for_missing(draft: Draft) -> Iterator[Finding]:
    columns = _measures(draft)
    # A table may have a code of its own, which then is the lowest value of several columns.
    lowest = Counter(column.low for column in columns if column.low < -1 and column.low % 1 == 0)
    suspects = CONVENTIONAL | {value for value, count in lowest.items() if count >= 3}
    for column in columns:
        if {column.low, column.high} & suspects and (codes := _codes(column, [*suspects])):
            cells = counted(int(np.isin(column.numbers, codes).sum()), "cell")
            evidence = (
                f"{listed(map(as_given, codes))} counted as missing ({cells}). Such a value is "
                "far from the others, and looks like a code for a missing value"
            )
            yield _missing(column, evidence, codes, ())


def _codes(column: Column, suspects: list[float]) -> Codes:
    """The suspected codes that are far from the column's real measurements."""
    values, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    suspect = np.isin(values, suspects)
    if len(rest := values[~suspect]) < 2:
        return ()
    gaps, span = np.maximum(rest[0] - values, values - rest[-1]), np.ptp(rest)
    likely = (values <= -999) | ((values <= -99) & (counts > 2))
    far = gaps > np.where(likely, 0.25, 1.5) * span
    far &= (gaps > 3) | (values < 0)  # 97, 98 and 99 are ordinary values after 95 and 96
    if (np.floor(rest) % 10 == 9).mean() > 0.5:  # among prices like 49 and 199, 999 is a price too
        far &= values < 0
    if rest[0] >= 0:  # a long tail may reach a ceiling, such as 9999, now and then
        tail = rest[-1] / np.median(rest[rest > 0])
        far &= (values < 0) | (counts > 2) | (values > rest[-1] * min(tail, 10))
    # A negative code can be close to the other values and still be impossible. If it fills a third
    # of the rows, it is taken as a real value.
    apart = (counts > 1) & (counts < counts.sum() / 3)
    apart &= (len(rest) > 10) & (gaps > 5 * np.median(np.diff(rest)))
    impossible = (values < 0) & (rest[0] >= 0) & (apart | (values <= -99))
    return tuple(values[suspect & (far | impossible)].tolist())


def outliers(draft: Draft) -> Iterator[Finding]:
    """Report extreme values. They may be real, so they are not removed."""
    for column in _measures(draft):
        codes, numbers = draft.missing_codes(column.name), column.numbers
        few = numbers[:: len(numbers) // 500 + 1]
        few = np.sort(few[~np.isnan(few)])
        if len(few) < 30:
            continue
        # For speed, rule out most columns from the middle 90% of a small sample.
        middle = few[len(few) // 20 : -(len(few) // 20)]
        if column.high - column.low <= (1 + FAR) * np.ptp(middle):
            continue
        known = np.sort(numbers[~np.isnan(numbers)])
        most = int(np.clip(len(known) // 30, 1, MOST_OUTLIERS))
        if len(known) < 30 or len(np.unique(known[most:-most])) < 10:
            continue
        far = [*-_far_above(-known[::-1], most), *_far_above(known, most)]
        if not far:
            continue
        rest, rows = known[~np.isin(known, far)], np.flatnonzero(np.isin(numbers, far))
        unit = f" {column.clock.unit_name}" if column.is_durations else ""
        where = listed((f"{row + 1:,}" for row in rows), 8)
        values = listed(map(as_given, numbers[rows]), 3)
        evidence = (
            f"{'row' if len(rows) == 1 else 'rows'} {where} may be mistyped: {values}{unit}, "
            f"while the other values are between {as_given(rest[0])} and "
            f"{as_given(rest[-1])}{unit}"
        )
        more = (*codes, *sorted({*map(float, far)}))
        erased = bool(known.std() > 2 * rest.std())  # after scaling, the other values hardly differ
        yield _missing(column, evidence, more, codes, applied=False, doubtful=erased)


def _far_above(rising: Floats, most: int) -> Floats:
    """The highest few values, if a gap several times the range of the others lies below them."""
    top = rising[-most - 1 :]
    wide = np.flatnonzero(np.diff(top) > FAR * (top[:-1] - rising[most]))
    return top[wide[0] + 1 :] if len(wide) else top[:0]


def rare_spellings(draft: Draft) -> Iterator[Finding]:
    """Report the rare spellings that `Draft.labels` replaces by the common spelling."""
    target = [draft.target_column] if draft.has_target and not draft.is_regression else []
    for column in [*target, *draft.having("category", "ordered")]:
        if not column.is_numbers and (corrections := column.respelt[1]):
            changes = listed(f"{quoted(old)} to {quoted(new)}" for old, new in corrections.items())
            undo = Choices(as_written=frozenset([column.name]))
            yield Finding(column.name, f"rare spellings were corrected: {changes}", Choices(), undo)
