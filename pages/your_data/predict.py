"""The Predict tab: a prediction for each row of a second file, or each row with no target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.intervals import NAME
from knn_core.model import Model
from knn_core.prediction import FAR, Predicted, predict_table, unused
from knn_core.schema import Schema, outline_for_new_rows
from knn_core.scoring.features import Features
from knn_core.support.checks import InputError
from knn_core.support.target import Target
from knn_core.support.wording import counted, figures, listed, quoted
from knn_core.table import Reading
from knn_core.table.grid import MAX_BYTES
from knn_core.table.reading import read_with_cells
from knn_core.voting import positive_class
from pages.shared.figures import html
from pages.shared.server import downloads
from pages.shared.session import jobs, worker
from pages.shared.session.analysis import File
from pages.shared.session.loading import Loaded
from pages.shared.session.screen import Reply
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import analysed, current_model, set_analysis, workspace
from pages.shared.widgets import controls, data_picker, frame, prose, text
from pages.your_data import parts, rows
from pages.your_data import reading as files
from pages.your_data.scoring import Scoring
from pages.your_data.state import EVERY_ROW, size_of, soon

MOST_ROWS, MOST_SHARES, MOST_CELLS = 40, 6, 14  # in the preview
# The latest upload or correction, which enters the analysis only if it can be predicted.
OFFERED = Setting[File | None]("offered-to-predict", None, of_data=True, linked=False)
CORRECTING = Setting("correct-new-file", False, of_data=True, linked=False)


def show(loaded: Loaded, scoring: Scoring | None) -> None:
    dataset = loaded.dataset
    blanks = len(loaded.table) - len(dataset.rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content", key="knn-upload-new"):
            label = "Upload rows to predict"
            data_picker.uploader("predict", label, OFFERED.set, label_visibility="collapsed")
        if _file() or OFFERED.get():
            controls.button("Remove this file", _remove, icon=":material/close:")
        else:
            prose.paragraph(
                "Upload a file of new rows, and KNN predicts the target for each row. The file "
                "needs a column for each feature, with the same name. The order does not matter."
            )
    with st.container():
        if (offered := OFFERED.get()) and _reading(dataset, offered):
            _keep(offered)
            OFFERED.set(offered := None)
        elif offered:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                files.format_controls(offered, None, OFFERED.set, "refused-new")
                controls.button("Dismiss", lambda: OFFERED.set(None), type="tertiary", key="new")
    if (file := _file()) and (new := _reading(dataset, file)):
        _show_answers(dataset, new, f"of {quoted(file.name)}", files.describe(new), scoring)
    elif blanks and not file:
        own = jobs.result("Finding the rows with no target", blank_rows, loaded, keep=1)
        whose = f"with a missing {quoted(dataset.target)}"
        _show_answers(dataset, own, whose, "", scoring)
    if (
        file
        and not offered
        and (section := controls.section("Change how this file is read", CORRECTING))
    ):
        with section, st.container(horizontal=True, vertical_alignment="bottom"):
            files.format_controls(file, new, OFFERED.set, "new-format")


def _file() -> File | None:
    return analysed(lambda analysis: analysis.new_rows)


def _keep(file: File) -> None:
    with (space := workspace()).lock:
        space.begin_gesture()
        set_analysis(new_rows=file)
        space.had_file = True
        space.history.limit_old_files(MAX_BYTES)


def _remove() -> None:
    set_analysis(new_rows=None)
    OFFERED.set(None)
    for function in (read_new_rows, predict_table):
        workspace().results.pop(function, None)


def _reading(dataset: Dataset, file: File) -> Reading | None:
    """The file's rows or, with the reason on the page, None."""
    try:
        return jobs.result("Reading the new rows", read_new_rows, dataset, file, keep=2)
    except InputError as error:
        st.error(text.markdown(f"The rows of {file.name} could not be predicted. {error}"))
        return None


def read_new_rows(dataset: Dataset, file: File) -> Reading:
    new = worker.call(read_with_cells, file.data, file.format, outline_for_new_rows(dataset))
    features = Features.of(dataset.X.head(1), dataset.text, dataset.multiple)
    Schema.of(dataset, features).read(new)  # which refuses what cannot be predicted
    return new


def blank_rows(loaded: Loaded) -> Reading:
    """The table's rows that have no target, with their numbers and their cells as written."""
    table, file = loaded.table, loaded.file
    positions = np.setdiff1d(np.arange(len(table)), loaded.dataset.rows)
    if file:
        whole = worker.call(read_with_cells, file.data, file.format, None)
    else:
        whole = replace(Reading.outline_of(table), _find_cells=table.copy)
    cells = whole.cells.take(positions).reset_index(drop=True)
    cells.insert(0, unused("row", table.columns), positions + 1)
    own = table.take(positions).reset_index(drop=True)
    return replace(whole, table=own, notes=(), doubts=(), _find_cells=cells.copy)


def _show_answers(
    dataset: Dataset, new: Reading, whose: str, how_read: str, scoring: Scoring | None
) -> None:
    def model() -> Model:
        return scoring.model() if scoring else current_model()

    def predicted() -> Predicted | None:
        size = EVERY_ROW * (size_of(scoring.study) if scoring else dataset.X.size)
        size += EVERY_ROW * new.table.size
        return soon("Predicting", size, predict_table, dataset, new, model())

    def content() -> html.Content:
        if not (result := predicted()):
            return parts.waiting("Predicting")
        said = (
            f"KNN predicted {counted(len(result.answers), 'row')} {whose}. It used all "
            f"{len(dataset.y):,} rows that have a target, including the test rows. "
            f"{_threshold(dataset, model())}"
        )
        notes = [
            html.tag("p", note, kind="knn-warning" if note in result.warnings else "knn-note")
            for note in result.notes
        ]
        save = html.button("Download the predictions (CSV)", sends="save")
        return [
            html.tag("div", html.tag("p", said), save, kind="knn-row"),
            notes,
            _preview(result, new, how_read),
        ]

    def save(_: object) -> Reply | None:
        if not (result := predicted()):
            return {"notice": "The predictions are being computed. Download them when they appear."}
        table = result.with_cells()
        downloads.save_csv("predictions.csv", table, result.separator, result.decimal)
        return None

    with frame.main_figure():
        html.show("predictions", content, on_click=save)


def _threshold(dataset: Dataset, model: Model) -> str:
    """Why a prediction may not be the class with the most votes."""
    if model.threshold is None:
        return ""
    target = jobs.cached(_target, dataset, keep=1)
    if len(target.labels) != 2:
        return ""
    label = quoted(target.labels[positive_class(target, model)])
    return (
        f"With your threshold, KNN predicts {label} when that class has at least "
        f"{100 * model.threshold:.4g}% of the vote. "
    )


def _target(dataset: Dataset) -> Target:
    return Target.of(dataset.y, dataset.task)


def first_answers(
    result: Predicted,
    new: Reading,
    most_cells: int = MOST_CELLS,
    far_columns: Mapping[int, Sequence[str]] | None = None,
    more: Mapping[str, Sequence[str]] | None = None,
) -> html.Node:
    """`far_columns` says in which columns a row is far, and `more` has further columns to show."""
    far_columns, more = far_columns or {}, more or {}
    answers, own = result.answers.head(MOST_ROWS), _first_cells(new, most_cells)
    flags = answers.iloc[:, 1:].select_dtypes(bool)
    remarks = np.array([FAR if name.startswith(FAR) else "tied vote" for name in flags], object)
    numbers = answers.iloc[:, 1:].select_dtypes(float)  # the interval's ends, or the vote shares
    has_interval = len(numbers.columns) > 0 and numbers.columns[0].startswith(NAME)
    shares = numbers.iloc[:, :0] if has_interval or numbers.shape[1] > MOST_SHARES else numbers
    lines = []
    columns = answers.iloc[:, 0], flags.to_numpy(bool), numbers.to_numpy(), own.to_numpy(object)
    for row, (answer, flagged, values, written) in enumerate(zip(*columns, strict=True)):
        is_number = isinstance(answer, float) and not np.isnan(answer)
        said = figures(answer, 6) if is_number else rows.written(answer)
        far = f"{FAR} in {listed(map(quoted, far_columns[row]), 3)}" if row in far_columns else FAR
        marked = [html.tag("mark", far if remark == FAR else remark) for remark in remarks[flagged]]
        interval = [rows.span(*values)] if has_interval else []
        cells = map(rows.written, written)
        votes = ["" if np.isnan(share) else f"{share:.0%}" for share in values[: shares.shape[1]]]
        further = [column[row] for column in more.values()]
        lines.append([[html.bold(said), marked], *interval, *cells, *votes, *further])
    heads = [answers.columns[0], *([NAME] if has_interval else []), *own.columns, *shares.columns]
    return html.table("The predictions", [*heads, *more], lines)


def _first_cells(new: Reading, most: int) -> pd.DataFrame:
    """The cells as they were written, but with 70 for the number 70.0, as on the other tabs."""
    cells = new.cells.iloc[:MOST_ROWS, :most].copy()
    for name in cells:
        if name in new.table and new.table[name].dtype.kind in "iuf":
            cells[name] = cells[name].astype("str").str.removesuffix(".0")
    return cells


def _preview(result: Predicted, new: Reading, how_read: str) -> html.Content:
    download = "The download also lists each row's neighbours and their target values."
    if len(result.answers) > MOST_ROWS or new.cells.shape[1] > MOST_CELLS:
        download = "The download has every row and column, and lists each row's neighbours."
    download += " If a neighbour is a test row, the download shows its target value too."
    notes = [
        "" if result.interval_note in result.notes else result.interval_note,
        download,
        how_read,
    ]
    return [
        first_answers(result, new),
        html.tag("p", " ".join(filter(None, notes)), kind="knn-note"),
    ]
