"""The Score tab: where the model goes wrong, what was done to the table, and the test rows."""

from typing import Any

import streamlit as st

from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.measures import MEASURES, rare_classes
from knn_core.support.wording import counted, listed, quoted
from pages.shared.export.section import export_code
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.analysis import FEWEST_FOLDS, MOST_FOLDS
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.study import FOLDS, is_tested, peeking_note, reveal_test, test_revealed
from pages.shared.session.workspace import set_model
from pages.shared.widgets import controls, frame
from pages.your_data import confusion, defaults, mistakes, parts, search, values
from pages.your_data.exported import YourData
from pages.your_data.state import TAB, THRESHOLDS
from pages.your_data.verdict import FURTHEST_K, LARGEST_K, Verdict

DETAILS = Setting("score-details", False)


def show(loaded: Loaded, verdict: Verdict) -> None:
    study = verdict.study
    left, right = st.columns(2, gap="large")
    with left:
        if study.target.is_classes:
            confusion.show(verdict)
        else:
            values.show(loaded, verdict)
        mistakes.show_buttons(loaded, verdict)
    with right:
        mistakes.show(loaded, verdict)
        _show_pointers(verdict)
        defaults.show_all(loaded, study.notes)
        _show_test(verdict)
    _show_folds(verdict)
    export_code("your_data", lambda: _experiment(verdict))


def _show_pointers(verdict: Verdict) -> None:
    """What else there is to say about this model, some of it on other tabs."""

    def content() -> html.Content:
        own = "Here each fold's rows are predicted by a model that was tuned without them."
        lines = own * bool(verdict.tuning()), _rare(verdict), search.heaviest(verdict.study)
        return [html.tag("p", line) for line in lines if line]

    html.show("pointers", content, on_click=TAB.set)


def _rare(verdict: Verdict) -> html.Content:
    """Why the headline does not give accuracy, if it does not."""
    target, measure = verdict.study.target, MEASURES[verdict.every.in_folds.measure]
    if not (names := [quoted(label) for label in target.labels[rare_classes(target)]]):
        return None
    said = f"{listed(names)} {'is' if len(names) == 1 else 'are'} too rare for accuracy to see. "
    if not measure.of_shares:
        return f"{said}{measure.title} is the mean of the classes' recalls."
    meaning = "is how often such a row gets more of the vote than another row does."
    return [f"{said}{measure.title} {meaning}", parts.action("Set a threshold", THRESHOLDS)]


def _show_test(verdict: Verdict) -> None:
    """The test rows' score, once it has been asked for."""
    study, held = verdict.study, len(verdict.study.split.test)

    def content() -> html.Content:
        if not held:
            return html.tag("p", "No rows are held out, so there is no test score.")
        if not test_revealed(verdict.dataset):
            wait = f"{counted(held, 'row')} are held out. Choose first: a test is honest only once."
            ask = html.button("Score the test rows", sends="test")
            return [
                html.tag("p", ask),
                html.tag("p", peeking_note(verdict.dataset) or wait, kind="knn-note"),
            ]
        job = jobs.start("Scoring the test rows", score_test_rows, study, verdict.model())
        if not (test := job.final):
            return "Scoring the test rows…"
        measure = MEASURES[test.measure]
        note = f"on {counted(held, 'held-out row')}; {test.beside_guessing}"
        return [
            html.stat(f"Test {measure.name} at k = {test.k}", measure.text(test.score), note),
            html.tag(
                "p",
                peeking_note(verdict.dataset) or "This is your first look at them.",
                kind="knn-note",
            ),
        ]

    def clicked(_: object) -> None:
        set_model(k=verdict.model().k)
        reveal_test(verdict.dataset)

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
                ("Folds", FOLDS, FEWEST_FOLDS, MOST_FOLDS),
                ("Largest k on the slider", LARGEST_K, 5, FURTHEST_K),
            ):
                limits: Any = {"min_value": low, "max_value": high, "width": 200}
                controls.control(st.number_input, label, setting.get(), setting.set, **limits)


def _experiment(verdict: Verdict) -> YourData:
    dataset, study = verdict.dataset, verdict.study
    tested = is_tested(dataset, study)
    honest = verdict().score if verdict.tuning() else None
    return YourData(dataset, study, FOLDS.get(), verdict.model(), tested, honest)
