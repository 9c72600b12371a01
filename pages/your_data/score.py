"""The Score tab: the model's errors, what was done to the table, and the test rows."""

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
from pages.shared.session.study import (
    FOLDS,
    is_tested,
    repeated_test_warning,
    reveal_test,
    test_revealed,
)
from pages.shared.session.workspace import set_model
from pages.shared.widgets import controls, frame
from pages.your_data import confusion, defaults, mistakes, parts, tuning_controls, values
from pages.your_data.exported import YourData
from pages.your_data.scoring import FURTHEST_K, LARGEST_K, Scoring
from pages.your_data.state import TAB, THRESHOLDS

DETAILS = Setting("score-details", False)


def show(loaded: Loaded, scoring: Scoring) -> None:
    study = scoring.study
    left, right = frame.main_figure().columns(2, gap="large")
    with left:
        if study.target.is_classes:
            confusion.show(scoring)
        else:
            values.show(loaded, scoring)
        mistakes.show_button(scoring)
    with right:
        mistakes.show(loaded, scoring)
        if study.target.is_classes:
            confusion.show_key(scoring)
        else:
            values.show_key(scoring)
        _show_pointers(scoring)
        defaults.show_all(loaded, study.notes)
        _show_test(scoring)
    _show_folds(scoring)
    export_code("your_data", lambda: _experiment(scoring))


def _show_pointers(scoring: Scoring) -> None:
    """Further facts about this model, with buttons that open the related tabs."""

    def content() -> html.Content:
        lines = [_rare(scoring), tuning_controls.describe_weights(scoring.study)]
        if scoring.tuning():
            lines.insert(0, "Each row is predicted by a model that was tuned without that row.")
        return [html.tag("p", line) for line in lines if line]

    html.show("pointers", content, on_click=TAB.set)


def _rare(scoring: Scoring) -> html.Content:
    """Why the headline does not give accuracy, if it does not."""
    target, measure = scoring.study.target, MEASURES[scoring.every.in_folds.measure]
    if not (names := [quoted(label) for label in target.labels[rare_classes(target)]]):
        return None
    said = f"{listed(names)} {'is' if len(names) == 1 else 'are'} rare, so accuracy would mislead. "
    if not measure.of_shares:
        return f"{said}{measure.title} gives every class the same importance."
    meaning = "measures whether rows of that class get more votes for it than other rows do."
    return [f"{said}{measure.title} {meaning}", parts.action("Set a threshold", THRESHOLDS)]


def _show_test(scoring: Scoring) -> None:
    """The test rows' score, once it has been asked for."""
    study, held = scoring.study, len(scoring.study.split.test)

    def content() -> html.Content:
        if not held:
            return html.tag("p", "There are no test rows, so there is no test score.")
        if not test_revealed(scoring.dataset):
            wait = (
                f"We keep {counted(held, 'test row')} of the table hidden from the model. Use "
                "them once, at the end. If you use them to choose k or other settings, the test "
                "score will look better than it really is."
            )
            ask = html.button("Show the test score", sends="test")
            return [
                html.tag("p", ask),
                html.tag("p", repeated_test_warning(scoring.dataset) or wait, kind="knn-note"),
            ]
        job = jobs.start("Scoring the test rows", score_test_rows, study, scoring.model())
        if not (test := job.final):
            return "Scoring the test rows…"
        measure = MEASURES[test.measure]
        note = f"on {counted(held, 'test row')}; {test.baseline_clause}"
        return [
            html.stat(f"Test {measure.name} at k = {test.k}", measure.text(test.score), note),
            html.tag(
                "p",
                repeated_test_warning(scoring.dataset)
                or "This is the first time that you have scored the test rows.",
                kind="knn-note",
            ),
        ]

    def clicked(_: object) -> None:
        set_model(k=scoring.model().k)
        reveal_test(scoring.dataset)

    html.show("test", content, on_click=clicked, announced=True)


def _show_folds(scoring: Scoring) -> None:
    if not (section := controls.section("The score of each fold", DETAILS)):
        return

    def content() -> html.Content:
        result = scoring().evaluation
        folds = ", ".join(MEASURES[result.measure].text(one) for one in result.scores)
        said = [
            "Each row is predicted from the other folds.",
            frame.describe_split(scoring.study),
            f"The scores of the folds are {folds}.",
            "The cross-validated score is their mean. So it can differ a little from a score "
            "that counts all the predictions together.",
            *result.notes,
        ]
        if result.distance_ties:
            said.append(
                f"For {counted(result.distance_ties, 'row')}, several neighbours are tied at the "
                "k-th distance, so they share the remaining votes."
            )
        return html.tag("p", " ".join(said))

    with section:
        html.show("folds", content)
        with st.container(horizontal=True):
            for label, setting, low, high in (
                ("Number of folds", FOLDS, FEWEST_FOLDS, MOST_FOLDS),
                ("Largest k on the slider", LARGEST_K, 5, FURTHEST_K),
            ):
                limits: Any = {"min_value": low, "max_value": high, "width": 200}
                controls.control(st.number_input, label, setting.get(), setting.set, **limits)


def _experiment(scoring: Scoring) -> YourData:
    dataset, study = scoring.dataset, scoring.study
    tested = is_tested(dataset, study)
    nested = scoring().score if scoring.tuning() else None
    return YourData(dataset, study, FOLDS.get(), scoring.model(), tested, nested)
