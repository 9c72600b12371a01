"""Rules for columns that identify rows or subjects, and do not describe them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from knn_core.datasets.association import explained_share, is_power_law, target_values_of
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import has_too_many_values, left_out

ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "identifier"}
POSTCODE_WORDS = {"zip", "zipcode", "postcode", "postal"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "#", "code", "index", "idx", "key", "row", "serial"}
# Subjects that may have several rows. A column with one of these names identifies the subject.
SUBJECT_WORDS = {
    *("subject", "subj", "patient", "participant", "person", "individual", "respondent"),
    *("speaker", "writer", "user", "customer", "client", "student", "employee", "player"),
    *("account", "household", "animal", "mouse", "specimen", "device", "session", "recording"),
    *("volunteer", "author", "donor", "driver"),
}
TIME_WORDS = {"time", "timestamp", "datetime", "date", "day", "week", "month", "year", "epoch"}
TIME_WORDS |= {"t", "ts", "period", "step", "seconds", "sec", "elapsed", "frame", "hour"}
MEASURE_WORDS = {
    *("amount", "income", "revenue", "salary", "wage", "price", "cost", "sales", "value", "total"),
    *("rank", "balance", "budget", "profit", "population", "area", "volume", "views", "mileage"),
    *("age", "dose"),
}
SHUFFLED = "it looks like a row number: all values differ, and they fill their range"
COUNTER = "the column looks like a row number, although it is related to the target"
FEWEST_IDS = 15  # fewer values that repeat are categories, unless they stand for subjects
MOST_DOUBTED_LABELS = 300  # scoring with more takes too long


def named_id(column: Column) -> bool:
    """Whether its name says that it is an id, and its values could be."""
    words = column.words
    if not words or (column.is_measure and not column.is_whole):
        return False
    exported = words in (["row", "names"], ["unnamed", "0"])
    if exported or {words[0], words[-1]} & (ID_WORDS | POSTCODE_WORDS):
        return True
    if _names_subjects(column):
        # The subjects of a timetable are few, and are words.
        return column.sample.distinct >= (5 if column.is_numbers else FEWEST_IDS)
    # Number of rooms is a measurement. Ticket number, different in every row, is not.
    numbers = words[-1] in NUMBERING_WORDS and words != ["number"]
    return numbers and column.variety > 0.9 and column.filled >= 10


def _names_subjects(column: Column) -> bool:
    first, *rest = column.words
    subject = first in SUBJECT_WORDS or re.sub("id$", "", first) in {*SUBJECT_WORDS, ""}
    return subject and {*rest} <= NUMBERING_WORDS | {"name", "id"}


def ids(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("numeric", "category", "ordered"):
        if not named_id(column):
            continue
        values = column.sample.distinct
        if column.variety > 0.7 or values >= (5 if _names_subjects(column) else FEWEST_IDS):
            yield _labels_left_out(
                draft, column, "its name and its many different values suggest an id"
            )
        elif column.is_numbers and not column.declared and values > 2:
            yield draft.finding(column, "category", "the name suggests that the numbers are codes")


def _labels_left_out(draft: Draft, column: Column, evidence: str) -> Finding:
    """Labels that repeat and predict, as a postcode may, could be categories after all."""
    some = column.sample
    if draft.has_target and some.variety <= 1 / 3 and some.distinct <= MOST_DOUBTED_LABELS:
        # If each label has only one target value, it is certainly an id.
        answers = pd.Series(target_values_of(draft)).groupby(some.codes).nunique()
        if (answers > 1).mean() > 0.1 and explained_share(draft, column, by=some.codes) > 0.1:
            evidence = (
                f"the {column.distinct} labels may be ids, although they are related to the target"
            )
            return draft.finding(column, "ignored", evidence, back="category", doubtful=True)
    return left_out(draft, column, evidence)


def row_numbers(draft: Draft) -> Iterator[Finding]:
    features = draft.features
    numbered = {column: why for column in features if (why := numbering(column, draft.columns))}
    if list(numbered.values()).count(SHUFFLED) > 2:  # rows are numbered once, so these are ranks
        numbered = {column: why for column, why in numbered.items() if why != SHUFFLED}
    if len(numbered) == len(features):
        return  # with no other feature, x = 1, 2, 3… must be a measurement
    for column, evidence in numbered.items():
        if draft.is_regression and is_power_law(column.sample.numbers, target_values_of(draft)):
            continue  # the x of a table of y = x²
        # It may be a measurement that was taken in even steps. That matters if it predicts.
        doubtful = not column.is_unnamed and explained_share(draft, column) > 0.1
        yield left_out(draft, column, COUNTER if doubtful else evidence, doubtful=doubtful)


def numbering(column: Column, columns: dict[object, Column]) -> str | None:
    """Why whole numbers look like a way of telling rows apart, if they do."""
    rows = len(column.cells)
    complete = column.is_numbers and column.is_whole and column.filled == rows
    if not complete or column.sample.distinct < 10:
        return None
    if column.variety <= 0.5 or (MEASURE_WORDS | TIME_WORDS) & {*column.words}:
        return None
    if column.low >= 1500 and column.high <= 2200:  # years, in any language
        return None
    steps, span = np.diff(column.numbers), column.high - column.low
    if max((steps == 1).mean(), (steps == -1).mean()) >= 0.9:
        return "it looks like a row number: it counts in steps of 1"
    if rows < 20 or column.variety < 0.8:
        return None
    # Shuffled row numbers fill their range. So may a few ages, which is why it takes more rows.
    if span < (3 * rows if rows >= 50 else rows) and column.distinct == rows:
        return SHUFFLED
    first = column is next(iter(columns.values()))
    if (steps > 0).all() and (first or span < 3 * rows) and np.ptp(steps):
        return "it looks like an id: its whole numbers rise from row to row"
    # Large amounts vary in length or are rounded; serial numbers do neither.
    digits = np.floor(np.log10(np.maximum(column.sample.numbers, 1))) + 1
    alike = digits.min() == digits.max() and digits[0] >= 8
    large = alike or (first and column.is_unnamed and np.median(digits) >= 6)
    if large and (column.sample.numbers % 10 == 0).mean() < 0.4:
        return "it looks like an id: it has long whole numbers, which nearly all differ"
    return None


def names(draft: Draft) -> Iterator[Finding]:
    for column in draft.having("category"):
        if has_too_many_values(column):
            kind = "looks like names or ids" if column.variety > 0.5 else "has too many categories"
            evidence = f"it {kind}: {column.distinct:,} different values"
            yield _labels_left_out(draft, column, evidence)
