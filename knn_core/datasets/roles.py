"""Guesses at each column's role, each with its reason.

They lean towards leaving a column out, since an id or a recoded target flatters the score.
"""

import re
from dataclasses import dataclass

import numpy as np

from knn_core.datasets import giveaways
from knn_core.datasets.columns import Column, merge_slips
from knn_core.datasets.flags import is_split_flag, is_usable_split
from knn_core.datasets.orders import usual_order
from knn_core.datasets.parts import parts_of
from knn_core.support.wording import counted

FEATURE_ROLES = ("numeric", "binary", "category", "ordered")
SPLIT_ROLES = ("split", "group", "time")  # each for one column at most
ROLES = (*FEATURE_ROLES, "ignored", *SPLIT_ROLES)
MOST_CATEGORIES = 60  # by default; each becomes a column
NOTHING_TO_USE = EMPTY, CONSTANT, DATES = "it is empty", "it has only one value", "dates or times"

TARGET_WORDS = {"target", "label", "labels", "class", "outcome", "response", "y"}
ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "identifier"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "#", "code", "index", "idx", "key", "row", "serial"}
# What a table may have several rows about. As a column's whole name, each says which one.
SUBJECT_WORDS = {
    *("subject", "subj", "patient", "participant", "person", "individual", "respondent"),
    *("speaker", "writer", "user", "customer", "client", "student", "employee", "player"),
    *("account", "household", "animal", "mouse", "specimen", "device", "session", "recording"),
    *("volunteer", "author", "donor", "driver"),
}
MEASURE_WORDS = {
    *("amount", "income", "revenue", "salary", "wage", "price", "cost", "sales", "value", "total"),
    *("balance", "budget", "profit", "population", "area", "volume", "views", "mileage", "age"),
}
# Words that only happen to end as userid does.
ENDS_IN_ID = re.compile(
    r".*(aid|[^t]oid|acid|[lqs]uid|lipid|rapid|solid|humid|valid|[bg]rid|morbid|turbid|amid|covid)"
    r"|(max|min|over|under)?bid|mid|lid|kid|arid|rigid"
)


@dataclass(frozen=True)
class Guess:
    """A choice, and why it was made."""

    choice: str
    reason: str
    rivals: tuple[str, ...] = ()  # the other candidates, where the reason is weak


def guess_roles(columns: list[Column], target: Column, task: str) -> dict[str, Guess]:
    """The role of every column but the target."""
    others = [column for column in columns if column is not target]
    faults = {
        column: unfit(column, column is columns[0])
        or giveaways.recoding(column.sample, target.sample, task)
        for column in others
    }
    if all(faults.values()):
        # With nothing else to go on, x = 1, 2, 3… is a measurement after all.
        for column in others:
            plain = column.is_numbers or column.variety <= 0.5
            if plain and column.filled and not named_id(column) and not is_split_flag(column):
                faults[column] = None
    features = [column for column in others if not faults[column]]
    parts, reason = parts_of(target, [column for column in features if column.is_measure])
    if len(parts) < len(features):  # or else the formula is all that there is to learn
        faults |= dict.fromkeys(parts, reason)
    roles = {
        column.name: Guess("ignored", fault) if (fault := faults[column]) else feature_role(column)
        for column in others
    }
    for column in others:
        if faults[column] and is_split_flag(column) and is_usable_split(column, target):
            return roles | {column.name: Guess("split", "the file's own train/test flag")}
    return roles


def feature_role(column: Column) -> Guess:
    """How a column would serve, were it a feature."""
    if not column.is_measure:
        if column.sample.distinct <= MOST_CATEGORIES and usual_order(
            list(merge_slips(column.labels)[0].categories)
        ):
            return Guess("ordered", "words on a common scale")
        return Guess("category", f"text, with {counted(column.distinct, 'value')}")
    if column.is_whole and all(
        np.isin(some.numbers[~np.isnan(some.numbers)], (0, 1)).all()
        for some in (column.sample, column)
    ):
        return Guess("binary", "only 0 and 1")
    return Guess("numeric", "numbers" if column.is_numbers else "nearly all numbers")


def unfit(column: Column, first: bool) -> str | None:
    """Why a column should be neither the target nor a feature, if it should not."""
    rows, some = len(column.cells), column.sample
    if not column.filled:
        return EMPTY
    if is_split_flag(column):
        return "a train/test flag, which you can mark as the split"
    if named_id(column):
        return "an id, by its name"
    if column.is_dates:
        return DATES
    if some.distinct == 1 and column.distinct == 1 and rows > 1:
        return CONSTANT
    if column.is_numbers and not column.is_whole and _level(some) and _level(column):
        return CONSTANT
    if column.is_numbers and (numbering := _numbering(column, first)):
        return numbering
    if not column.is_measure and (
        column.distinct > MOST_CATEGORIES or (some.distinct > 4 and column.variety > 0.7)
    ):
        kind = "names, ids or free text" if column.variety > 0.5 else "too many categories"
        return f"{kind}: {column.distinct:,} different values"
    if column.filled < 0.4 * rows and not set(column.words) & TARGET_WORDS:
        return f"{1 - column.filled / rows:.0%} of it is missing"
    return None


def _level(column: Column) -> bool:
    """Whether numbers differ only by the rounding of a sum, as proportions' total does."""
    low, high = np.fmin.reduce(column.numbers), np.fmax.reduce(column.numbers)
    return len(column.cells) > 1 and bool(high - low <= 1e-14 * abs(high))


def named_id(column: Column) -> bool:
    words = column.words
    if not words or (column.is_numbers and not column.is_whole):
        return False
    if (
        words[-1] in ID_WORDS
        or words[0] in ID_WORDS
        or words in (["row", "names"], ["unnamed", "0"])
    ):
        return True
    if words[-1] in {"zip", "zipcode", "postcode", "phone"} or words[-2:-1] in (
        ["zip"],
        ["postal"],
    ):
        return column.is_numbers or column.variety > 0.5
    if words[0] in SUBJECT_WORDS and {*words[1:]} <= NUMBERING_WORDS | {"name"}:
        # The subjects of a timetable are few, and are words.
        return column.sample.distinct >= (5 if column.is_numbers else 15)
    # Number of rooms is a measurement. Ticket number, different in every row, is not.
    if words[-1].removesuffix("id") in SUBJECT_WORDS and words[-1].endswith("id"):
        return True
    ends_in_id = words[-1].endswith("id") and not ENDS_IN_ID.fullmatch(words[-1])
    numbered = words[-1] in NUMBERING_WORDS or ends_in_id
    return numbered and column.variety > 0.8 and column.filled > 3


def _numbering(column: Column, first: bool) -> str | None:
    """Why whole numbers look like a way of telling rows apart, if they do."""
    rows = len(column.cells)
    if not column.is_whole or rows < 10 or column.filled < rows or column.sample.distinct < 10:
        return None
    values = column.numbers
    steps = np.diff(values)
    if column.variety >= 0.2 and max((steps == 1).mean(), (steps == -1).mean()) >= 0.9:
        return "a row number"
    if rows < 20 or column.variety < 0.8 or MEASURE_WORDS & {*column.words}:
        return None
    # Shuffled row numbers fill their range. So may a few ages, which is why it takes more rows.
    packed = np.ptp(values) < (3 * rows if rows >= 50 else rows)
    if packed and len(np.unique(values)) == rows:
        return "a row number"
    if (steps > 0).all() and (first or np.ptp(values) < 3 * rows) and np.ptp(steps):
        return "an id: whole numbers that rise from row to row"
    # Large amounts vary in length or are rounded; serial numbers do neither.
    digits = np.floor(np.log10(np.maximum(column.sample.numbers, 1))) + 1
    alike = digits.min() == digits.max() and digits[0] >= 8
    large = alike or (first and column.is_unnamed and np.median(digits) >= 6)
    if large and (column.sample.numbers % 10 == 0).mean() < 0.4:
        return "an id: long whole numbers, nearly all different"
    return None
