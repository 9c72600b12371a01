"""The one dataset that follows a visitor from page to page.

It lives in the visitor's session, in memory. Only the built-in datasets are shared, read-only.
"""

import threading
from dataclasses import dataclass, field, replace

import pandas as pd
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knn_core.datasets import Dataset, Plan
from knn_core.datasets.builtin import BUILTINS, builtin, builtin_plan
from knn_core.support.checks import InputError
from knn_core.table import Format, Reading, read_file
from pages.shared.session.workspace import drawn_table
from pages.shared.widgets import text

DRAWN, UPLOAD = "drawn points", "upload"
# Old Excel files are let in, to be told how to save them.
FILE_TYPES = ["csv", "tsv", "tab", "txt", "data", "dat", "xlsx", "xls"]


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes
    format: Format = field(default_factory=Format)  # the visitor's corrections


@dataclass(frozen=True, eq=False)
class Source:
    """A table and the dataset made of it; for an upload, the file and how it was read too."""

    plan: Plan
    dataset: Dataset
    file: File | None = None
    reading: Reading | None = None

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def table(self) -> pd.DataFrame:
        return self.plan.table


@dataclass(frozen=True)
class Refusal:
    file: File
    message: str


@dataclass(eq=False)
class _Holdings:
    choice: str = "wine"  # a built-in dataset, DRAWN or UPLOAD
    sources: dict[str, Source] = field(default_factory=dict)
    waiting: File | None = None
    refusal: Refusal | None = None
    fresh: bool = False  # a file has been read, and no uploader has said so yet
    # A click while a file is being read starts a second run of the page, which must wait for it.
    reading: threading.Lock = field(default_factory=threading.Lock)


def current_dataset() -> Dataset:
    """The chosen data: the same object until it changes. Raises InputError for an empty canvas."""
    return current_source().dataset


def current_source() -> Source:
    held = _settled()
    if held.choice == DRAWN:
        table, known = drawn_table(), held.sources.get(DRAWN)
        if known is None or not known.table.equals(table):
            held.sources[DRAWN] = _drawn(table)
    elif held.choice not in held.sources:
        held.sources[held.choice] = Source(builtin_plan(held.choice), builtin(held.choice))
    return held.sources[held.choice]


def chosen() -> str:
    """The name of a built-in dataset, `DRAWN` or `UPLOAD`."""
    return _settled().choice


def uploaded() -> Source | None:
    """The visitor's file, whether or not it is the chosen data."""
    return _held().sources.get(UPLOAD)


def refusal() -> Refusal | None:
    """The latest file, if it could not be used."""
    return _held().refusal


def use_builtin(name: str) -> None:
    """Choose a built-in dataset, as it came."""
    _held().sources.pop(name, None)
    _choose(name)


def use_plan(plan: Plan) -> None:
    """Change the target, the task or the roles. If that raises InputError, nothing changes."""
    source = current_source()
    dataset = Dataset.from_plan(plan, source.name)
    _held().sources[_held().choice] = replace(source, plan=plan, dataset=dataset)


def load_file(name: str, data: bytes) -> None:
    """Make a file the chosen data. If that raises InputError, nothing changes."""
    _load(_held(), File(name, data))


def reread(file: File, format: Format) -> None:
    """Have a file read again, with corrections, when the page next runs."""
    _held().waiting = replace(file, format=format)


def data_picker() -> None:
    """A compact choice among the built-in datasets, the drawn points and the upload."""
    held, upload = _settled(), uploaded()
    names = {name: name.capitalize() for name in (*BUILTINS, DRAWN)}
    if upload:
        names = {UPLOAD: upload.name + " (your file)" * (upload.name in names.values())} | names
    # The browser remembers a choice by its label, so another file needs another widget.
    key = f"data-picker-{names.get(UPLOAD)}" if upload else "data-picker"
    st.session_state[key] = held.choice
    st.selectbox(
        "Data",
        names,
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: _choose(st.session_state[key]),
        width=260,
    )


def upload_widget(key: str, label: str = "Upload a table") -> bool:
    """The uploader, and why its last file was refused. True on the run that read a new file."""
    held = _held()
    held.waiting = take_file(key, label) or held.waiting
    _settled()
    if held.refusal:
        name, cause = held.refusal.file.name, held.refusal.message
        st.error(text.markdown(f"Could not use {name}. {cause} Your data is unchanged."))
    fresh, held.fresh = held.fresh, False
    return fresh


def take_file(key: str, label: str) -> File | None:
    """An uploader that hands over each file once, and is then empty again."""
    state = st.session_state.setdefault(f"{key}-state", {"round": 0, "file": None})
    widget = f"{key}-{state['round']}"

    def take() -> None:
        if given := st.session_state[widget]:
            state.update(round=state["round"] + 1, file=File(given.name, given.getvalue()))
            # Streamlit would keep every file until the session ends.
            context = get_script_run_ctx()
            if context and isinstance(
                files := context.uploaded_file_mgr, MemoryUploadedFileManager
            ):
                files.remove_file(context.session_id, given.file_id)

    st.file_uploader(label, FILE_TYPES, key=widget, on_change=take)
    file, state["file"] = state["file"], None
    return file


def _held() -> _Holdings:
    if "holdings" not in st.session_state:
        st.session_state.holdings = _Holdings()
    return st.session_state.holdings


def _choose(choice: str) -> None:
    held = _held()
    held.choice, held.refusal = choice, None


def _settled() -> _Holdings:
    """The holdings, once any waiting file has been read."""
    held = _held()
    if file := held.waiting:
        with st.spinner(text.markdown(f"Reading {file.name}…"), show_time=True), held.reading:
            if held.waiting is file:
                try:
                    _load(held, file)
                    held.fresh = file.format == Format()
                except InputError as error:
                    held.refusal = Refusal(file, str(error))
                finally:
                    held.waiting = None if held.waiting is file else held.waiting
    return held


def _load(held: _Holdings, file: File) -> None:
    reading = read_file(file.data, file.format)
    plan = Plan.of(reading.table, decimal=reading.format.decimal or ".")
    before = held.sources.get(UPLOAD)
    again = before and before.file and before.file.data is file.data
    if before and again and list(before.table) == list(reading.table):
        plan = plan.with_choices_of(before.plan)
    held.sources[UPLOAD] = Source(plan, Dataset.from_plan(plan, file.name), file, reading)
    held.choice, held.refusal = UPLOAD, None


def _drawn(table: pd.DataFrame) -> Source:
    if table.empty:
        raise InputError("There are no drawn points. Add some in the playground.")
    *features, target = table.columns
    task = "regression" if table[target].dtype.kind == "f" else "classification"
    plan = Plan.of(table, target, task, dict.fromkeys(features, "numeric"))
    # Classes drawn side by side are no leak.
    return Source(plan, replace(Dataset.from_plan(plan, "the drawn points"), warnings=()))
