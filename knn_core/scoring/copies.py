"""Which rows are copies of each other, and which only happen to share their values.

Three yes/no answers allow only eight different rows, so equal rows need not be copies.
Where rows match by chance, rows that match in all but one column are common too. These near matches
predict how many full matches chance would give. Only matches well beyond that number are copies.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from knn_core.scoring.features import Features
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.target import Target

MOST_REPEATS = 5  # of a whole table
COLUMNS_TRIED = 12  # when near matches are counted
ADJACENT = 2  # values on each side of a value that count as close to it
COMMON_STATE = 10  # more equal rows than this may be a common state, such as all zeros


def copy_units(features: Features, target: Target) -> Ints:
    """Give each row a number that its copies share: the position of the first of them."""
    alone = np.arange(len(features))
    columns = [*features.numbers.T, *features.codes.T]
    alike = first_equal(columns)
    if (alike == alone).all() or not alike.any():
        return alike
    columns = columns[: len(columns) - len(features.worded)]
    for column, codes in zip(features.worded, features.word_codes, strict=True):
        columns += [half[codes] for half in _halves(column.cells)] if column.is_text else [codes]
    same = first_equal([alike, target.values])
    sizes, sizes_alike = _sizes(same), _sizes(alike)
    is_common = (sizes_alike > COMMON_STATE) & ((sizes < sizes_alike) | (sizes > len(alone) / 10))
    repeated = (sizes > 1) & ~is_common
    counts = sizes[same == alone]
    repeats = int(np.gcd.reduce(counts))
    if 1 < repeats <= MOST_REPEATS and len(counts) >= (3 if counts.max() == repeats else 10):
        # The whole table was repeated, so each row has one copy in each repeat.
        turn = pd.Series(same).groupby(same).cumcount().to_numpy()
        return first_equal([same, turn % (sizes // repeats)])
    # If only a few different rows are possible, almost every one of them occurs more than once.
    few_kinds = (sizes == 1).mean() < 0.1 and not any(map(_is_precise, columns[:COLUMNS_TRIED]))
    # If rows with equal features nearly always agree on a target with few values, an equal target
    # is no further evidence of copying.
    equal_rows_agree = ((sizes_alike > 1) & ~is_common).sum() <= 1.5 * repeated.sum()
    if equal_rows_agree and not _is_precise(target.values):
        sizes, repeated = sizes_alike, (sizes_alike > 1) & ~is_common
    else:
        columns.append(target.values)
    if few_kinds or not _beyond_chance(columns, sizes, repeated):
        return alone
    # Suppose that only rows with the same target were kept together. A held-out row would then
    # find, at distance zero, only those equal rows that disagree with it, and the score would be
    # too low. That matters little where most equal rows disagree anyway.
    return np.where(is_common, alone, alike if equal_rows_agree else same)


def first_equal(columns: list[NDArray]) -> Ints:
    """For each row, the first row that is equal to it in every column."""
    count = len(columns[0])
    first = np.arange(count)
    rows, kinds = first.copy(), np.zeros(count, np.int64)
    for column in columns:
        values, _ = pd.factorize(column[rows], use_na_sentinel=False)
        kinds, _ = pd.factorize(kinds * count + values)
        # Drop the rows that are already unique. With measurements, that is nearly all of them after
        # the first column.
        alike = _sizes(kinds) > 1
        rows, kinds = rows[alike], kinds[alike]
        if not len(rows):
            return first
    _, first_rows, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    first[rows] = rows[first_rows][kinds]
    return first


def _halves(sentences: pd.Index) -> list[Ints]:
    """Encode each half of each sentence. Where sentences match by chance, halves often do too."""
    halves = [(one[: len(one) // 2], one[len(one) // 2 :]) for one in sentences]
    return [pd.factorize(np.array(half, object))[0] for half in zip(*halves, strict=True)]


def _beyond_chance(columns: list[NDArray], sizes: Ints, repeated: Bools) -> bool:
    """Whether more than twice as many rows are repeated as the near matches predict."""
    if not (found := int(repeated.sum())):
        return False
    if len(columns) == 1 and _is_precise(columns[0]):
        # One column has no near matches. Its two closest values show the precision of the data.
        gaps = np.diff(np.unique(columns[0][~np.isnan(columns[0])]))
        return _unlikely(found, (gaps.min() / gaps).sum())
    whole = np.zeros(len(sizes), np.uint64)
    for place, column in enumerate(columns):
        whole += _hashes(column, place)
    matches, expected = np.zeros(len(sizes)), 0.0  # matches expected by chance: per row, and in all
    for place in np.unique(np.linspace(0, len(columns) - 1, COLUMNS_TRIED).astype(int))[::-1]:
        rest = pd.factorize(whole - _hashes(columns[place], int(place)))[0]
        if (_sizes(rest) == sizes).all():
            continue
        matches = np.maximum(matches, _chance_matches(rest, columns[place], sizes))
        expected = -np.expm1(-matches[repeated | (sizes == 1)]).sum()
        if found <= 2 * expected:
            return False
    return _unlikely(found, expected)


def _unlikely(found: int, expected: float) -> bool:
    return bool(pdtrc(found // 2 - 1, expected / 2) < 0.01)  # matches come in pairs


def _hashes(column: NDArray, place: int) -> NDArray:
    """Hash a column. The sum over columns identifies a row, and one column can be subtracted."""
    return pd.util.hash_array(column + 0.0) * np.uint64(2 * place + 1)


def _chance_matches(rest: Ints, column: NDArray, sizes: Ints) -> Floats:
    """Estimate each row's chance matches: its near matches in a column, times its value's odds.

    If columns are correlated, the values adjacent to the row's own give the better estimate.
    """
    ranks = pd.factorize(column, sort=True, use_na_sentinel=False)[0] + ADJACENT
    counts = np.bincount(ranks, minlength=ranks.max() + ADJACENT + 1)
    cells = rest * len(counts) + ranks
    tally = pd.Series(cells).value_counts(sort=False)
    steps = [step for step in range(-ADJACENT, ADJACENT + 1) if step]
    close = sum(tally.reindex(cells + step, fill_value=0).to_numpy() for step in steps)
    nearby = close / np.maximum(sum(counts[ranks + step] for step in steps), 1)
    anywhere = (_sizes(rest) - sizes) / np.maximum(len(rest) - counts[ranks], 1)
    return np.maximum(nearby, anywhere) * (counts[ranks] - 1)


def _is_precise(column: NDArray) -> bool:
    """Whether a column has many values, written so precisely that chance matches are unlikely."""
    values = np.unique(column[~np.isnan(column)]).astype(float)
    many = len(values) > max(COMMON_STATE, len(column) / 20)
    return bool(many and np.ptp(values) > 50 * len(values) * np.diff(values).min())


def _sizes(kinds: Ints) -> Ints:
    """For each row, count the rows that have the same code."""
    return np.bincount(kinds)[kinds]
