"""Rules for what a column holds, beyond plain numbers and categories."""

import re
from collections.abc import Iterator

import numpy as np

from knn_core.datasets.association import explained_share
from knn_core.datasets.columns import MOST_CLASSES, Column
from knn_core.datasets.conversions import is_tick_box, is_zero_or_one, separator_of, some_cells
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.orders import usual_order
from knn_core.datasets.roles import CONSTANT, EMPTY, MOST_CATEGORIES, Guess
from knn_core.datasets.times import has_days
from knn_core.support.wording import as_given, counted, quoted

# Thai, Japanese and Chinese have no spaces, and about two characters to a word.
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|(?<!\S)[^\W\d_]")


def plain_role(column: Column) -> Guess:
    """A column's role before any rule."""
    if column.is_measure:
        return Guess("numeric", "numbers" if column.is_numbers else "nearly all numbers")
    kind = "declared as categories" if column.is_nominal else "text"
    return Guess("category", f"{kind}, with {counted(column.distinct, 'value')}")


def usable_role(column: Column, role: str) -> str:
    """How a column that was left out can serve as a feature, given the role that it had."""
    if has_days(column):
        return "numeric"
    too_wide = role in ("category", "ordered") and column.distinct > MOST_CLASSES
    return "text" if too_wide else role


def left_out(draft: Draft, column: Column, evidence: str, **options: bool) -> Finding:
    back = usable_role(column, draft.roles[column.name].choice)
    return draft.finding(column, "ignored", evidence, back, **options)


def several_answers(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category", "numeric"):
        if column.is_numbers or column.is_nominal or column.is_dates:
            continue
        if separator := separator_of(column):
            example = quoted(next(cell for cell in some_cells(column) if separator in cell))
            back = usable_role(column, "category")
            yield draft.finding(column, "multiple", f"cells such as {example} are lists", back)


def sentences(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category"):
        if column.is_nominal or column.is_dates or not has_too_many_values(column):
            continue
        cells = some_cells(column)
        words = WORD.findall(" ".join(cells))
        # Nearly every word of a name, a title or an address starts with a capital.
        capitals = sum(word[0].isupper() for word in words) / max(len(words), 1)
        if len(words) >= (3 if capitals < 0.5 else 6) * len(cells):
            evidence = f"the cells are sentences of about {round(len(words) / len(cells))} words"
            yield draft.finding(column, "text", evidence, back="ignored")


def has_too_many_values(column: Column) -> bool:
    """Whether too few rows share a value for the values to be categories."""
    some = column.sample
    if some.distinct > 4 and column.variety > 0.7:
        return True
    return some.distinct > (MOST_CLASSES if column.is_nominal else MOST_CATEGORIES)


def durations(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric"):
        if column.is_durations and len(read := np.flatnonzero(~np.isnan(column.numbers))):
            cell, number = quoted(column.cells.iloc[read[0]]), as_given(column.numbers[read[0]])
            evidence = f"a time such as {cell} is read as {number} {column.clock.unit_name}"
            yield draft.finding(column, "numeric", evidence, "ignored")


def yes_or_no(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric", "category"):
        if is_tick_box(column):
            yield draft.finding(column, "binary", "each cell is either marked or blank", "category")
        elif column.is_whole and column.high <= 1 and is_zero_or_one(column.numbers):
            yield draft.finding(column, "binary", "the only values are 0 and 1")


def ordered_words(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category"):
        if column.is_nominal:
            ordered = column.cells.cat.ordered
        else:
            few = column.sample.distinct <= MOST_CATEGORIES
            ordered = few and usual_order([*column.respelt[0].categories])
            # An order has no place for blanks. If they are common or predict the target, keeping
            # them as a category is more useful than the order.
            if ordered and (blank := column.sample.codes < 0).any():
                ordered = blank.mean() <= 0.2 and explained_share(draft, column, by=blank) < 0.05
        if ordered:
            order = ", ".join(draft.order(column.name)[:20])
            yield draft.finding(column, "ordered", order)


def constants(draft: Draft) -> Iterator[Finding]:
    for column in draft.features:
        if not column.filled:
            yield draft.finding(column, "ignored", EMPTY, back="category")
        elif column.filled == len(column.cells) > 1 and is_constant(column):
            yield left_out(draft, column, CONSTANT)


def is_constant(column: Column) -> bool:
    """Numbers may differ by the rounding of a sum, as a total of proportions does."""
    if column.is_numbers:
        return column.high - column.low <= (0 if column.is_whole else 1e-14 * abs(column.high))
    return column.sample.distinct <= 1 and column.distinct == 1


def marginal_notes(draft: Draft) -> Iterator[Finding]:
    """Leave out notes, such as sums that someone typed beside a spreadsheet's table."""
    named = [draft.target_column] if draft.has_target else draft.other_columns
    if not all(column.is_unnamed for column in named):  # or else the table has no names at all
        for column in draft.features:
            if column.is_unnamed and column.filled < len(column.cells) / 10:
                yield left_out(draft, column, "it has no name, and is nearly empty")


def dates(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric", "category", "ordered"):
        if column.is_dates:
            yield left_out(draft, column, "it holds dates, and new rows would have later dates")


def only_dates(draft: Draft) -> Iterator[Finding]:
    if not draft.features:
        for column in filter(has_days, draft.having("ignored")):
            if not is_constant(column):
                evidence = "no other feature is left, so the dates are read as days since 1970"
                yield draft.finding(column, "numeric", evidence)
