"""Guesses at the target and the task, each with its reason."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import MOST_CLASSES, Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.identifiers import named_id, numbering
from knn_core.datasets.kinds import has_too_many_values, is_constant
from knn_core.datasets.leaks import same_classes
from knn_core.datasets.roles import Guess
from knn_core.datasets.split_flags import is_split_flag
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.wording import counted, listed, quoted

FEW_CLASSES, MOST_CLASS_CODES = 10, 100  # between these, whole numbers may be either
MOST_ALTERNATIVES = 4
A_COUNT = "it looks like a count, a score or another amount"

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
COUNT_WORDS = {"count", "counts", "number", "num", "n", "total", "quantity", "qty", "age"}
CODE_WORDS = {"type", "code", "id", "group", "cluster", "segment", "grade", "stage", "level"}


def guess_target(named: dict[Any, Column]) -> Guess:
    """The likeliest target, by its name, its place, and whether it looks like classes."""
    columns = list(named.values())
    usable = [c for c in columns if _named_classes(c) or _could_be_target(c, named)]
    usable = usable or [column for column in columns if column.filled] or columns
    has_x = len(columns) > 2 and any(column.words == ["x"] for column in columns)

    classlike = [column for column in usable if _looks_like_classes(column)]

    def evidence(column: Column) -> dict[str, float]:
        coordinate = has_x and column.words == ["y"] and column is not usable[-1]
        found = {"its name suggests it": 0 if coordinate else _name_weight(column.words)}
        if column is usable[-1]:
            found["it is the last column"] = 3
        elif column is usable[0]:
            found["it is the first column"] = 1
        if column in classlike:
            values = column.sample.distinct
            found[f"it has {values} values"] = 2.5 if values == 2 and column is usable[-1] else 2
        if column.filled < 0.9 * len(column.cells):
            found["it has missing values"] = -2.6
        if classlike == [column]:
            if column is usable[0] and (np.diff(column.sample.codes) >= 0).all():
                found["the rows are sorted by it"] = 1
            elif not column.is_numbers or column.is_unnamed:
                found["no other column looks like classes"] = 0.1
        return found

    weights = {column: sum(evidence(column).values()) for column in reversed(usable)}
    target, *others = sorted(weights, key=lambda column: -weights[column])
    name_weight = evidence(target)["its name suggests it"]
    _check_evident_target(
        [c for c in columns if not (has_x and c.words == ["y"])], name_weight, weights[target]
    )
    by_name = name_weight >= 3
    alone = classlike == [target] and target in (usable[0], usable[-1])
    sure = len(others) < 2 or alone or (by_name and weights[target] >= weights[others[0]] + 1)
    # The first and last columns are always worth offering.
    others.sort(key=lambda column: column not in (usable[0], usable[-1]) and weights[column] < 3)
    alternatives = () if sure else tuple(column.name for column in others[:MOST_ALTERNATIVES])
    reason = listed(why for why, weight in evidence(target).items() if weight > 0)
    if target.is_numbers and guess_task(target, []).choice == "classification":
        for twin in usable:
            if not twin.is_measure and same_classes(twin.sample, target.sample):
                reason = f"it gives names to the codes in {quoted(target.name)}"
                return Guess(twin.name, reason, tuple(n for n in alternatives if n != twin.name))
    certain = by_name and sure and bool(TARGET_WORDS & {*target.words})
    return Guess(
        target.name, reason or "no other column is a more likely target", alternatives, certain
    )


class NoAnswers(InputError):
    """The column whose name marks it as the target is empty, or has only one value."""

    def __init__(self, column: Any, message: str) -> None:
        super().__init__(message)
        self.column = column


def _could_be_target(column: Column, columns: dict[Any, Column]) -> bool:
    if not column.filled or column.is_dates or (len(column.cells) > 1 and is_constant(column)):
        return False
    if named_id(column) or is_split_flag(column) or numbering(column, columns):
        return False
    if not column.is_measure and has_too_many_values(column):
        return False
    return column.filled >= 0.4 * len(column.cells) or bool(TARGET_WORDS & {*column.words})


def _check_evident_target(columns: list[Column], name_weight: float, weight: float) -> None:
    """Raise `NoAnswers` if the evident target is unusable, and do not guess another column."""
    for column in columns:
        own = _name_weight(column.words)
        evident = own >= 6 or own + (3 if column is columns[-1] else 0) > weight - 2
        if own < 3 or own <= name_weight or not evident or len(column.cells) < 2:
            continue
        if not column.filled or is_constant(column):
            fault = "is empty"
            if column.filled:
                fault = f"has only one value, {quoted(column.labels.categories[0])}"
            raise NoAnswers(
                column.name,
                f"{quoted(column.name)} looks like the target, but it {fault}. So there is "
                "nothing to learn. If these are new rows, first load a table in which the target "
                "is known, and then predict them. To predict another column, choose it as the "
                "target.",
            )


def _named_classes(column: Column) -> bool:
    """Like a `label` with hundreds of values, which under another name would be an id."""
    if _name_weight(column.words) < 3 or not {*column.words} & (CLASS_WORDS | TARGET_WORDS):
        return False
    return 1 < column.distinct <= min(MOST_CLASSES, 0.7 * column.filled)


def _looks_like_classes(column: Column) -> bool:
    if column.is_continuous:
        return False
    few = column.sample.distinct <= (10 if column.is_numbers else 30) and column.variety <= 0.6
    return few and (column.is_whole or not column.is_measure)


def _name_weight(words: list[str]) -> float:
    """How strongly a name suggests a target. For comparison, being the last column counts 3."""
    if len(words) == 1:
        # "class" may be a passenger's class, so less ambiguous words count for more.
        weights = ({"class"}, 3.2), (TARGET_WORDS, 6), (OUTCOME_WORDS, 4.5), (AMOUNT_WORDS, 4.2)
        return next((weight for names, weight in weights if words[0] in names), 0)
    if {*words} & {"target", "label", "outcome"} or (words[:1] == ["y"] and len(words) > 2):
        return 4
    if {*words} & (OUTCOME_WORDS - CLASS_WORDS | AMOUNT_WORDS):
        return 1.5
    return 0.9 if {*words} & CLASS_WORDS else 0


def guess_task(target: Column, others: list[Column]) -> Guess:
    if not target.is_measure:
        kind = "declared as categories" if target.is_nominal else "text"
        return Guess("classification", f"the target is {kind}")
    some = target.sample
    values, sizes = np.unique(some.numbers[~np.isnan(some.numbers)], return_counts=True)
    if len(values) <= 2:
        return Guess("classification", f"the target has {counted(len(values), 'value')}")
    classes = Guess("classification", f"the target has only {len(values)} different whole numbers")
    if (values == np.rint(values)).all() and not target.is_durations:
        if set(target.words) & CLASS_WORDS and len(values) < some.filled:
            return classes
        few = len(values) <= min(MOST_CLASS_CODES, some.filled / 2)
        if few and not AMOUNT_WORDS & {*target.words}:
            if len(values) <= FEW_CLASSES:
                if not _is_count(target.words, values, sizes):
                    return classes
            elif _are_codes(some, values, sizes, others):
                return classes
            if len(values) <= 25:
                return Guess("regression", A_COUNT)
    return Guess("regression", "the target is a number with many values")


def counts(draft: Draft) -> Iterator[Finding]:
    """The task is settled before the rules run, since they need it. This offers the other one."""
    if draft.task.reason == A_COUNT:
        name = draft.target.choice
        yield Finding(name, A_COUNT, Choices(name, "regression"), Choices(name, "classification"))


def _are_codes(target: Column, values: Floats, sizes: Ints, others: list[Column]) -> bool:
    """Whether many different whole numbers are class codes, and not amounts.

    Rows with scores of 12 and 13 are similar in their other columns. Rows of classes 12 and 13 are
    no more similar than any others.
    """
    if values[0] not in (0, 1) or values[-1] >= 1.25 * len(values) or COUNT_WORDS & {*target.words}:
        return False
    if sizes.max() <= 1.1 * sizes.min():  # collected class by class
        return True
    measures = [column.sample.numbers for column in others if column.is_measure][:50]
    table = pd.DataFrame(dict(enumerate(measures)), index=range(len(target.cells))).rank()
    means = table.groupby(target.numbers).mean()[sizes >= 3]
    # The variance of the means beyond that of chance, in all and from one value to the next.
    noise = table.var() * np.mean(1 / sizes[sizes >= 3]) if len(means) > 5 else np.inf
    informative = means.var() > 4 * noise
    if informative.any():
        steps = (means.diff() ** 2).mean() / 2 - noise
        return bool((steps / (means.var() - noise))[informative].median() > 0.5)
    return bool(4 <= sizes.max() <= 2 * sizes.min() or CODE_WORDS & {*target.words})


def _is_count(words: list[str], values: Floats, sizes: Ints) -> bool:
    """By name, or by shape: counts rise to one peak and tail off, and class codes do not."""
    if values[0] < 0 or CODE_WORDS & {*words}:
        return False
    if COUNT_WORDS & {*words}:
        return words[-1] not in ("number", "num") or len(words) == 1  # not a bus number
    if (OUTCOME_WORDS | TARGET_WORDS) & {*words}:
        return False
    if len(values) < 6 or np.ptp(values) > 3 * len(values) or 4 * sizes[-1] > sizes.max():
        return False
    heights = np.bincount((values - values[0]).astype(int), sizes)
    peak = heights.argmax()
    for side in (heights[peak:], heights[peak::-1]):
        lowest = np.minimum.accumulate(side)
        if (side - lowest > 3 * np.sqrt(side + lowest)).any():
            return False
    return True
