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
from pages.shared.widgets import controls, text

PLAIN, LIBRARY = "Plain scikit-learn", "With knn_core"


def export_code(name: str, experiment: Callable[[], Experiment]) -> None:
    """`experiment` is called only while the section is open. `name` is the section's own."""
    is_open = Setting(f"knn_{name}", False, linked=False)
    if not (section := controls.section("Export code", is_open, icon=":material/code:")):
        return
    with section:
        form = controls.choose(
            "Form of the code",
            Setting(f"knn_{name}_form", PLAIN, linked=False),
            (PLAIN, LIBRARY),
            widget=st.segmented_control,
            label_visibility="collapsed",
        )
        (_show_plain if form == PLAIN else _show_library)(name, experiment())


def _show_plain(name: str, experiment: Experiment) -> None:
    cleaned = jobs.result("Writing the script", Cleaned.of, experiment.study)
    program = forms.plain_form(experiment, cleaned)
    said = ["This needs only scikit-learn and pandas.", program.omission]
    if program.length > PLAIN_LINES:
        said.append(
            f"It takes more than {PLAIN_LINES} lines, because each kind of column and each of the "
            "model's settings needs a step of its own."
        )
    if "csv" in program.placeholders:
        said.append("Save the files in one folder.")
        _show_files(name, program, said, "Cleaned data", program.values["csv"], cleaned.table)
    else:
        _show_files(name, program, said)

    def content() -> html.Content:
        label = f"Running the script of {experiment.title}"
        job = jobs.start(label, forms.outcome, experiment, cleaned, lazily=True)
        return _described(job.final) if job.final else "Running it, to see what it will print…"

    html.show(f"prints-{name}", content)
    st.code(program.script, "python")


def _described(outcome: Outcome) -> html.Content:
    if outcome.failure:
        return (
            f"Plain scikit-learn cannot score this model on these rows: “{outcome.failure}”. "
            f"For the screen's numbers, choose “{LIBRARY}”."
        )
    if not outcome.differing:
        (label, score), *others = outcome.printed.items()
        if others:
            return f"It will print {len(outcome.printed)} scores, each the same as the app's."
        return f"It will print “{label}: {score}”, as on the screen."
    rows = [
        (label, outcome.printed[label], outcome.on_screen.get(label, "no score"))
        for label in outcome.differing
    ]
    rest = "Its other scores are the app's. " if len(rows) < len(outcome.printed) else ""
    why = f"{rest}{' '.join(outcome.differences)} For the screen's numbers, choose “{LIBRARY}”."
    return [
        html.table("Scores that differ", ["Score", "It will print", "The app"], rows),
        html.tag("p", why, kind="knn-note"),
    ]


def _show_library(name: str, experiment: Experiment) -> None:
    loaded = data.current()
    program = forms.library_form(experiment, loaded)
    said = [experiment.promise, "It needs KNN Explorer installed."]
    if loaded.file:
        said.append(f"Save it in the same folder as {text.markdown(loaded.name)}.")
    if experiment.predicts:
        said.append(
            f"To predict a file of new rows, run `python {program.name}.py new.csv`, or put "
            "`new.csv` beside the notebook."
        )
    if isinstance(loaded.source, Drawing):
        said.append("Save the files in one folder.")
        _show_files(name, program, said, "Drawn points", DRAWN_FILE, lambda: loaded.table)
    else:
        _show_files(name, program, said)
    st.code(program.script, "python")


def _show_files(
    name: str,
    program: Program,
    said: list[str],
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
        said = [*said, "What is too long for the code is in Settings, which must be beside it."]
        files.append(("Settings", program.settings, "json", "application/json"))
    st.caption(" ".join(filter(None, said)))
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
