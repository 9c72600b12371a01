"""The Score tab: where the model goes wrong, what was done to the table, and the test rows."""

from typing import Any

import streamlit as st

from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.measures import MEASURES
from knn_core.support.wording import counted
from pages.shared import export
from pages.shared.export import bodies
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.holdings import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.study import FOLDS, peeking_note, reveal_test, test_revealed
from pages.shared.session.workspace import set_model
from pages.shared.widgets import controls, frame
from pages.your_data import confusion, defaults, mistakes, values
from pages.your_data.verdict import FURTHEST_K, LARGEST_K, Verdict

DETAILS = Setting("score-details", False)


def show(loaded: Loaded, verdict: Verdict) -> None:
    dataset, study, k = loaded.dataset, verdict.study, verdict.k
    left, right = st.columns(2, gap="large")
    with left:
        if study.target.is_classes:
            confusion.show(verdict)
        else:
            values.show(loaded, verdict)
        mistakes.show_buttons(loaded, verdict)
    with right:
        mistakes.show(loaded, verdict)
        defaults.show_all(loaded, study.notes)
        _show_test(verdict)
    _show_folds(verdict)
    measure = verdict.every.in_folds.measure
    export.show(
        "Your data",
        dataset,
        study,
        lambda: bodies.evaluation(study, measure, k(), k() * test_revealed() or None),
    )


def _show_test(verdict: Verdict) -> None:
    """The test rows' score, once it has been asked for."""
    study, held = verdict.study, len(verdict.study.split.test)

    def content() -> html.Content:
        if not held:
            return html.tag("p", "No rows are held out, so there is no test score.")
        if not test_revealed():
            wait = f"{counted(held, 'row')} are held out. Choose first: a test is honest only once."
            ask = html.button("Score the test rows", sends="test")
            return [html.tag("p", ask), html.tag("p", peeking_note() or wait, kind="knn-note")]
        job = jobs.start("Scoring the test rows", score_test_rows, study, verdict.model())
        if not (test := job.final):
            return "Scoring the test rows…"
        measure = MEASURES[test.measure]
        note = f"on {counted(held, 'held-out row')}; guessing scores {measure.text(test.baseline)}"
        return [
            html.stat(f"Test {measure.name} at k = {test.k}", measure.text(test.score), note),
            html.tag("p", peeking_note() or "This is your first look at them.", kind="knn-note"),
        ]

    def clicked(_: object) -> None:
        set_model(k=verdict.model().k)
        reveal_test()

    html.show("test", content, on_click=clicked)


def _show_folds(verdict: Verdict) -> None:
    if not (section := controls.section("Fold by fold", DETAILS)):
        return

    def content() -> str:
        result = verdict().evaluation
        folds = ", ".join(map(MEASURES[result.measure].text, result.scores))
        shared = (
            f" For {counted(result.distance_ties, 'row')}, tied neighbours share the last place."
        )
        said = f"{frame.describe_split(verdict.study)} The folds score {folds}."
        said = " ".join(["Each row is predicted from the other folds.", said, *result.notes])
        return said + shared * bool(result.distance_ties)

    with section:
        html.show("folds", content)
        with st.container(horizontal=True):
            for label, setting, low, high in (
                ("Folds", FOLDS, 2, 20),
                ("Largest k on the slider", LARGEST_K, 5, FURTHEST_K),
            ):
                limits: Any = {"min_value": low, "max_value": high, "width": 200}
                controls.control(st.number_input, label, setting.get(), setting.set, **limits)
