"""Rules for what a column holds, beyond plain numbers and categories."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knn_core.datasets.columns import MOST_CLASSES, Column
from knn_core.datasets.conversions import SEPARATORS, answers_in, is_tick_box
from knn_core.datasets.findings import Draft, Finding, as_role
from knn_core.datasets.orders import usual_order
from knn_core.datasets.roles import CONSTANT, EMPTY, MOST_CATEGORIES, Guess
from knn_core.support.wording import as_given, counted, quoted

MOST_ANSWERS = 200
CELLS_READ = 300  # different ones, which are enough to judge a column of text by


def plain_role(column: Column) -> Guess:
    """A column's role before any rule."""
    if column.is_measure:
        return Guess("numeric", "numbers" if column.is_numbers else "nearly all numbers")
    kind = "declared as categories" if column.is_nominal else "text"
    return Guess("category", f"{kind}, with {counted(column.distinct, 'value')}")


def usable_role(column: Column, role: str) -> str:
    """How a column that was left out can serve as a feature, given the role that it had."""
    if column.is_dates:
        return "numeric"
    too_wide = role in ("category", "ordered") and column.distinct > MOST_CLASSES
    return "text" if too_wide else role


def left_out(draft: Draft, column: Column, evidence: str, **options: bool) -> Finding:
    back = as_role(column.name, usable_role(column, draft.roles[column.name].choice))
    return replace(draft.finding(column, "ignored", evidence, **options), undo=back)


def several_answers(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category", "numeric"):
        if column.is_numbers or column.is_nominal or column.is_dates:
            continue
        cells = _some_cells(column)
        if separator := next((mark for mark in SEPARATORS if _are_lists(cells, mark)), None):
            example = next(cell for cell in cells if separator in cell)
            found = draft.finding(column, "multiple", f"cells like {quoted(example)} are lists")
            yield replace(found, undo=as_role(column.name, usable_role(column, "category")))


def _are_lists(cells: list[str], separator: str) -> bool:
    """Whether few answers make many combinations. In "Leeds, UK" each part keeps its place."""
    if sum(separator in cell for cell in cells) < max(2, len(cells) / 4):
        return False
    lists = [answers_in(cell, separator) for cell in cells]
    first = {answers[0] for answers in lists if answers}
    later = {answer for answers in lists for answer in answers[1:]}
    count = len(first | later)
    repeating = sum(len({*answers}) < len(answers) for answers in lists)
    return (
        count <= min(MOST_ANSWERS, sum(map(len, lists)) / 1.5)
        and len(first & later) >= count / 4
        and repeating <= len(lists) / 50
    )


def sentences(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category"):
        if column.is_nominal or column.is_dates or not has_too_many_values(column):
            continue
        cells = _some_cells(column)
        words = [word for cell in cells for word in cell.split() if word[0].isalpha()]
        # Nearly every word of a name, a title or an address starts with a capital.
        capitals = sum(word[0].isupper() for word in words) / max(len(words), 1)
        if len(words) >= (3 if capitals < 0.5 else 8) * len(cells):
            evidence = f"its cells are sentences, of about {round(len(words) / len(cells))} words"
            found = draft.finding(column, "text", evidence)
            yield replace(found, undo=as_role(column.name, "ignored"))


def has_too_many_values(column: Column) -> bool:
    """Whether too few rows share a value for the values to be categories."""
    some = column.sample
    if some.distinct > 4 and column.variety > 0.7:
        return True
    return some.distinct > (MOST_CLASSES if column.is_nominal else MOST_CATEGORIES)


def _some_cells(column: Column) -> list[str]:
    levels = column.sample.labels.categories
    return list(levels[:: len(levels) // CELLS_READ + 1])


def durations(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric"):
        if column.is_durations and len(read := np.flatnonzero(~np.isnan(column.numbers))):
            cell, number = column.cells.iloc[read[0]], as_given(column.numbers[read[0]])
            found = draft.finding(column, "numeric", f"a time like {quoted(cell)} is {number}")
            yield replace(found, undo=as_role(column.name, "ignored"))


def yes_or_no(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric", "category"):
        if is_tick_box(column):
            found = draft.finding(column, "binary", "a cell is either ticked or blank")
            yield replace(found, undo=as_role(column.name, "category"))
        elif (
            column.is_whole
            and column.low >= 0
            and column.high <= 1
            and not (column.numbers % 1 > 0).any()
        ):
            yield draft.finding(column, "binary", "the only values are 0 and 1")


def ordered_words(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category"):
        if column.is_nominal:
            ordered = column.cells.cat.ordered
        else:
            # A blank has no place in an order, so a common one is worth more than the order.
            few = column.sample.distinct <= MOST_CATEGORIES
            mostly_filled = column.filled >= 0.8 * len(column.cells)
            ordered = few and mostly_filled and usual_order([*column.respelt[0].categories])
        if ordered:
            order = ", ".join(draft.order(column.name)[:20])
            yield draft.finding(column, "ordered", f"the values run {order}")


def constants(draft: Draft) -> Iterator[Finding]:
    for column in draft.features:
        if not column.filled:
            found = draft.finding(column, "ignored", EMPTY)
            yield replace(found, undo=as_role(column.name, "category"))
        elif column.filled == len(column.cells) > 1 and is_constant(column):
            yield left_out(draft, column, CONSTANT)


def is_constant(column: Column) -> bool:
    """Numbers may differ by the rounding of a sum, as a total of proportions does."""
    if column.is_numbers:
        return column.high - column.low <= (0 if column.is_whole else 1e-14 * abs(column.high))
    return column.sample.distinct <= 1 and column.distinct == 1


def marginal_notes(draft: Draft) -> Iterator[Finding]:
    """Such as sums that someone typed beside a spreadsheet's table."""
    if not draft.target_column.is_unnamed:  # or else the table has no names at all
        for column in draft.features:
            if column.is_unnamed and column.filled < len(column.cells) / 10:
                yield left_out(draft, column, "it has no name, and is nearly empty")


def dates(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric", "category", "ordered"):
        if column.is_dates:
            yield left_out(draft, column, "dates, which new rows would lie beyond")
