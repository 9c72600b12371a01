"""What was guessed or done by default, each with the click that overrules it."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from knn_core.datasets import Plan
from knn_core.model import TASKS, Model
from knn_core.support.wording import listed, quoted
from pages.shared.figures import html
from pages.shared.session.data import change_plan
from pages.shared.session.loading import Loaded
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls
from pages.your_data import parts, reading
from pages.your_data.state import TAB, THRESHOLDS
from pages.your_data.verdict import Verdict

IN_SIGHT = 4  # notes; the rest are a click away


def choose_target(plan: Plan) -> None:
    def aim(target: str, task: str | None = None) -> None:
        change_plan(lambda now: now.with_target(target, task))

    target = plan.target.choice
    st.markdown("Target", width="content")
    for label, value, command, options, width in (
        ("Target", target, aim, plan.columns.keys(), 190),
        ("Task", plan.task.choice, lambda task: aim(target, task), TASKS, 150),
    ):
        look: Any = {"width": width, "label_visibility": "collapsed"}
        controls.control(st.selectbox, label, value, command, options, **look)


def show_cautions(loaded: Loaded, verdict: Verdict | None) -> None:
    """Beside the headline: a weak target, and whatever else could change the conclusion."""
    others, doubts = loaded.dataset.other_targets, loaded.reading.doubts if loaded.reading else ()

    def content() -> html.Content:
        lines: list[html.Content] = []
        if others:
            offers = [parts.action(other.label, at) for at, other in enumerate(others)]
            lines.append([others[0].sentence, offers])
        lines += [[doubt, parts.action("Correct how it is read", "Table")] for doubt in doubts]
        lines += loaded.dataset.warnings
        # These come and go with the threshold, and would move its curves under the hand.
        if verdict and not (TAB.get() == THRESHOLDS and verdict.has_threshold):
            lines += verdict().cautions
        return [html.tag("p", line) for line in lines]

    def clicked(sent: int | str) -> None:
        TAB.set(sent) if isinstance(sent, str) else change_plan(others[sent].change)

    html.show("cautions", content, "warning", clicked)


def show_all(loaded: Loaded, notes: Sequence[str]) -> None:
    """The decisions and these notes, with those that bear most on the score in sight."""
    dataset, read = loaded.dataset, loaded.reading
    said = {one.sentence for one in dataset.decisions}
    weighty: list[html.Content] = []
    slight: list[html.Content] = []
    for at, one in enumerate(dataset.decisions):
        line = [one.sentence, parts.action(one.label, at)]
        (slight if one.kind in ("role", "left out") else weighty).append(line)
    plain = dict.fromkeys([*(read.notes if read else ()), *dataset.notes, *notes])
    lines = [*weighty, *(note for note in plain if note not in said), *slight]
    lines += describe_columns(loaded, current_model(k=1))
    items = [html.tag("li", line) for line in lines]

    cut = IN_SIGHT if len(items) > IN_SIGHT + 1 else len(items)

    def content() -> html.Content:
        rest = html.tag("summary", f"{len(items) - cut} more")
        return [
            html.tag("p", html.bold("What was done")),
            html.tag("p", reading.describe(read), kind="knn-note") if read else None,
            html.tag("ul", items[:cut]),
            html.tag("details", rest, html.tag("ul", items[cut:])) if items[cut:] else "",
        ]

    html.show("defaults", content, on_click=lambda at: change_plan(dataset.decisions[at].change))


def describe_columns(loaded: Loaded, model: Model) -> list[str]:
    """Which columns the model uses and how, and those left out that no decision names."""
    dataset, plan = loaded.dataset, loaded.plan
    kinds = [f"{len(dataset.numeric):,} numeric"] * bool(dataset.numeric)
    kinds += [f"{len(dataset.categorical):,} categorical"] * bool(dataset.categorical)
    scaling = "no" if model.scaling == "none" else controls.described(model, "scaling").lower()
    idle = list(model.feature_weights.values()).count(0)
    features = f"feature{'s' * (dataset.X.shape[1] > 1)}" + f" ({idle:,} at weight 0)" * bool(idle)
    lines = [
        f"Uses {listed(kinds)} {features}, with {scaling} scaling, "
        f"{controls.described(model, 'metric')} distance and "
        f"{controls.described(model, 'weights').lower()} votes."
    ]
    told = " ".join(one.sentence for one in dataset.decisions)
    reasons = {name: plan.roles[name].reason for name in plan.named("ignored")}
    if rest := [f"{quoted(name)} ({why})" for name, why in reasons.items() if why not in told]:
        lines.insert(0, f"{'Also left' if ' left out' in told else 'Left'} out: {listed(rest, 8)}.")
    return lines
