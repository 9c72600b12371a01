"""The classic wine experiment: one click sets it up, and the laboratories show it whole."""

import pandas as pd
import streamlit as st

from knn_core.datasets.builtin import builtin
from knn_core.experiments.classic import FIRST_K, classic_experiment
from knn_core.model import Model
from pages.shared.export import bodies, show_export
from pages.shared.export.script import Source
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset, use_builtin
from pages.shared.session.study import FOLDS, USUAL_FOLDS, current_study
from pages.shared.session.workspace import workspace

# Keys of the controls on the page for choosing k.
WHICH_KS, COMPARED = "which-ks", "compared-with"
MEASURE = "measure-{task}"


def open_classic_wine() -> None:
    """Choose wine and the textbook's settings, and ask for its test scores. A button's callback."""
    use_builtin("wine")
    workspace().model = Model(FIRST_K)
    st.session_state.update(
        {
            "classic": True,
            FOLDS: USUAL_FOLDS,
            WHICH_KS: "Classic",
            COMPARED: [],
            MEASURE.format(task="classification"): "accuracy",
        }
    )


def classic_panel() -> None:
    """The whole experiment, from the preset until the visitor closes it or changes the data."""
    if not st.session_state.get("classic"):
        return
    dataset, study = current_dataset(), current_study()
    if dataset is not builtin("wine") or study.split.n_folds != USUAL_FOLDS:
        _close()
        return
    result = jobs.cached(classic_experiment, study)
    curve = result.curve
    with st.container(border=True, key="classic-wine"):
        with st.container(
            horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
        ):
            st.markdown("**The classic wine experiment**", width="content")
            st.button("Close", on_click=_close, type="tertiary", icon=":material/close:")
        st.markdown(
            f"Split 70/30, stratified, with `random_state=0`. At k = {FIRST_K}, test accuracy is "
            f"**{result.raw:.3f}** on raw features and **{result.standardised:.3f}** standardised. "
            f"Five unshuffled folds of the training rows then choose **k = {curve.best_k}**, "
            f"whose test accuracy is **{result.final:.3f}**."
        )
        scores = {f"k = {k}": f"{mean:.3f}" for k, mean in zip(curve.ks, curve.mean, strict=True)}
        st.table(pd.DataFrame(scores, ["Cross-validated"]), border="horizontal")
        ties = int(curve.distance_ties.max())
        show_export(
            "The classic wine experiment", Source(dataset, study), Model(), bodies.classic(), ties
        )


def _close() -> None:
    st.session_state.classic = False
