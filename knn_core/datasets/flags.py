"""A file's own word on which rows are for testing."""

import re
from collections.abc import Iterable

import numpy as np

from knn_core.datasets.columns import Column
from knn_core.support.checks import Bools, InputError
from knn_core.support.wording import counted, listed, quoted

SPLIT_NAME = re.compile(
    r"((is|in|for|cv|k|data) ?)?(train(ing)?|test(ing)?|split|fold|holdout|partition|validation)"
    r"( ?(test|split|set|flag|id))*"
)
TRAIN = r"(train|learn)(ing)?([ _]?set)?"
TEST = r"((public|private)? ?test(ing)?|hold ?out)([ _]?set)?"
VALIDATION = r"val|valid|validation|dev|eval"
YES, NO = r"1|true|t|yes|y", r"0|false|f|no|n"


def is_split_flag(column: Column) -> bool:
    if column.sample.distinct > 20:
        return False
    values, name = column.sample.labels.categories, " ".join(column.words)
    if _are(values, TRAIN).any() and _are(values, f"{TRAIN}|{TEST}|{VALIDATION}").all():
        return True
    # A column called "test" with values like "positive" is a medical test.
    return bool(SPLIT_NAME.fullmatch(name)) and (
        "fold" in name or all(_are(values, f"{YES}|{NO}|2")) or name == "split"
    )


def is_usable_split(flag: Column, target: Column) -> bool:
    """Whether a flag surely marks test rows, and leaves rows with an answer on both sides."""
    values, name = flag.labels.categories, " ".join(flag.words)
    if not 2 <= len(values) <= 20:
        return False
    # A yes or no under "training" or "test" may be about the person, and a 1 under "split" about
    # either side.
    sides = bool(re.search("train", name)) != bool(re.search("test|hold|valid", name))
    named = sides and name not in ("training", "test", "testing", "validation")
    if not (_are(values, f"{TRAIN}|{TEST}").any() or (named and _are(values, f"{YES}|{NO}").all())):
        return False
    is_test, known = held_out(flag)[0], target.codes >= 0
    learnt = target.codes[known & ~is_test]
    enough = len(learnt) >= max(4, known.sum() / 10)
    return bool(enough and (is_test & known).any() and np.ptp(learnt))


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
