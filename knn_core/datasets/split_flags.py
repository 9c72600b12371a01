"""The rule for a column that says which rows are for testing."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from knn_core.datasets.association import explained_share
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import left_out
from knn_core.support.checks import Bools, InputError
from knn_core.support.wording import counted, listed, quoted

# A yes or no under "training" or "test" alone is as likely to be about the person.
SPLIT_NAME = re.compile(
    r"(is|in|for) ?(train(ing)?|test|validation)( ?set)?|(train(ing)?|test|validation) ?(set|flag)"
    r"|(is ?)?hold ?out|train"
)
FOLD_NAME = re.compile(r"((cv|k) ?)?fold( ?id)?")
TRAIN = r"(train|learn)(ing)?([ _]?set)?"
TEST = r"((public|private)? ?test(ing)?|hold ?out)([ _]?set)?"
VALIDATION = r"val|valid|validation|dev|eval"
YES, NO = r"1|true|t|yes|y", r"0|false|f|no|n"


def split_flags(draft: Draft) -> Iterator[Finding]:
    taken = False
    for column in draft.having("numeric", "binary", "category"):
        if not is_split_flag(column):
            continue
        # These names could also mean job training, which would be related to the target.
        if column.words in (["train"], ["in", "training"]) and explained_share(draft, column, 0.2):
            continue
        if draft.has_target and not taken and _can_split(column, draft.target_column):
            taken = True
            yield draft.finding(column, "split", held_out(column)[1], back="ignored")
        else:
            yield left_out(draft, column, "it marks rows for training or for testing")


def is_split_flag(column: Column) -> bool:
    """By its values, or by its name together with the sizes of the parts that it makes."""
    name = " ".join(column.words)
    named = SPLIT_NAME.fullmatch(name) or FOLD_NAME.fullmatch(name)
    if (column.is_numbers and not named) or not 2 <= column.sample.distinct <= 20:
        return False
    values = column.sample.labels.categories
    if _are(values, TRAIN).any() and _are(values, f"{TRAIN}|{TEST}|{VALIDATION}").all():
        return True
    if FOLD_NAME.fullmatch(name):
        sizes = np.bincount(column.codes[column.codes >= 0])
        return bool(column.is_whole and sizes.max() <= 2 * sizes.min())
    return bool(named and _are(values, f"{YES}|{NO}").all() and held_out(column)[0].mean() <= 0.5)


def _can_split(flag: Column, target: Column) -> bool:
    """Whether a flag marks test rows, and leaves rows with a target on both sides."""
    if flag.is_numbers and FOLD_NAME.fullmatch(" ".join(flag.words)):
        return False
    is_test, known = held_out(flag)[0], target.cells.notna().to_numpy()
    learnt = target.codes[known & ~is_test]
    enough = len(learnt) >= max(4, known.sum() / 10)
    return bool(enough and (is_test & known).any() and np.ptp(learnt))


def held_out(column: Column) -> tuple[Bools, str]:
    """The rows that a split column marks for testing, and a sentence that says which."""
    values, codes = column.labels.categories, column.labels.codes
    if not 2 <= len(values) <= 20:
        raise InputError(
            f"{quoted(column.name)} has {counted(len(values), 'value')}, so it cannot be the "
            "split. A split needs one value for training rows and one for test rows."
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
    return np.append(chosen, False)[codes], f"the test rows are those marked {which}"


def _are(values: Iterable[str], pattern: str) -> Bools:
    return np.array([bool(re.fullmatch(pattern, value, re.IGNORECASE)) for value in values], bool)
