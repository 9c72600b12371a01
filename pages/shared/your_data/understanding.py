"""What was understood of the file and its columns, and the controls that correct it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from knn_core.checks import InputError
from knn_core.columns import label_text
from knn_core.datasets import Plan
from knn_core.files.delimited import ENCODINGS, SEPARATORS
from knn_core.files.workbook import is_workbook, sheet_names
from knn_core.model import TASKS
from knn_core.roles import ROLES
from knn_core.table import DECIMAL_MARKS, Format, Reading
from knn_core.wording import counted, listed, quoted
from pages.shared import data, text
from pages.shared.charts import download_numbers
from pages.shared.data import File, Source

PREVIEW = 200
AUTOMATIC = "automatic"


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


def describe_columns(source: Source) -> list[str]:
    """Which columns the model uses, and which it does not."""
    dataset, roles = source.dataset, source.plan.roles
    kinds = [f"{len(dataset.numeric):,} numeric"] * bool(dataset.numeric)
    kinds += [f"{len(dataset.categorical):,} categorical"] * bool(dataset.categorical)
    said = f"Uses {listed(kinds)} feature{'s' * (dataset.X.shape[1] > 1)}."
    if left_out := source.plan.named("ignored"):
        reasons = [f"{quoted(name)} ({roles[name].reason})" for name in left_out]
        said += f" Left out: {listed(reasons, 8)}."
    groups = [f"No split divides a value of {quoted(name)}." for name in source.plan.named("group")]
    return [said, *groups]


def target_controls(source: Source) -> None:
    plan, key = source.plan, source.dataset.key

    def choose(label: str, options: list[str], guess: Any, change: Callable[[str], Plan]) -> None:
        widget = f"{label}-{key}"
        st.session_state[widget] = guess.choice
        st.selectbox(
            label,
            options,
            key=widget,
            help=text.markdown(f"Why: {guess.reason}."),
            on_change=lambda: _try(lambda: change(st.session_state[widget])),
            width=220 if label == "Target" else 165,
        )

    choose("Target", list(plan.columns), plan.target, plan.with_target)
    choose("Task", list(TASKS), plan.task, lambda task: plan.with_target(plan.target.choice, task))


def show_rejected_change() -> None:
    if message := st.session_state.pop("rejected-change", None):
        st.error(text.markdown(f"{message} Nothing was changed."))


def _try(change: Callable[[], Plan]) -> None:
    try:
        data.use_plan(change())
    except InputError as error:
        st.session_state["rejected-change"] = str(error)
        st.session_state["rejections"] = st.session_state.get("rejections", 0) + 1


def show_columns(source: Source) -> None:
    plan = source.plan
    st.markdown(
        text.markdown(
            f"The target is {quoted(plan.target.choice)}: {plan.target.reason}. "
            f"The task is {plan.task.choice}: {plan.task.reason}."
        )
    )
    names = list(plan.roles)
    columns = pd.DataFrame(
        {
            "Column": names,
            "Role": [plan.roles[name].choice for name in names],
            "Why": [plan.roles[name].reason for name in names],
            "Missing": [len(plan.table) - plan.columns[name].filled for name in names],
            "First values": [_first_values(plan.table[name]) for name in names],
        }
    )
    key = f"roles-{source.dataset.key}-{st.session_state.get('rejections', 0)}"

    def change() -> Plan:
        edits = st.session_state[key]["edited_rows"].items()
        roles = {names[int(row)]: edit["Role"] for row, edit in edits if edit.get("Role")}
        # There is one split and one group, so a new one takes over from the old.
        replaced = [
            old for role in {"split", "group"} & {*roles.values()} for old in plan.named(role)
        ]
        return plan.with_roles(dict.fromkeys(replaced, "ignored") | roles)

    st.data_editor(
        columns,
        key=key,
        hide_index=True,
        disabled=["Column", "Why", "Missing", "First values"],
        column_config={"Role": st.column_config.SelectboxColumn(options=ROLES, required=True)},
        on_change=_try,
        args=(change,),
        alt="Each column's role",
    )
    st.caption(
        "Double-click a role to change it. A **split** column says which rows are for testing. "
        "A **group** column, such as a patient or a speaker, names rows that no split may divide."
    )


def _first_values(cells: pd.Series) -> str:
    return ", ".join(label_text(value) for value in cells.head(50).dropna().unique()[:3])


def show_table(source: Source) -> None:
    if source.file and source.reading:
        format_controls(source.file, source.reading)
    preview(source.table, "The table as it was read")
    download_numbers(source.table, "table", "The table as read (CSV)")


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

    def common(setting: str) -> dict[str, Any]:
        key = f"{name}-{setting}-{hash((file.name, sheets))}"
        st.session_state[key] = getattr(shown, setting)

        def change() -> None:
            kept = Format() if setting == "sheet" else file.format
            reread(file, replace(kept, **{setting: st.session_state[key]}))

        return {"key": key, "on_change": change, "placeholder": AUTOMATIC}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting, (label, options) in choices.items():
            width = 230 if setting in ("encoding", "sheet") else 150
            st.selectbox(label, options, format_func=options.get, width=width, **common(setting))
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
