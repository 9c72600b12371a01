"""What was understood of the file and its columns, and the controls that correct it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from knn_core.datasets import Plan
from knn_core.datasets.roles import ROLES
from knn_core.model import TASKS, Model
from knn_core.support.checks import InputError
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import Format, Reading
from knn_core.table.delimited import ENCODINGS, SEPARATORS
from knn_core.table.values import DECIMAL_MARKS
from knn_core.table.workbook import is_workbook, sheet_names
from pages.shared.export.downloads import download_numbers
from pages.shared.session import data
from pages.shared.session.data import File, Source
from pages.shared.widgets import text
from pages.shared.widgets.frame import setting

PREVIEW = 200
AT_ONCE = 32  # columns whose roles are shown
REJECTED = "rejected-change"


def describe_reading(reading: Reading) -> str:
    found, (rows, columns) = reading.format, reading.table.shape
    facts = [f"{counted(rows, 'row')} of {columns:,} columns"]
    if found.sheet is not None:
        others = f", one of {len(reading.sheets)}" * (len(reading.sheets) > 1)
        facts.append(f"sheet {quoted(found.sheet)}{others}")
    if found.separator and found.encoding:
        facts += [f"separated by {SEPARATORS[found.separator]}", ENCODINGS[found.encoding]]
    place = "line" if found.sheet is None else "row"
    facts += [
        f"decimal {DECIMAL_MARKS[found.decimal or '.']}",
        f"header on {place} {found.header}" if found.header else "no header",
        counted(reading.missing_cells, "missing cell"),
    ]
    return " · ".join(facts)


def describe_columns(source: Source, model: Model) -> list[str]:
    """Which columns the model uses and how, and which it does not."""
    dataset, roles = source.dataset, source.plan.roles
    kinds = [f"{len(dataset.numeric):,} numeric"] * bool(dataset.numeric)
    kinds += [f"{len(dataset.categorical):,} categorical"] * bool(dataset.categorical)
    scaling = "no" if model.scaling == "none" else setting("scaling", model.scaling).lower()
    said = (
        f"Uses {listed(kinds)} feature{'s' * (dataset.X.shape[1] > 1)}, with {scaling} scaling, "
        f"{setting('metric', model.metric)} distance and "
        f"{setting('weights', model.weights).lower()} weights."
    )
    if left_out := source.plan.named("ignored"):
        reasons = [f"{quoted(name)} ({roles[name].reason})" for name in left_out]
        said += f" Left out: {listed(reasons, 8)}."
    groups = [f"No split divides a value of {quoted(name)}." for name in source.plan.named("group")]
    return [said, *groups]


def target_controls(source: Source) -> None:
    plan = source.plan

    def with_task(task: str) -> Plan:
        return plan.with_target(plan.target.choice, task)

    for label, options, guess, change, width in (
        ("Target", list(plan.columns), plan.target, plan.with_target, 220),
        ("Task", list(TASKS), plan.task, with_task, 165),
    ):
        why = text.markdown(f"Why: {guess.reason}.")
        _control(label, options, label.lower(), guess.choice, change, help=why, width=width)


def show_rejected_change() -> None:
    if message := st.session_state.pop(REJECTED, None):
        st.error(text.markdown(f"{message} Nothing was changed."))


def show_columns(source: Source) -> None:
    plan = source.plan
    st.markdown(
        text.markdown(
            f"The target is {quoted(plan.target.choice)}: {plan.target.reason}. "
            f"The task is {plan.task.choice}: {plan.task.reason}."
        )
    )
    st.caption(
        "A **split** column says which rows are for testing. A **group** column, such as a patient "
        "or a speaker, names rows that no split may divide."
    )
    names = list(plan.roles)
    if len(names) > AT_ONCE:
        start = st.selectbox(
            "Columns",
            range(0, len(names), AT_ONCE),
            format_func=lambda at: f"{names[at]} to {names[at : at + AT_ONCE][-1]}",
            width=400,
        )
        names = names[start : start + AT_ONCE]
    with st.container(horizontal=True, gap="medium"):
        for name in names:
            with st.container(width=275, gap="xsmall"):
                _role_control(plan, name)


def _role_control(plan: Plan, name: str) -> None:
    def change(role: str) -> Plan:
        # There is one split and one group, so a new one takes over from the old.
        replaced = plan.named(role) if role in ("split", "group") else []
        return plan.with_roles(dict.fromkeys(replaced, "ignored") | {name: role})

    guess, gaps = plan.roles[name], len(plan.table) - plan.columns[name].filled
    _control(text.markdown(name), ROLES, f"role-{name}", guess.choice, change)
    missing = f" {gaps:,} missing." * bool(gaps)
    reason = guess.reason[0].upper() + guess.reason[1:]
    st.caption(text.markdown(f"{reason}.{missing} Starts {_first_values(plan.table[name])}."))


def _control(
    label: str,
    options: Sequence[str],
    key: str,
    value: str,
    change: Callable[[str], Plan],
    **more: Any,
) -> None:
    """A choice that changes the plan, and springs back if the new plan cannot work."""

    def apply() -> None:
        try:
            data.use_plan(change(st.session_state[key]))
        except InputError as error:
            st.session_state[REJECTED] = str(error)

    st.session_state[key] = value
    st.selectbox(label, options, key=key, on_change=apply, **more)


def _first_values(cells: pd.Series) -> str:
    values = cells.head(50).dropna().unique()[:3]
    shown = [quoted(value, 16) if isinstance(value, str) else f"{value:.10g}" for value in values]
    return ", ".join(shown) or "empty"


def show_table(source: Source) -> None:
    if source.file and source.reading:
        format_controls(source.file, source.reading)
    preview(source.table, "The table as it was read")
    download_numbers(source.table, "table", "Download the table (CSV)")


def preview(table: pd.DataFrame, alt: str) -> None:
    start = table.head(PREVIEW)
    st.dataframe(start.set_axis(range(1, len(start) + 1)), placeholder="", height=320, alt=alt)
    if len(table) > PREVIEW:
        st.caption(f"The first {PREVIEW} of {len(table):,} rows.")


def format_controls(
    file: File,
    reading: Reading | None,
    reread: Callable[[File, Format], None] = data.reread,
    name: str = "format",
) -> None:
    """Each setting as it was understood or, for a file that could not be read, as it was asked."""
    shown = reading.format if reading else file.format
    sheets = reading.sheets if reading else sheet_names(file.data)
    choices: dict[str, tuple[str, dict[Any, str]]] = {"decimal": ("Decimal mark", DECIMAL_MARKS)}
    if is_workbook(file.data):
        choices = {"sheet": ("Sheet", {sheet: sheet for sheet in sheets})} | choices
    else:
        choices = {"separator": ("Separator", SEPARATORS), **choices}
        choices["encoding"] = "Encoding", ENCODINGS

    def common(field: str) -> dict[str, Any]:
        key = f"{name}-{field}-{hash((file.name, sheets))}"
        st.session_state[key] = getattr(shown, field)

        def change() -> None:
            kept = Format() if field == "sheet" else file.format
            reread(file, replace(kept, **{field: st.session_state[key]}))

        return {"key": key, "on_change": change, "placeholder": "automatic"}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field, (label, options) in choices.items():
            width = 230 if field in ("encoding", "sheet") else 150
            st.selectbox(
                label, options, format_func=options.__getitem__, width=width, **common(field)
            )
        st.number_input(
            "Header line",
            min_value=0,
            step=1,
            help="The line that holds the column names, or 0 if there is none.",
            width=150,
            **common("header"),
        )
        if file.format != Format():
            st.button("Guess again", key=f"{name}-reset", on_click=reread, args=(file, Format()))
