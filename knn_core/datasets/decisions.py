"""A plan's findings as sentences, each with a button that reverses it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import methodcaller
from typing import Any

from knn_core.datasets.choices import Choices
from knn_core.datasets.findings import Finding, as_role
from knn_core.datasets.kinds import plain_role, usable_role
from knn_core.datasets.plan import Plan
from knn_core.datasets.roles import CHOSEN, FEATURE_ROLES, SPLIT_ROLES
from knn_core.support.frozen import FrozenMap
from knn_core.support.wording import as_given, listed, quoted

# The kinds that affect the score most come first.
KINDS = ("choice", "split", "doubt", "task", "cells", "role", "left out")
# For each role: the sentence about columns that a rule gave that role, and the undo button's label.
ROLE_WORDING = {
    "split": ("{names} is the split: {evidence}.", "Ignore this split"),
    "time": (
        "Each row is predicted from earlier rows by {names}, and the latest rows are the test "
        "rows. The reason is that {evidence}.",
        "Split at random instead",
    ),
    "group": (
        "Rows with the same {names} stay together in every split. The reason is that {evidence}.",
        "Split at random instead",
    ),
    "ignored": ("{names} was left out, because {evidence}.", "Use it"),
    "numeric": ("{names} {is} used as numbers: {evidence}.", "Leave {it} out"),
    "binary": ("{names} {is} used as yes or no, because {evidence}.", "Scale as numbers"),
    "category": ("{names} {is} used as categories, because {evidence}.", "Use as numbers"),
    "ordered": ("In {names}, the categories have an order: {evidence}.", "Ignore the order"),
    "text": ("The words in {names} are features, because {evidence}.", "Leave {it} out"),
    "multiple": ("Each answer in {names} is a feature, because {evidence}.", "Use whole cells"),
}


@dataclass(frozen=True)
class Decision:
    """A default in plain text, and the button that overrules it."""

    kind: str  # one of `KINDS`, or "target"
    sentence: str
    label: str
    change: Callable[[Plan], Plan]
    columns: tuple[Any, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Doubt(Decision):
    """A decision whose other reading is plausible too, so that both are worth scoring."""

    evidence: str
    reading: str  # the other reading, as the start of a sentence: "Without “Today”"
    plan: Plan = field(repr=False, compare=False)  # which `change` turns into the other reading

    @property
    def column(self) -> Any:
        return self.columns[0]


def decisions_of(plan: Plan) -> tuple[Decision, ...]:
    """One decision for each finding that still applies, and for each choice to be undone."""
    applying, settled = [], []
    for finding in plan.findings:
        if _is_chosen(plan, finding):
            settled.append(finding)
        elif _still_applies(plan, finding):
            applying.append(finding)
    decisions = [*_for_findings(plan, applying), *_for_settled_doubts(plan, settled)]
    decisions += _for_unused_columns(plan, decisions, settled)
    return tuple(sorted(decisions, key=lambda decision: KINDS.index(decision.kind)))


def other_targets(plan: Plan) -> tuple[Decision, ...]:
    """If the target is uncertain, a decision for each other candidate. All share a sentence."""
    sentence = (
        f"The target is a guess. {quoted(plan.target.choice)} was chosen because "
        f"{plan.target.reason}."
    )
    labels = {name: f"Predict {quoted(name, 30)}" for name in plan.target.alternatives}
    return tuple(
        Decision("target", sentence, label, methodcaller("with_target", name), (name,))
        for name, label in labels.items()
    )


def _is_chosen(plan: Plan, finding: Finding) -> bool:
    choices, name = plan.choices, finding.column
    if finding.role in ("time", "group") and choices.shuffled:
        return True
    if finding.role:
        return name in choices.roles
    if finding.change.missing:
        # Outliers are chosen on top of a column's codes, which then still count as missing.
        return choices.missing.get(name) == () if finding.applied else name in choices.missing
    return name in choices.as_written


def _still_applies(plan: Plan, finding: Finding) -> bool:
    """Whether the finding still applies after the later rules and the user's other choices."""
    now = plan.roles.get(finding.column)
    if finding.role and finding.applied:
        return now is not None and (now.choice, now.reason) == (finding.role, finding.evidence)
    if finding.change.missing:
        in_force = not finding.applied or plan.missing_codes(finding.column)
        return bool(in_force) and (now is None or now.choice == "numeric")
    return now is None or now.choice in (FEATURE_ROLES if finding.role else ("category", "ordered"))


def _grouped(findings: list[Finding]) -> list[list[Finding]]:
    """Group the findings that share one sentence and one button: same role and same evidence.

    All columns that may leak the target form one group, since removing only one changes nothing.
    """
    groups: dict[object, dict[Any, Finding]] = {}
    for finding in findings:
        key = (finding.role, finding.evidence if finding.applied else "")
        groups.setdefault(key if finding.role else finding, {}).setdefault(finding.column, finding)
    return [list(group.values()) for group in groups.values()]


def _evidence(group: list[Finding]) -> str:
    reasons = list(dict.fromkeys(finding.evidence for finding in group))
    return "; ".join(reasons[:2]) + ("; and so on" if len(reasons) > 2 else "")


def _for_findings(plan: Plan, findings: list[Finding]) -> Iterator[Decision]:
    features = {*plan.named(*FEATURE_ROLES)}
    for group in _grouped(findings):
        first, columns = group[0], tuple(finding.column for finding in group)
        click = first.undo if first.applied else first.change
        if click.roles.get(first.column) == "ignored" and {*columns} == features:
            continue  # without them there would be nothing to predict from
        if first.role == "ignored" and first.applied:
            singly = [_decision(plan, [finding]) for finding in group]
            if not first.doubtful or len(group) > 1:
                yield from singly
            if not first.doubtful:
                continue
        decision = _decision(plan, group)
        if first.doubtful:
            reading = _reading(first, columns, towards_change=not first.applied)
            evidence = _evidence(group)
            decision = Doubt(**vars(decision), evidence=evidence, reading=reading, plan=plan)
        yield decision


def _decision(plan: Plan, group: list[Finding]) -> Decision:
    """The button undoes findings that were applied, and applies those that were only offered."""
    first, columns = group[0], tuple(finding.column for finding in group)
    names, evidence, several = listed(map(quoted, columns)), _evidence(group), len(group) > 1
    words = {"names": names, "evidence": evidence, "is": "are" if several else "is"}
    words["it"] = "them" if several else "it"
    label = _label(first, words["it"], towards_change=not first.applied)
    if first.change.task:
        kind, sentence = "task", f"{names} is predicted as a number, because {evidence}."
    elif not first.role:
        kind, sentence = "cells", f"In {names}, {evidence}."
    elif not first.applied:
        kind, sentence = "doubt", f"{names} may cause data leakage, because {evidence}."
    elif first.role == "ignored" and several:
        kind, sentence = "doubt", f"{names} were left out. In each case, {evidence}."
    elif first.role == "time" and plan.named("split"):  # the split column chooses the test rows
        kind = "split"
        sentence = (
            f"Each fold is predicted from earlier rows by {names}. The reason is that {evidence}."
        )
    else:
        kind = "left out" if first.role == "ignored" else "role"
        kind = "split" if first.role in SPLIT_ROLES else kind
        sentence = ROLE_WORDING[first.role][0].format_map(words)
    changes = [finding.undo if finding.applied else finding.change for finding in group]
    return Decision(kind, sentence, label, _combined_change(changes), columns)


def _label(finding: Finding, it: str, towards_change: bool) -> str:
    role, name = finding.role, finding.column
    if finding.change.task:
        return "Treat as classes"
    if finding.change.missing:
        if towards_change:
            return "Treat as missing"
        kept = [n for n in finding.change.missing[name] if n not in finding.undo.missing[name]]
        noun = "numbers" if len(kept) > 1 else "a number"
        return f"Keep {listed(map(as_given, kept), 3)} as {noun}"
    if not role:
        return "Keep the spellings"
    if role == "ignored":
        return f"Leave {it} out" if towards_change else f"Use {it}"
    if towards_change:
        return f"Split by {quoted(name, 30)}"
    if role == "binary" and finding.undo.roles[name] == "category":
        return "Use as categories"
    return ROLE_WORDING[role][1].format(it=it)


def _reading(finding: Finding, columns: tuple[Any, ...], towards_change: bool) -> str:
    names = listed(map(quoted, columns), 6)
    if finding.role in ("time", "group"):
        return f"With a random split instead of a split by {names}"
    if finding.role:
        return f"Without {names}" if towards_change else f"With {names}"
    return f"Without the outliers in {names}"


def _for_settled_doubts(plan: Plan, findings: list[Finding]) -> Iterator[Decision]:
    """A doubt that the user has settled is no longer scored, but the choice can be reversed."""
    for group in _grouped([finding for finding in findings if finding.doubtful]):
        first, columns = group[0], tuple(finding.column for finding in group)
        names, it = listed(map(quoted, columns)), "them" if len(group) > 1 else "it"
        now = plan.roles[first.column].choice if first.column in plan.roles else None
        if first.role in ("time", "group"):
            changed = now == first.role
            done = f"to split by {names}" if changed else f"not to split by {names}"
        elif first.role:
            changed = now == "ignored"
            done = f"to leave out {names}" if changed else f"to use {names}"
        else:
            changed = plan.missing_codes(first.column) == first.change.missing[first.column]
            done = f"to {'leave out' if changed else 'keep'} the outliers in {names}"
        other_split = first.role in ("time", "group") and not changed and plan.named(first.role)
        if not other_split:
            changes = [finding.undo if changed else finding.change for finding in group]
            sentence = f"You chose {done}. Note that {_evidence(group)}."
            label = _label(first, it, towards_change=not changed)
            yield Decision("choice", sentence, label, _combined_change(changes), columns)


def _for_unused_columns(
    plan: Plan, decisions: list[Decision], settled: list[Finding]
) -> Iterator[Decision]:
    """A decision for each column that is left out and has none of its own yet."""
    own = {one.columns for one in decisions if one.kind == "left out"}
    # The button that reverses a settled doubt already brings its columns back.
    omissions = [finding for finding in settled if finding.doubtful and finding.role == "ignored"]
    own |= {tuple(finding.column for finding in group) for group in _grouped(omissions)}
    # The role that the rules gave each column before any left it out.
    roles = {f.column: f.role for f in plan.findings if f.role in FEATURE_ROLES}
    for name in plan.named("ignored"):
        if (name,) not in own:
            column, reason = plan.columns[name], plan.roles[name].reason
            role = roles.get(name) or (plain_role(column).choice if column.filled else "category")
            change = _combined_change([as_role(name, usable_role(column, role))])
            sentence = f"{quoted(name)} was left out, because {reason}."
            if reason == CHOSEN:
                sentence = f"You left out {quoted(name)}."
            yield Decision("left out", sentence, "Use it", change, (name,))


def _combined_change(changes: list[Choices]) -> Callable[[Plan], Plan]:
    roles = FrozenMap(item for change in changes for item in change.roles.items())
    return methodcaller("with_choices", replace(changes[0], roles=roles))
