"""Guesses at the target, the task and each column's role, each with its reason.

They lean towards leaving a column out, since an id or a recoded target flatters the score.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from knn_core.datasets import giveaways
from knn_core.datasets.columns import Column
from knn_core.support.checks import Bools, InputError
from knn_core.support.wording import counted, listed, quoted

ROLES = ("numeric", "category", "ignored", "split", "group")
MOST_CATEGORIES = 60  # by default; each becomes a column
MOST_CLASS_CODES = 20  # more whole numbers than this are taken for an amount

TARGET_WORDS = {"target", "label", "labels", "class", "outcome", "response", "y"}
CLASS_WORDS = {
    *("class", "classe", "clase", "klasse", "label", "labels", "category", "kind", "species"),
    *("variety", "cultivar", "diagnosis", "digit"),
}
OUTCOME_WORDS = CLASS_WORDS | {
    *("survived", "died", "death", "churn", "churned", "exited", "attrition", "fraud", "spam"),
    *("approved", "admitted", "passed", "purchased", "result", "quality", "disease"),
}
AMOUNT_WORDS = {"price", "sales", "salary", "charges", "yield", "mpg"}
ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "identifier"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "#", "code", "index", "idx", "key", "row", "serial"}
SPLIT_NAME = re.compile(
    r"((is|in|for|cv|k|data) ?)?(train(ing)?|test(ing)?|split|fold|holdout|partition|validation)"
    r"( ?(test|split|set|flag|id))*"
)
TRAIN, TEST = r"train(ing)?( ?set)?", r"(test(ing)?|hold ?out)( ?set)?"
VALIDATION = r"val|valid|validation|dev|eval"
YES, NO = r"1|true|t|yes|y", r"0|false|f|no|n"


@dataclass(frozen=True)
class Guess:
    """A choice, and why it was made."""

    choice: str
    reason: str


def guess_target(columns: list[Column]) -> Guess:
    """The likeliest target, by its name, its place, and whether it looks like classes."""
    usable = [column for column in columns if not unfit(column, column is columns[0])]
    usable = usable or [column for column in columns if column.filled] or columns
    has_x = len(columns) > 2 and any(column.words == ["x"] for column in columns)

    classlike = [column for column in usable if _looks_like_classes(column)]

    def evidence(column: Column) -> dict[str, float]:
        coordinate = has_x and column.words == ["y"] and column is not usable[-1]
        found = {"its name suggests it": 0 if coordinate else _name_weight(column.words)}
        if column is usable[-1]:
            found["it comes last"] = 3
        elif column is usable[0]:
            found["it comes first"] = 1
        if column in classlike:
            values = column.glance.distinct
            found[f"it has {values} values"] = 2.5 if values == 2 and column is usable[-1] else 2
        if column.filled < 0.9 * len(column.cells):
            found["it has gaps"] = -2.6
        if classlike == [column]:
            if column is usable[0] and (np.diff(column.glance.codes) >= 0).all():
                found["the rows are in its order"] = 1
            elif not column.is_numbers or _unnamed(column):
                found["no other column looks like classes"] = 0.1
        return found

    target = max(reversed(usable), key=lambda column: sum(evidence(column).values()))
    reason = listed(why for why, weight in evidence(target).items() if weight > 0)
    if target.is_numbers and guess_task(target).choice == "classification":
        for twin in usable:
            if not twin.is_measure and giveaways.same_classes(twin.glance, target.glance):
                return Guess(twin.name, f"it spells out the codes in {quoted(target.name)}")
    return Guess(target.name, reason or "no other column looks more like one")


def _looks_like_classes(column: Column) -> bool:
    few = column.glance.distinct <= (10 if column.is_numbers else 30) and column.variety <= 0.6
    return few and (column.is_whole or not column.is_measure)


def _name_weight(words: list[str]) -> float:
    """How strongly a name suggests a target, where coming last counts 3."""
    if len(words) == 1:
        # A passenger has a class too, so a surer word outweighs it.
        weights = ({"class"}, 3.2), (TARGET_WORDS, 6), (OUTCOME_WORDS, 4.5), (AMOUNT_WORDS, 4.2)
        return next((weight for names, weight in weights if words[0] in names), 0)
    if {*words} & {"target", "label", "outcome"} or (words[:1] == ["y"] and len(words) > 2):
        return 4
    if {*words} & (OUTCOME_WORDS - CLASS_WORDS | AMOUNT_WORDS):
        return 1.5
    return 0.9 if {*words} & CLASS_WORDS else 0


def _unnamed(column: Column) -> bool:
    return all(word == "column" or word.isdigit() for word in column.words)


def guess_task(target: Column) -> Guess:
    if not target.is_measure:
        return Guess("classification", "the target is text")
    some = target.glance
    values, counts = np.unique(some.numbers[~np.isnan(some.numbers)], return_counts=True)
    if len(values) <= 2:
        return Guess("classification", f"the target has {counted(len(values), 'value')}")
    if (values == np.rint(values)).all():
        named = bool(set(target.words) & CLASS_WORDS) and len(values) < some.filled
        few = len(values) <= min(MOST_CLASS_CODES, some.filled / 2)
        even = 4 <= counts.max() <= 2 * counts.min() and len(values) <= 100
        codes = even and values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values)
        if named or ((few or codes) and not set(target.words) & AMOUNT_WORDS):
            return Guess("classification", f"the target has only {len(values)} whole values")
    return Guess("regression", "the target is a number with many values")


def guess_roles(columns: list[Column], target: Column, task: str) -> dict[str, Guess]:
    """The role of every column but the target."""
    others = [column for column in columns if column is not target]
    faults = {
        column: unfit(column, column is columns[0])
        or giveaways.recoding(column.glance, target.glance, task)
        for column in others
    }
    if all(faults.values()):
        # With nothing else to go on, x = 1, 2, 3… is a measurement after all.
        for column in others:
            plain = column.is_numbers or column.variety <= 0.5
            if plain and column.filled and not _named_id(column) and not is_split_flag(column):
                faults[column] = None
    return {
        column.name: Guess("ignored", fault) if (fault := faults[column]) else feature_role(column)
        for column in others
    }


def feature_role(column: Column) -> Guess:
    """How a column would serve, were it a feature."""
    if not column.is_measure:
        return Guess("category", f"text, with {counted(column.distinct, 'value')}")
    return Guess("numeric", "numbers" if column.is_numbers else "nearly all numbers")


def unfit(column: Column, first: bool) -> str | None:
    """Why a column should be neither the target nor a feature, if it should not."""
    rows, some = len(column.cells), column.glance
    if not column.filled:
        return "it is empty"
    if is_split_flag(column):
        return "a train/test flag, which you can mark as the split"
    if _named_id(column):
        repeats = ": it repeats, so you may want to mark it as a group" * (column.variety <= 0.5)
        return f"an id, by its name{repeats}"
    if column.is_dates:
        return "dates or times"
    if some.distinct == 1 and column.distinct == 1 and rows > 1:
        return "it has only one value"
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


def _named_id(column: Column) -> bool:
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
    # Number of rooms is a measurement. Ticket number, different in every row, is not.
    numbered = words[-1] in NUMBERING_WORDS or words[-1].endswith("id")
    return numbered and column.variety > 0.8 and column.filled > 3


def _numbering(column: Column, first: bool) -> str | None:
    """Why whole numbers look like a way of telling rows apart, if they do."""
    rows = len(column.cells)
    if not column.is_whole or rows < 10 or column.filled < rows or column.glance.distinct < 10:
        return None
    values = column.numbers
    steps = np.diff(values)
    if column.variety >= 0.2 and max((steps == 1).mean(), (steps == -1).mean()) >= 0.9:
        return "a row number"
    if rows < 20 or column.variety < 0.8:
        return None
    # Shuffled row numbers fill their range. So may a few ages, which is why it takes more rows.
    packed = np.ptp(values) < (3 * rows if rows >= 50 else rows)
    if packed and len(np.unique(values)) == rows:
        return "a row number"
    if (steps > 0).all() and (first or np.ptp(values) < 3 * rows) and np.ptp(steps):
        return "an id: whole numbers that rise from row to row"
    # Large amounts vary in length or are rounded; serial numbers do neither.
    digits = np.floor(np.log10(np.maximum(column.glance.numbers, 1))) + 1
    alike = digits.min() == digits.max() and digits[0] >= (6 if first else 8)
    large = alike or (first and _unnamed(column) and np.median(digits) >= 6)
    if large and (column.glance.numbers % 10 == 0).mean() < 0.4:
        return "an id: long whole numbers, nearly all different"
    return None


def is_split_flag(column: Column) -> bool:
    if column.glance.distinct > 20:
        return False
    values, name = column.glance.labels.categories, " ".join(column.words)
    if _are(values, TRAIN).any() and _are(values, f"{TRAIN}|{TEST}|{VALIDATION}").all():
        return True
    # A column called "test" with values like "positive" is a medical test.
    return bool(SPLIT_NAME.fullmatch(name)) and (
        "fold" in name or all(_are(values, f"{YES}|{NO}|2")) or name == "split"
    )


def held_out(column: Column) -> tuple[Bools, str]:
    """The rows that a split column marks for testing, and a sentence that says which."""
    values, codes = column.labels.categories, column.labels.codes
    if not 2 <= len(values) <= 20:
        raise InputError(
            f"{quoted(column.name)} has {counted(len(values), 'value')}, so it cannot be the "
            "split. That takes one value for training rows and one for test rows."
        )
    name = " ".join(column.words)
    options = [_are(values, TEST), _are(values, VALIDATION)]
    if _are(values, TRAIN).any():
        options.append(~_are(values, TRAIN))
    if "train" in name and "test" not in name:
        options.append(_are(values, NO))
    elif re.search("test|hold|valid", name) and "train" not in name:
        options.append(_are(values, YES))
    counts = np.bincount(codes[codes >= 0])
    options.append(np.arange(len(values)) == len(values) - 1 - counts[::-1].argmin())
    chosen = next(option for option in options if option.any() and not option.all())
    which = listed([quoted(value) for value in values[chosen]])
    return np.append(chosen, False)[codes], f"test rows are those marked {which}"


def _are(values: Iterable[str], pattern: str) -> Bools:
    return np.array([bool(re.fullmatch(pattern, value, re.IGNORECASE)) for value in values], bool)
