"""The classic wine experiment: one click sets it up, and the laboratories show it whole."""

import pandas as pd
import streamlit as st

from knn_core.datasets.builtin import builtin
from knn_core.experiments.classic import FIRST_K, classic_experiment
from knn_core.model import Model
from pages.shared import export
from pages.shared.export import bodies
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset, use_builtin
from pages.shared.session.settings import Setting
from pages.shared.session.study import FOLDS, current_study
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls

SHOWN = Setting("classic", False, of_data=True)
# Of the page for choosing k, which other pages set up.
WHICH_KS, MEASURE, PEEKING = (
    Setting("which-ks", ""),
    Setting("measure", ""),
    Setting("peeking", False),
)


def open_classic_wine() -> None:
    """Choose wine and the textbook's settings, and ask for its test scores."""
    use_builtin("wine")
    workspace().model = Model(FIRST_K)
    SHOWN.set(True)
    FOLDS.set(None)
    WHICH_KS.set("Classic")
    MEASURE.set(None)


def button() -> None:
    why = "Sets up the textbook's experiment, and shows its test scores."
    controls.button(
        "Classic wine experiment", open_classic_wine, icon=":material/wine_bar:", help=why
    )


def panel() -> None:
    """The whole experiment, until the visitor closes it or changes the data."""
    if not SHOWN.get() or current_dataset() is not builtin("wine") or FOLDS.get() != FOLDS.default:
        return
    dataset, study = current_dataset(), current_study()
    result = jobs.cached(classic_experiment, study)
    curve = result.curve
    with st.container(border=True, key="classic-wine"):
        with st.container(
            horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
        ):
            st.markdown("**The classic wine experiment**", width="content")
            controls.button(
                "Close", lambda: SHOWN.set(False), type="tertiary", icon=":material/close:"
            )
        st.markdown(
            f"Split 70/30, stratified, with `random_state=0`. At k = {FIRST_K}, test accuracy is "
            f"**{result.raw:.3f}** on raw features and **{result.standardised:.3f}** standardised. "
            f"Five unshuffled folds of the training rows then choose **k = {curve.best_k}**, "
            f"whose test accuracy is **{result.final:.3f}**."
        )
        scores = {f"k = {k}": f"{mean:.3f}" for k, mean in zip(curve.ks, curve.mean, strict=True)}
        st.table(pd.DataFrame(scores, ["Cross-validated"]), border="horizontal")
        export.show("The classic wine experiment", dataset, study, bodies.classic, model=Model())
