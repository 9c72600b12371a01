"""Rules for single columns that give the answer away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from knn_core.datasets.association import answers_of, anything_predicts, values_of
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import left_out
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import quoted

FEWEST_ROWS = 20  # below this, a perfect match may well be luck


def give_away(draft: Draft, found: dict[Column, str], surely: bool = False) -> Iterator[Finding]:
    """Leave these columns out, unless nothing else predicts: learning them is then the task."""
    rest = [column for column in draft.features if column not in found]
    if found and rest:
        helped = anything_predicts(draft, rest)
        for column, evidence in found.items():
            yield left_out(draft, column, evidence, applied=helped or surely, doubtful=not helped)


def recodings(draft: Draft) -> Iterator[Finding]:
    answers, target = answers_of(draft), draft.target_column.sample
    found = {}
    for column in draft.having("numeric", "binary", "category", "ordered"):
        if draft.is_regression:
            evidence = _recodes_numbers(column.sample, answers, target.is_whole)
        else:
            evidence = _recodes_classes(column.sample, target)
        if evidence:
            found[column] = evidence
    yield from give_away(draft, found)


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
    if column.distinct > column.filled / 2 or column.filled < target.filled / 2:
        return None
    if same_classes(column, target):
        return "it is the target under other names"
    own, classes = _both_known(column.codes, target.codes)
    values, labels, pairs = len(pd.unique(own)), len(pd.unique(classes)), _pairs(own, classes)
    if len(own) < max(FEWEST_ROWS, 3 * pairs) or min(values, labels) < 2:
        return None
    if pairs == values and not column.is_measure:
        return "it is a finer version of the target: each value belongs to one class"
    if pairs == labels and _named_after(column, target):
        return "it follows from the target, and is named after it"
    return None


def _named_after(column: Column, target: Column) -> bool:
    """Like `species_group`, or `is_setosa`."""
    labels = [label.casefold() for label in target.labels.categories[:100] if len(label) > 2]
    name = " ".join(column.words)
    return {*target.words} <= {*column.words} or any(label in name for label in labels)


def _recodes_numbers(column: Column, answers: Floats, whole: bool) -> str | None:
    own = values_of(column, column.is_measure)
    known = ~np.isnan(own + answers)
    own, answers = own[known], answers[known]
    if len(own) < FEWEST_ROWS or not np.ptp(own) or not np.ptp(answers):
        return None
    if not column.is_measure:  # words are put in the order of the first answer that each has
        _, first, places = np.unique(own, return_index=True, return_inverse=True)
        if len(first) > len(own) / 3:
            return None
        own = answers[first][places]
    if not _in_step(own, answers):
        return None
    bands = pd.Series(answers).groupby(own).agg(["min", "max"]).sort_values(["min", "max"])
    low, high = bands["min"].to_numpy(), bands["max"].to_numpy()
    if len(bands) > len(own) / 3 or (low == high).all():
        return "it rises or falls exactly in step with the target"
    # Groups may simply differ a lot. A cut leaves gaps no wider than those within the bands.
    gaps, usual = low[1:] - high[:-1], np.sort(np.diff(np.unique(answers)))[::-1]
    cut = (
        gaps.max(initial=0) <= (1 if whole else 0)
        or np.median(gaps) < usual[min(len(gaps), len(usual) - 1)]
    )
    return "it is the target cut into bands" if len(gaps) and gaps.min() > 0 and cut else None


def _in_step(a: Floats, b: Floats) -> bool:
    """Whether one only rises, or only falls, with the other, as a rounded or logged copy does."""
    for rows in (slice(200), slice(None)):  # the first few are enough to clear most columns
        steps = [np.diff(b[rows][np.lexsort((sign * b[rows], a[rows]))]) * sign for sign in (1, -1)]
        if not any((step >= 0).all() for step in steps):
            return False
    return True


def filled_for_one_class(draft: Draft) -> Iterator[Finding]:
    """Such as a salary, which only those who were hired have."""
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
                evidence = f"cells are {state} only where {quoted(target.name)} is {name}"
                yield left_out(draft, column, evidence, applied=False, doubtful=True)
                break


def near_copies(draft: Draft) -> list[Column]:
    """The features that alone give a regression's target all but exactly. They are no rule's
    business, since a good measurement does the same, but they deserve a warning.
    """
    answers, found = answers_of(draft), []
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
