"""Rules for single columns that leak the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from knn_core.datasets.association import (
    anything_predicts,
    is_power_law,
    lies_in_a_gap,
    target_values_of,
    values_of,
)
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import left_out
from knn_core.scoring.dependence import is_monotonic
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import quoted

FEWEST_ROWS = 20  # below this, a perfect match may well be luck


def leak_findings(
    draft: Draft, found: dict[Column, str], surely: bool = False
) -> Iterator[Finding]:
    """Leave these columns out, unless no other feature predicts the target."""
    rest = [column for column in draft.features if column not in found]
    if found and rest:
        helped = anything_predicts(draft, rest, chance=0.01)
        # Noise may seem to help, and a measurement that is left out may be the x of y = x².
        sure = helped and anything_predicts(draft, rest, chance=0.0001)
        for column, evidence in found.items():
            doubtful = not (sure if column.is_measure and column.distinct > 20 else helped)
            yield left_out(draft, column, evidence, applied=helped or surely, doubtful=doubtful)


def recodings(draft: Draft) -> Iterator[Finding]:
    answers, target = target_values_of(draft), draft.target_column.sample
    found = {}
    for column in draft.having("numeric", "binary", "category", "ordered"):
        if draft.is_regression:
            evidence = _recodes_numbers(column.sample, answers)
        else:
            evidence = _recodes_classes(column.sample, target)
        if evidence:
            found[column] = evidence
    yield from leak_findings(draft, found)


def same_classes(a: Column, b: Column) -> bool:
    """Whether two columns divide the rows into the same few groups."""
    left, right = _both_known(a.codes, b.codes)
    groups = len(pd.unique(left))
    if not 1 < groups <= len(left) / 2 or len(left) < 8:
        return False
    # Two columns that are nearly all zeros may agree on their one or two other rows by chance.
    varied = len(left) - np.bincount(left).max() >= 3
    return varied and groups == len(pd.unique(right)) == _pairs(left, right)


def _recodes_classes(column: Column, target: Column) -> str | None:
    if column.is_continuous or column.filled < max(2 * column.distinct, target.filled / 2):
        return None
    if same_classes(column, target):
        return "the column is the target with different labels"
    own, classes = _both_known(column.codes, target.codes)
    values, labels, pairs = len(pd.unique(own)), len(pd.unique(classes)), _pairs(own, classes)
    if len(own) < max(FEWEST_ROWS, 3 * pairs) or min(values, labels) < 2:
        return None
    if pairs == values and not column.is_measure:
        return "each value of the column belongs to only one class of the target"
    if pairs == labels and _named_after(column, target):
        return "the column follows from the target, and is named after it"
    return None


def _named_after(column: Column, target: Column) -> bool:
    """Like `species_group`, or `is_setosa`."""
    labels = [label.casefold() for label in target.labels.categories[:100] if len(label) > 2]
    name = " ".join(column.words)
    return {*target.words} <= {*column.words} or any(label in name for label in labels)


def _recodes_numbers(column: Column, answers: Floats) -> str | None:
    own = values_of(column, column.is_measure)
    first = ~np.isnan(own[:200] + answers[:200])  # these are enough to rule out most columns
    if column.is_measure and not _is_monotonic_in(own[:200][first], answers[:200][first]):
        return None
    known = ~np.isnan(own + answers)
    own, answers = own[known], answers[known]
    if len(own) < FEWEST_ROWS or not np.ptp(own) or not np.ptp(answers):
        return None
    if not column.is_measure:  # order the categories by their mean target
        means = np.bincount(own.astype(int), answers) / np.maximum(np.bincount(own.astype(int)), 1)
        if column.distinct > len(own) / 3:
            return None
        own = means[own.astype(int)]
    if not (_is_monotonic_in(own[:200], answers[:200]) and _is_monotonic_in(own, answers)):
        return None
    bands = pd.Series(answers).groupby(own).agg(["min", "max"]).sort_values(["min", "max"])
    low, high = bands["min"].to_numpy(), bands["max"].to_numpy()
    if (low == high).all() or len(bands) > len(own) / 3:
        # Any two trends rise together, as the year does with the CO₂ in the air. So can a few rows
        # of two similar measurements, if they have ties.
        weak = is_monotonic(np.diff(answers)) or (len(own) < 50 and (low < high).any())
        if weak and not is_power_law(own, answers):
            return None
        return "the column sorts the rows in exactly the same order as the target, or its reverse"
    # Groups may simply differ a lot, and then there are gaps between them.
    apart = len(bands) > 1 and (low[1:] > high[:-1]).all()
    if apart and np.mean([lies_in_a_gap(answers, cut) for cut in high[:-1][:20]]) < 0.5:
        return "the column is the target divided into ranges"
    return None


def _is_monotonic_in(a: Floats, b: Floats) -> bool:
    """Whether one only rises, or only falls, with the other, as a rounded or logged copy does."""
    steps = [np.diff(b[np.lexsort((sign * b, a))]) * sign for sign in (1, -1)]
    return any((step >= 0).all() for step in steps)


def filled_for_one_class(draft: Draft) -> Iterator[Finding]:
    """Find columns that only one class has, such as a salary for the people who were hired."""
    if draft.is_regression:
        return
    target = draft.target_column.sample
    known = target.codes >= 0
    classes = target.codes[known]
    for column in draft.features:
        if column.filled == len(column.cells):
            continue
        filled = column.sample.cells.notna().to_numpy()[known]
        for rows, state in ((filled, "filled"), (~filled, "blank")):
            if rows.sum() < 10:
                continue
            label = np.bincount(classes[rows]).argmax()
            among = classes == label
            # Nearly all of these rows are in the class, they are much of it, and it is not luck.
            pure = (rows & ~among).sum() <= 0.02 * rows.mean() * (~among).sum()
            if pure and rows[among].mean() >= 0.3 and rows.mean() * (~among).sum() >= 7:
                name = quoted(target.cells.iloc[np.argmax(target.codes == label)])
                evidence = (
                    f"{quoted(column.name)} is {state} only where {quoted(target.name)} is {name}"
                )
                yield left_out(draft, column, evidence, applied=False, doubtful=True)
                break


def near_copies(draft: Draft) -> list[Column]:
    """The features that alone give a regression's target almost exactly.

    A good measurement can do that too, so they get a warning and are kept.
    """
    answers, found = target_values_of(draft), []
    # Shuffled: rows with equal values would otherwise stay in the file's order, and a file sorted
    # by its target would make any column look perfect.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(answers)))[:2000]
    for column in draft.having("numeric", "category", "ordered"):
        own = values_of(column, column.is_measure)[rows]
        ordered = answers[rows][np.argsort(own, kind="stable")][: np.count_nonzero(~np.isnan(own))]
        enough = len(ordered) >= max(FEWEST_ROWS, len(rows) / 2)
        if enough and np.mean(np.diff(ordered) ** 2) < 0.02 * 2 * ordered.var():
            found.append(column)
    return found


def _both_known(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    known = (left >= 0) & (right >= 0)
    return left[known], right[known]


def _pairs(left: Ints, right: Ints) -> int:
    return len(pd.unique(left * (right.max(initial=0) + 1) + right))
