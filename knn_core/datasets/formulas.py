"""The rule for columns whose sum, difference, product, ratio or mean is the target.

Other exact formulas are not reported: synthetic data often has one, and learning it is the task.
"""

from collections.abc import Iterator

import numpy as np

from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.leaks import FEWEST_ROWS, leak_findings
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import listed, quoted

ROWS, ROWS_FOR_PAIRS = 400, 50
MOST_FORMULAS = 3


def formulas(draft: Draft) -> Iterator[Finding]:
    target = draft.target_column
    if not target.is_measure or target.sample.distinct <= 2:
        return
    columns, found = draft.having("numeric", "binary"), dict[Column, str]()
    for _ in range(MOST_FORMULAS):
        parts, evidence = _parts(target, [column for column in columns if column not in found])
        if not parts:
            break
        found |= dict.fromkeys(parts, evidence)
    # Among many columns, two that add up to the target are a leak whatever the others predict.
    yield from leak_findings(draft, found, surely=len(draft.features) - len(found) > 2)


def _parts(target: Column, columns: list[Column]) -> tuple[list[Column], str]:
    """The columns to leave out so that a formula no longer gives the target, and the evidence."""
    if len(columns) < 2:
        return [], ""
    rows = np.flatnonzero(~np.isnan(target.sample.numbers))
    rows = np.random.default_rng(0).permutation(rows)[:ROWS]
    if len(rows) < FEWEST_ROWS:
        return [], ""
    values = np.column_stack([column.sample.numbers[rows] for column in (*columns, target)])
    positive = np.where(values > 0, values, np.nan)
    # Logarithms turn a product into a sum. Differences between rows are rid of any constant.
    for how, terms, slope in (
        ("adding or subtracting", values, np.ones_like(values)),
        ("multiplying or dividing", np.log(positive), 1 / positive),
    ):
        steps = np.diff(terms, axis=0)
        unit = np.fmax.reduce(np.abs(steps[:, -1]))
        if not unit > 1e-100:
            continue
        steps = np.clip(steps / unit, -1e9, 1e9)  # no part is so much larger than the whole
        for places, weights in _candidates(steps[:, :-1], steps[:, -1]):
            used, weights = np.append(places, -1), np.append(weights, -1)
            slack = (slope[:, used] * _rounding(values[:, used])) @ np.abs(weights)
            if _holds(steps[:, used] * weights, (slack[1:] + slack[:-1]) / unit):
                names = listed([quoted(columns[place].name) for place in sorted(places)])
                # What is subtracted or divided by may well be known beforehand, as a cost is.
                parts = [columns[place] for place in sorted(places[weights[:-1] > 0])]
                parts = parts or [columns[place] for place in sorted(places)]
                if terms is not values:
                    parts = [max(reversed(parts), key=_likeness_to_a_ratio)]
                return parts, f"the target can be computed by {how} {names}"
    return [], ""


def _likeness_to_a_ratio(column: Column) -> tuple[bool, bool, int]:
    """Rank likely ratios highest: a price per square metre was computed from the price."""
    named = bool({"per", "rate", "ratio"} & {*column.words}) or "/" in str(column.name)
    return named, not column.is_whole, column.sample.distinct


def _candidates(X: Floats, y: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield likely formulas: the best pairs of columns, and then a least-squares fit of all."""
    rows = np.flatnonzero(~np.isnan(y))[:ROWS_FOR_PAIRS]
    known = 1.0 * ~np.isnan(X[rows])
    some = np.nan_to_num(X[rows])
    left, shared = (y[rows, None] - some) * known, known.T @ known
    squares, across = (left**2).T @ known + known.T @ some**2, 2 * left.T @ some
    np.fill_diagonal(shared, 0)
    for sign in (1, -1):
        errors = np.where(shared >= 5, (squares - sign * across) / np.maximum(shared, 1), np.inf)
        if np.isfinite(errors.min()):
            yield np.array(np.unravel_index(errors.argmin(), errors.shape)), np.array([1, sign])

    places = np.flatnonzero(np.isnan(X[~np.isnan(y)]).mean(axis=0) < 0.15)
    whole = ~np.isnan(X[:, places].sum(axis=1) + y)
    X, y = X[whole][:, places], y[whole]
    if not 2 <= len(places) < len(y) - 10:
        return
    sizes = np.linalg.norm(X, axis=0)
    effects = np.linalg.lstsq(X / np.where(sizes, sizes, 1), y)[0]
    noise = np.linalg.norm(X / np.where(sizes, sizes, 1) @ effects - y)
    if (kept := np.abs(effects) > max(3 * noise, 1e-6 * np.linalg.norm(y))).sum() >= 2:
        weights = np.linalg.lstsq(X[:, kept], y)[0]
        yield places[kept], np.sign(weights)
        if (weights > 0).all() and abs(weights.sum() - 1) < 0.01:  # a mean, weighted or not
            yield places[kept], weights


def _rounding(values: Floats) -> Floats:
    """For each column, how far a value may lie from what it was before it was written down."""
    slack = 1e-7 * np.nan_to_num(np.fmax.reduce(np.abs(values)))
    for decimals in range(6, -1, -1):
        exact = ~(np.abs(values - values.round(decimals)) > 1e-12 * np.abs(values)).any(axis=0)
        slack[exact] = 0.5 * 10.0**-decimals
    return slack


def _holds(terms: Floats, slack: Floats) -> bool:
    """Whether the terms add up to nothing but rounding, and each of them is needed for that."""
    known = ~np.isnan(terms.sum(axis=1))
    if known.sum() < max(FEWEST_ROWS - 1, len(terms) / 4):
        return False
    errors = np.abs(terms[known].sum(axis=1))
    close = errors <= slack[known] * 1.001
    smallest_term = np.abs(terms[known]).mean(axis=0).min()
    return bool(close.mean() >= 0.95 and errors[close].mean() < 0.1 * smallest_term)
