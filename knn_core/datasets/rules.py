"""Every default for a table, as one list of rules.

A rule takes the `Draft` that the earlier rules left, and yields `Finding`s. It discards information
only with evidence, and a name alone or a range of values alone is not enough. It does not see the
user's choices, which `Plan` applies afterwards.
"""

from collections.abc import Callable, Iterable

from knn_core.datasets import (
    cell_rules,
    dependent_rows,
    formulas,
    identifiers,
    kinds,
    leaks,
    split_flags,
    targets,
    trees,
)
from knn_core.datasets.findings import Draft, Finding
from knn_core.support.progress import checkpoint

Rule = Callable[[Draft], Iterable[Finding]]

RULES: tuple[Rule, ...] = (
    targets.counts,
    # What each column holds.
    kinds.several_answers,
    kinds.sentences,
    kinds.durations,
    kinds.yes_or_no,
    kinds.ordered_words,
    # Columns that are not useful as features.
    kinds.constants,
    kinds.marginal_notes,
    kinds.dates,
    split_flags.split_flags,
    identifiers.ids,
    identifiers.row_numbers,
    identifiers.names,
    # Missing codes and typing errors.
    cell_rules.codes_for_missing,
    cell_rules.outliers,
    cell_rules.rare_spellings,
    # Ways in which a score could be too high.
    leaks.recodings,
    formulas.formulas,
    dependent_rows.time_or_group,
    leaks.filled_for_one_class,
    trees.exact_rules,
    # Used only if no feature is left.
    kinds.only_dates,
)
# These are about the target or a score, and so do not run on a table that has no target.
NEED_A_TARGET = {
    targets.counts,
    leaks.recodings,
    formulas.formulas,
    dependent_rows.time_or_group,
    leaks.filled_for_one_class,
    trees.exact_rules,
}


def apply_rules(draft: Draft) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for rule in RULES:
        if rule in NEED_A_TARGET and not draft.has_target:
            continue
        checkpoint()
        if found := list(rule(draft)):
            findings += found
            draft = draft.after(found)
    return tuple(findings)
