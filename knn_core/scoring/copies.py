"""Which rows are copies of each other, and which only happen to share their values.

Three yes/no answers allow eight different rows, so a survey repeats itself with nothing copied.
Where rows match by chance, rows that match in all but one column are common too. Those near
misses say how many full matches to expect, and only matches well beyond that are copies.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from knn_core.scoring.features import Features
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.target import Target

MOST_PASTES = 5  # of a whole table
COLUMNS_TRIED = 12  # for near misses
NEXT = 2  # values on each side
CROWD = 10  # more equal rows than this may be a common state, such as all zeros


def copy_units(features: Features, target: Target) -> Ints:
    """A number for each row, shared by its copies: the place of the first of them."""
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
    crowd = (sizes_alike > CROWD) & ((sizes < sizes_alike) | (sizes > len(alone) / 10))
    repeated = (sizes > 1) & ~crowd
    counts = sizes[same == alone]
    pastes = int(np.gcd.reduce(counts))
    if 1 < pastes <= MOST_PASTES and len(counts) >= (3 if counts.max() == pastes else 10):
        # The whole table was repeated, so each row has one copy in each repeat.
        turn = pd.Series(same).groupby(same).cumcount().to_numpy()
        return first_equal([same, turn % (sizes // pastes)])
    # With few kinds of row to draw from, hardly any is drawn just once.
    few_kinds = (sizes == 1).mean() < 0.1 and not any(map(_is_fine, columns[:COLUMNS_TRIED]))
    # Rows with the same features that nearly always agree on a coarse target say no more by it.
    twins_agree = ((sizes_alike > 1) & ~crowd).sum() <= 1.5 * repeated.sum()
    if twins_agree and not _is_fine(target.values):
        sizes, repeated = sizes_alike, (sizes_alike > 1) & ~crowd
    else:
        columns.append(target.values)
    if few_kinds or not _beyond_chance(columns, sizes, repeated):
        return alone
    # Were only rows with the same answer kept together, a held-out row would meet, at distance
    # zero, just those of its twins that disagree with it. That is moot where most twins disagree.
    return np.where(crowd, alone, alike if twins_agree else same)


def first_equal(columns: list[NDArray]) -> Ints:
    """For each row, the first row that is equal to it in every column."""
    count = len(columns[0])
    first = np.arange(count)
    rows, kinds = first.copy(), np.zeros(count, np.int64)
    for column in columns:
        values, _ = pd.factorize(column[rows], use_na_sentinel=False)
        kinds, _ = pd.factorize(kinds * count + values)
        # Rows already unlike any other drop out: for measurements, nearly all at the first column.
        alike = _sizes(kinds) > 1
        rows, kinds = rows[alike], kinds[alike]
        if not len(rows):
            return first
    _, leaders, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    first[rows] = rows[leaders][kinds]
    return first


def _halves(sentences: pd.Index) -> list[Ints]:
    """Codes for their first and second halves: sentences that match by chance often half match."""
    halves = [(one[: len(one) // 2], one[len(one) // 2 :]) for one in sentences]
    return [pd.factorize(np.array(half, object))[0] for half in zip(*halves, strict=True)]


def _beyond_chance(columns: list[NDArray], sizes: Ints, repeated: Bools) -> bool:
    """Whether more than twice as many rows are repeated as near misses would lead one to expect."""
    if not (found := int(repeated.sum())):
        return False
    if len(columns) == 1 and _is_fine(columns[0]):
        # There are no near misses, but the closest two values show how coarsely all are written.
        gaps = np.diff(np.unique(columns[0][~np.isnan(columns[0])]))
        return _unlikely(found, (gaps.min() / gaps).sum())
    whole = np.zeros(len(sizes), np.uint64)
    for place, column in enumerate(columns):
        whole += _hashes(column, place)
    twins, expected = np.zeros(len(sizes)), 0.0  # that each row, and all, would have by chance
    for place in np.unique(np.linspace(0, len(columns) - 1, COLUMNS_TRIED).astype(int))[::-1]:
        rest = pd.factorize(whole - _hashes(columns[place], int(place)))[0]
        if (_sizes(rest) == sizes).all():
            continue
        twins = np.maximum(twins, _chance_twins(rest, columns[place], sizes))
        expected = -np.expm1(-twins[repeated | (sizes == 1)]).sum()
        if found <= 2 * expected:
            return False
    return _unlikely(found, expected)


def _unlikely(found: int, expected: float) -> bool:
    return bool(pdtrc(found // 2 - 1, expected / 2) < 0.01)  # matches come in pairs


def _hashes(column: NDArray, place: int) -> NDArray:
    """Their sum over the columns tells rows apart, and one column is easily taken out of it."""
    return pd.util.hash_array(column + 0.0) * np.uint64(2 * place + 1)


def _chance_twins(rest: Ints, column: NDArray, sizes: Ints) -> Floats:
    """For each row, its near misses in one column, times the odds of its own value there.

    Where columns are related, the values next to its own are the better guide.
    """
    ranks = pd.factorize(column, sort=True, use_na_sentinel=False)[0] + NEXT
    counts = np.bincount(ranks, minlength=ranks.max() + NEXT + 1)
    cells = rest * len(counts) + ranks
    tally = pd.Series(cells).value_counts(sort=False)
    steps = [step for step in range(-NEXT, NEXT + 1) if step]
    close = sum(tally.reindex(cells + step, fill_value=0).to_numpy() for step in steps)
    nearby = close / np.maximum(sum(counts[ranks + step] for step in steps), 1)
    anywhere = (_sizes(rest) - sizes) / np.maximum(len(rest) - counts[ranks], 1)
    return np.maximum(nearby, anywhere) * (counts[ranks] - 1)


def _is_fine(column: NDArray) -> bool:
    """Whether a column has many values, written too precisely to meet by chance."""
    values = np.unique(column[~np.isnan(column)]).astype(float)
    many = len(values) > max(CROWD, len(column) / 20)
    return bool(many and np.ptp(values) > 50 * len(values) * np.diff(values).min())


def _sizes(kinds: Ints) -> Ints:
    """For each row, how many rows are of its kind."""
    return np.bincount(kinds)[kinds]
