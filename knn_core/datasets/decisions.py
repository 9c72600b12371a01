"""What was done to a table by default: each said in a sentence, with the way to undo it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np

from knn_core.datasets.columns import merge_slips
from knn_core.datasets.flags import held_out
from knn_core.datasets.plan import CHOSEN, Plan
from knn_core.datasets.roles import MOST_CATEGORIES, NOTHING_TO_USE, feature_role
from knn_core.datasets.targets import A_COUNT
from knn_core.support.wording import as_given, counted, listed, quoted


@dataclass(frozen=True)
class Decision:
    """A default in plain text, and the button that overrules it."""

    kind: str  # "split", "task", "cells", "role", "left out" or "target"
    sentence: str
    label: str
    change: Callable[[Plan], Plan]


def decisions_of(plan: Plan) -> tuple[Decision, ...]:
    """Those that bear most on the score come first."""
    return (*_splits(plan), *_task(plan), *_cells(plan), *_roles(plan), *_left_out(plan))


def other_targets(plan: Plan) -> tuple[Decision, ...]:
    """Where the target is a weak guess, one for each other candidate, all with one sentence."""
    sentence = (
        f"The target is a guess: {quoted(plan.target.choice)} was taken because "
        f"{plan.target.reason}."
    )
    return tuple(
        Decision(
            "target", sentence, f"Predict {quoted(name, 30)}", methodcaller("with_target", name)
        )
        for name in plan.target.rivals
    )


def _guessed(plan: Plan, role: str) -> list[Any]:
    return [name for name in plan.named(role) if plan.roles[name].reason != CHOSEN]


def _recast(names: list[Any], role: str) -> Callable[[Plan], Plan]:
    return methodcaller("with_roles", dict.fromkeys(names, role))


def _splits(plan: Plan) -> Iterator[Decision]:
    for name in _guessed(plan, "split"):
        sentence = f"{quoted(name)} is the split: {held_out(plan.columns[name])[1]}."
        yield Decision("split", sentence, "Ignore this split", _recast([name], "ignored"))
    for role, done in (
        ("time", "Scores run from past to future by {}, and the latest rows are the test rows"),
        ("group", "Rows with the same {} stay on one side of every split"),
    ):
        for name in _guessed(plan, role):
            sentence = f"{done.format(quoted(name))}: {plan.roles[name].reason}."
            yield Decision("split", sentence, "Shuffle instead", Plan.with_shuffling)


def _task(plan: Plan) -> Iterator[Decision]:
    if plan.task.reason == A_COUNT:
        name = plan.target.choice
        sentence = f"{quoted(name)} looks like a count, so it is predicted as a number."
        change = methodcaller("with_target", name, "classification")
        yield Decision("task", sentence, "Treat as classes", change)


def _cells(plan: Plan) -> Iterator[Decision]:
    target = plan.target.choice
    numbers, labels = plan.named("numeric", "binary"), plan.named("category", "ordered")
    (numbers if plan.task.choice == "regression" else labels).insert(0, target)
    for name in numbers:
        if codes := plan.missing_codes(name):
            cells = counted(int(np.isin(plan.columns[name].numbers, codes).sum()), "cell")
            which = listed(map(as_given, codes))
            sentence = (
                f"In {quoted(name)}, {which} counted as missing ({cells}): it lies far from the "
                "other values, like a code for no reading."
            )
            change = methodcaller("with_cells_as_written", name)
            yield Decision("cells", sentence, f"Keep {which} as a number", change)
    for name in labels:
        if name in plan.choices.as_written or plan.columns[name].is_numbers:
            continue
        if slips := merge_slips(plan.columns[name].labels)[1]:
            changes = [f"{quoted(old)} as {quoted(new)}" for old, new in slips.items()]
            sentence = f"In {quoted(name)}, rare spellings were read: {listed(changes)}."
            change = methodcaller("with_cells_as_written", name)
            yield Decision("cells", sentence, "Keep them apart", change)


def _roles(plan: Plan) -> Iterator[Decision]:
    if names := _guessed(plan, "binary"):
        holds, it = ("holds", "it is") if len(names) == 1 else ("hold", "they are")
        sentence = f"{listed(map(quoted, names))} {holds} only 0 and 1, so {it} not scaled."
        yield Decision("role", sentence, "Scale as numbers", _recast(names, "numeric"))
    by_order: dict[tuple[str, ...], list[Any]] = {}
    for name in _guessed(plan, "ordered"):
        by_order.setdefault(plan.order(name), []).append(name)
    for order, names in by_order.items():
        sentence = f"In {listed(map(quoted, names))}, the order is kept: {', '.join(order)}."
        yield Decision("role", sentence, "Ignore the order", _recast(names, "category"))


def _left_out(plan: Plan) -> Iterator[Decision]:
    """But for columns that could not serve in any case, such as free text and dates."""
    by_reason: dict[str, dict[Any, str]] = {}
    for name in _guessed(plan, "ignored"):
        column, reason = plan.columns[name], plan.roles[name].reason
        if reason not in NOTHING_TO_USE and (
            column.is_measure or column.sample.distinct <= 5 * MOST_CATEGORIES
        ):
            by_reason.setdefault(reason, {})[name] = feature_role(column).choice
    for reason, roles in by_reason.items():
        was, label = ("was", "Use it") if len(roles) == 1 else ("were", "Use them")
        sentence = f"{listed(map(quoted, roles))} {was} left out ({reason})."
        yield Decision("left out", sentence, label, methodcaller("with_roles", roles))
