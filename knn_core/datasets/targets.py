"""Guesses at the target and the task, each with its reason."""

import numpy as np

from knn_core.datasets import giveaways
from knn_core.datasets.columns import MOST_CLASSES, Column
from knn_core.datasets.roles import TARGET_WORDS, Guess, unfit
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import counted, listed, quoted

MOST_CLASS_CODES = 20  # more whole numbers than this are taken for an amount
MOST_RIVALS = 4
A_COUNT = "the target looks like a count"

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


def guess_target(columns: list[Column]) -> Guess:
    """The likeliest target, by its name, its place, and whether it looks like classes."""
    usable = [c for c in columns if _named_classes(c) or not unfit(c, c is columns[0])]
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
            values = column.sample.distinct
            found[f"it has {values} values"] = 2.5 if values == 2 and column is usable[-1] else 2
        if column.filled < 0.9 * len(column.cells):
            found["it has gaps"] = -2.6
        if classlike == [column]:
            if column is usable[0] and (np.diff(column.sample.codes) >= 0).all():
                found["the rows are in its order"] = 1
            elif not column.is_numbers or column.is_unnamed:
                found["no other column looks like classes"] = 0.1
        return found

    weights = {column: sum(evidence(column).values()) for column in reversed(usable)}
    target, *others = sorted(weights, key=lambda column: -weights[column])
    named = evidence(target)["its name suggests it"] >= 3
    alone = classlike == [target] and target in (usable[0], usable[-1])
    sure = len(others) < 2 or alone or (named and weights[target] >= weights[others[0]] + 1)
    # The first and last columns are always worth offering.
    others.sort(key=lambda column: column not in (usable[0], usable[-1]) and weights[column] < 3)
    rivals = () if sure else tuple(column.name for column in others[:MOST_RIVALS])
    reason = listed(why for why, weight in evidence(target).items() if weight > 0)
    if target.is_numbers and guess_task(target).choice == "classification":
        for twin in usable:
            if not twin.is_measure and giveaways.same_classes(twin.sample, target.sample):
                reason = f"it spells out the codes in {quoted(target.name)}"
                return Guess(twin.name, reason, tuple(n for n in rivals if n != twin.name))
    return Guess(target.name, reason or "no other column looks more like one", rivals)


def _named_classes(column: Column) -> bool:
    """Like a `label` with hundreds of values, which under another name would be an id."""
    if _name_weight(column.words) < 3 or not {*column.words} & (CLASS_WORDS | TARGET_WORDS):
        return False
    return 1 < column.distinct <= min(MOST_CLASSES, 0.7 * column.filled)


def _looks_like_classes(column: Column) -> bool:
    few = column.sample.distinct <= (10 if column.is_numbers else 30) and column.variety <= 0.6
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


def guess_task(target: Column) -> Guess:
    if not target.is_measure:
        return Guess("classification", "the target is text")
    some = target.sample
    values, counts = np.unique(some.numbers[~np.isnan(some.numbers)], return_counts=True)
    if len(values) <= 2:
        return Guess("classification", f"the target has {counted(len(values), 'value')}")
    if (values == np.rint(values)).all():
        named = bool(set(target.words) & CLASS_WORDS) and len(values) < some.filled
        few = len(values) <= min(MOST_CLASS_CODES, some.filled / 2)
        even = 4 <= counts.max() <= 2 * counts.min() and len(values) <= 100
        codes = even and values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values)
        if not named and (few or codes) and _is_count(target.words, values, counts):
            return Guess("regression", A_COUNT)
        if named or ((few or codes) and not set(target.words) & AMOUNT_WORDS):
            return Guess("classification", f"the target has only {len(values)} whole values")
    return Guess("regression", "the target is a number with many values")


def _is_count(words: list[str], values: Floats, counts: Ints) -> bool:
    """By name, or by shape: counts rise to one peak and tail off, and class codes do not."""
    if values[0] < 0 or CODE_WORDS & {*words}:
        return False
    if COUNT_WORDS & {*words}:
        return words[-1] not in ("number", "num") or len(words) == 1  # not a bus number
    fewest = 11 if (OUTCOME_WORDS | TARGET_WORDS) & {*words} else 6
    if len(values) < fewest or np.ptp(values) > 3 * len(values) or 4 * counts[-1] > counts.max():
        return False
    heights = np.bincount((values - values[0]).astype(int), counts)
    peak = heights.argmax()
    for side in (heights[peak:], heights[peak::-1]):
        lowest = np.minimum.accumulate(side)
        if (side - lowest > 3 * np.sqrt(side + lowest)).any():
            return False
    return True
