"""How a file was read, the resulting table, and the controls that change the reading."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from knn_core.support.checks import InputError
from knn_core.support.wording import counted, quoted
from knn_core.table import Format, Reading
from knn_core.table.delimited import ENCODINGS, SEPARATORS
from knn_core.table.values import DECIMAL_MARKS
from knn_core.table.workbook import is_workbook, sheet_names
from pages.shared.figures import html
from pages.shared.project.opening import is_project
from pages.shared.server import downloads
from pages.shared.session import jobs, uploads, worker
from pages.shared.session.analysis import File
from pages.shared.session.loading import Loaded
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, data_picker, frame, target_picker

PREVIEW = 200


def describe(reading: Reading) -> str:
    found, (rows, columns) = reading.format, reading.table.shape
    facts = [f"{counted(rows, 'row')} and {counted(columns, 'column')}"]
    if found.sheet is not None:
        others = f", one of {len(reading.sheets)}" if len(reading.sheets) > 1 else ""
        facts.append(f"sheet {quoted(found.sheet)}{others}")
    if found.separator and found.encoding:
        facts += [f"separated by {SEPARATORS[found.separator]}", ENCODINGS[found.encoding]]
    place = "line" if found.sheet is None else "row"
    facts += [
        f"decimal {DECIMAL_MARKS[found.decimal or '.']}",
        f"header on {place} {found.header}" if found.header else "no header",
        counted(reading.missing_cells, "missing value"),
    ]
    return " · ".join(facts)


def show_refusal() -> None:
    def dismiss() -> None:
        workspace().refusal = None

    if not (refusal := data_picker.refusal_notice()):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if refusal.loaded:
            plan, label = refusal.loaded.plan, "Column to predict instead"
            target_picker.select(label, plan, uploads.use_refused, empty=True)
        if not is_project(refusal.file):
            st.markdown("Change how that file is read:", width="content")
            read = refusal.loaded.reading if refusal.loaded else None
            format_controls(refusal.file, read, uploads.offer, "refused")
        controls.button("Dismiss", dismiss, type="tertiary")


def show_table(loaded: Loaded) -> None:
    if loaded.file and loaded.reading:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            format_controls(loaded.file, loaded.reading, uploads.offer, "format")
        frame.notes([describe(loaded.reading), *loaded.reading.notes])
    table, start = loaded.table, loaded.table.head(PREVIEW)
    start = start.set_axis(range(1, len(start) + 1))
    with frame.main_figure():
        st.dataframe(start, placeholder="", height=320, alt="The table as it was read")
    if len(table) > PREVIEW:
        frame.notes([f"The table shows the first {PREVIEW} of {len(table):,} rows."])
    save = html.button("Download the table (CSV)", sends="save")
    html.show("download-table", save, on_click=lambda _: downloads.save_csv("table.csv", table))


def format_controls(
    file: File, reading: Reading | None, reread: Callable[[File], None], name: str
) -> None:
    """Show the format that was detected or, if the file could not be read, the one requested."""
    shown = reading.format if reading else file.format
    choices: dict[str, tuple[str, dict[Any, str]]] = {"decimal": ("Decimal mark", DECIMAL_MARKS)}
    if is_workbook(file.data):
        sheets = reading.sheets if reading else jobs.cached(_sheet_names, file, keep=1)
        choices = {"sheet": ("Sheet", {sheet: sheet for sheet in sheets})} | choices
    else:
        choices = {"separator": ("Separator", SEPARATORS), **choices}
        choices["encoding"] = "Encoding", ENCODINGS

    def change(field: str, value: Any) -> None:
        kept = Format() if field == "sheet" else file.format
        reread(replace(file, format=replace(kept, **{field: value})))

    def control(widget: Any, label: str, field: str, options: Any = None, **more: Any) -> None:
        more |= {"name": f"{name}-{field}", "placeholder": "automatic"}
        more["width"] = 230 if field in ("encoding", "sheet") else 150
        value = getattr(shown, field)
        controls.control(widget, label, value, partial(change, field), options, **more)

    for field, (label, options) in choices.items():
        control(st.selectbox, label, field, options)
    why = "This line holds the column names. Enter 0 if the file has no column names."
    control(st.number_input, "Header line", "header", min_value=0, step=1, help=why)
    if file.format != Format():
        controls.button(
            "Detect automatically", lambda: reread(replace(file, format=Format())), key=name
        )


def _sheet_names(file: File) -> tuple[str, ...]:
    """The sheets of a workbook that was refused. It may not open at all."""
    try:
        return worker.call(sheet_names, file.data)
    except (InputError, MemoryError):
        return ()
