"""The "Export code" section of a page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from pages.shared.export import forms
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.forms import DRAWN_FILE, PLAIN_LINES, Experiment, Outcome
from pages.shared.export.program import Program
from pages.shared.figures import html
from pages.shared.server import downloads
from pages.shared.session import data, jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose, text

PLAIN, LIBRARY = "Plain scikit-learn", "With knn_core"
USE_LIBRARY = f"To get the same numbers as the app, choose “{LIBRARY}”."


def export_code(name: str, experiment: Callable[[], Experiment]) -> None:
    """`experiment` is called only while the section is open. `name` identifies the section."""
    is_open = Setting(f"knn_{name}", False, linked=False)
    if not (section := controls.section("Export code", is_open, icon=":material/code:")):
        return
    with section:
        form = controls.choose(
            "Kind of code",
            Setting(f"knn_{name}_form", PLAIN, linked=False),
            (PLAIN, LIBRARY),
            widget=st.segmented_control,
            label_visibility="collapsed",
        )
        (_show_plain if form == PLAIN else _show_library)(name, experiment())


def _show_plain(name: str, experiment: Experiment) -> None:
    cleaned = jobs.result("Writing the script", Cleaned.of, experiment.study)
    program = forms.plain_form(experiment, cleaned)
    sentences = ["This script needs only scikit-learn and pandas.", program.omission]
    if program.length > PLAIN_LINES:
        sentences.append(
            f"It has more than {PLAIN_LINES} lines, because each kind of feature and each model "
            "setting needs its own step."
        )
    if "csv" in program.placeholders:
        sentences.append("Save the files in one folder.")
        _show_files(name, program, sentences, "Cleaned data", program.values["csv"], cleaned.table)
    else:
        _show_files(name, program, sentences)

    def content() -> html.Content:
        label = f"Running the script of {experiment.title}"
        job = jobs.start(label, forms.outcome, experiment, cleaned, lazily=True)
        return _described(job.final) if job.final else "Running the script to check its output…"

    html.show(f"prints-{name}", content)
    st.code(program.script, "python")


def _described(outcome: Outcome) -> html.Content:
    if outcome.failure:
        return (
            f"Plain scikit-learn cannot score this model on these rows. It reports: "
            f"“{outcome.failure}”. {USE_LIBRARY}"
        )
    if not outcome.differing:
        (label, score), *others = outcome.printed.items()
        if others:
            return (
                f"The script will print {len(outcome.printed)} scores, each the same as in the app."
            )
        return f"The script will print “{label}: {score}”. The app shows the same score."
    rows = [
        (label, outcome.printed[label], outcome.on_screen.get(label, "no score"))
        for label in outcome.differing
    ]
    notes = [*outcome.differences, USE_LIBRARY]
    if len(rows) < len(outcome.printed):
        notes.insert(0, "The script's other scores are the same as in the app.")
    return [
        html.table("Scores that differ", ["Score", "In the script", "In the app"], rows),
        html.tag("p", " ".join(notes), kind="knn-note"),
    ]


def _show_library(name: str, experiment: Experiment) -> None:
    loaded = data.current()
    program = forms.library_form(experiment, loaded)
    sentences = [experiment.promise, "To run it, you must install KNN Explorer."]
    if loaded.file:
        sentences.append(f"Save it in the same folder as {text.markdown(loaded.name)}.")
    if experiment.predicts:
        sentences.append(
            f"To predict a file of new rows, run `python {program.name}.py new.csv`. For the "
            "notebook, put `new.csv` in the same folder."
        )
    if isinstance(loaded.source, Drawing):
        sentences.append("Save the files in one folder.")
        _show_files(name, program, sentences, "Drawn points", DRAWN_FILE, lambda: loaded.table)
    else:
        _show_files(name, program, sentences)
    st.code(program.script, "python")


def _show_files(
    name: str,
    program: Program,
    sentences: list[str],
    label: str = "",
    file_name: str = "",
    table: Callable[[], pd.DataFrame] | None = None,
) -> None:
    """The buttons that save the program and any `table` that it reads."""
    files = [
        ("Script", program.script, "py", "text/x-python"),
        ("Notebook", program.notebook, "ipynb", "application/x-ipynb+json"),
    ]
    if program.in_file:
        sentences = [
            *sentences,
            "Long values are in the Settings file. Save it in the same folder.",
        ]
        files.append(("Settings", program.settings, "json", "application/json"))
    prose.caption(" ".join(filter(None, sentences)))
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, content, ending, kind in files:
            file, key = f"{program.name}.{ending}", f"{ending}-{name}"
            st.download_button(title, content, file, kind, key, on_click="ignore")
        if table:
            html.show(
                f"data-{name}",
                html.button(label, sends="save", style="font-size:0.875rem"),
                on_click=lambda _: downloads.save_csv(file_name, table()),
                width="content",
            )
