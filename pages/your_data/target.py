"""Which column to predict. Until the visitor confirms the app's choice, the page asks."""

from functools import partial
from typing import Any

import streamlit as st

from knn_core.datasets import Plan
from knn_core.model import TASKS
from knn_core.support.wording import quoted
from pages.shared.figures import html
from pages.shared.session.data import choose_target
from pages.shared.session.loading import Loaded
from pages.shared.widgets import controls, target_picker, text
from pages.your_data import parts, rows

FIRST_ROWS, FIRST_COLUMNS, LAST_COLUMNS = 4, 30, 10


def ask(loaded: Loaded) -> None:
    """The question, the first rows with the guess marked, and a button for each column."""
    if loaded.plan.target.is_certain:
        return
    plan, guess = loaded.plan, loaded.plan.target
    names = list(plan.columns)
    wanted = {*names[:FIRST_COLUMNS], *names[-LAST_COLUMNS:], guess.choice, *guess.alternatives}
    shown = [name for name in names if name in wanted]

    def head(name: str) -> html.Node:
        label = f"Predict {name}"
        chosen = str(name == guess.choice).lower()
        more: Any = {"aria_label": label, "title": label, "aria_pressed": chosen}
        return html.button(
            text.shortened(name, 30), sends=name, kind="knn-button knn-small", **more
        )

    cells = [plan.columns[name].cells.array[:FIRST_ROWS] for name in shown]
    lines = [
        [
            html.tag("span", rows.written(cell), data_guess=True if name == guess.choice else None)
            for name, cell in zip(shown, line, strict=True)
        ]
        for line in zip(*cells, strict=True)
    ]
    said = (
        f"The app chose {quoted(guess.choice)} as the target, because {guess.reason}. To predict a "
        "different column, click its name in the table."
    )
    if len(shown) < len(names):
        said += f" The table shows {len(shown)} of your {len(names):,} columns."
    choices = [
        parts.action(f"Keep {quoted(guess.choice, 30)} as the target", guess.choice),
        parts.action("Use no target, and find similar rows", None),
    ]
    content = [
        html.tag("h2", "Which column do you want to predict?"),
        html.tag("div", html.tag("p", said), choices, kind="knn-row"),
        html.table("The first rows of your table", list(map(head, shown)), lines),
    ]
    html.show("target-question", content, on_click=choose_target)


def choose(plan: Plan) -> None:
    target = plan.target.choice
    st.markdown("Target", width="content")
    hidden: Any = {"label_visibility": "collapsed"}
    target_picker.select("Target", plan, choose_target, **hidden)
    if plan.has_target:
        change = partial(choose_target, target)
        controls.control(st.selectbox, "Task", plan.task.choice, change, TASKS, width=150, **hidden)
