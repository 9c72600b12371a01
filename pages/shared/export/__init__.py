"""The "Export code" section: a scikit-learn script that prints the page's numbers."""

import streamlit as st

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.shared.export import bodies
from pages.shared.export.downloads import safe_csv
from pages.shared.export.script import CSV_NAME, Source, assemble


def export_evaluation(
    dataset: Dataset, study: Study, model: Model, validation: Evaluation, test: Evaluation | None
) -> None:
    """Export one model's cross-validated score and, if it is on screen, its test score."""
    body = bodies.evaluation(study, validation.measure, validation.k, test.k if test else None)
    ties = validation.distance_ties + (test.distance_ties if test else 0)
    show_export("Scoring a model", Source(dataset, study), model, body, ties)


def show_export(
    title: str, source: Source, model: Model, body: str, ties: int, prints: str = "the scores above"
) -> None:
    """`ties` is the number of rows, at most, whose last neighbour ties with the next in line."""
    name = "knn_" + title.lower().replace(" ", "_")
    section = st.expander("Export code", icon=":material/code:", key=name, on_change="rerun")
    if not section.open:
        return
    script = assemble(title, source, model, body)
    with section:
        needs = " Save both files in one folder." if source.needs_csv else ""
        st.caption(
            f"This script prints {prints} with scikit-learn and pandas alone.{needs} "
            + _on_ties(ties, model, source.study)
        )
        with st.container(horizontal=True):
            st.download_button(
                "Script", script, f"{name}.py", "text/x-python", f"script-{name}", on_click="ignore"
            )
            if source.needs_csv:
                st.download_button(
                    "Cleaned data, with folds",
                    lambda: safe_csv(source.table()),
                    CSV_NAME,
                    "text/csv",
                    f"data-{name}",
                    on_click="ignore",
                )
        st.code(script, "python")


def _on_ties(ties: int, model: Model, study: Study) -> str:
    if ties:
        return (
            f"Its numbers could differ a little: for up to {counted(ties, 'row')} a score, the "
            "last neighbour ties in distance with the next in line. Here the earlier row is "
            "taken; scikit-learn may take either."
        )
    if model.weights != "uniform" and study.target.is_classes:
        return "Only a vote tied in weight, which is rare, could make its numbers differ."
    return "No distance ties for the last neighbour's place, so its numbers will be the same."
