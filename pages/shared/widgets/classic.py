"""The classic wine experiment: a menu's button sets it up, and a panel shows its results."""

import pandas as pd
import streamlit as st

from knn_core.datasets.builtin import readable_builtin
from knn_core.experiments.classic import FIRST_K, classic_experiment
from knn_core.model import Model
from pages.shared.export.classic import Classic
from pages.shared.export.section import export_code
from pages.shared.session import data, jobs
from pages.shared.session.analysis import Analysis
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.session.study import FOLDS, current_study
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, prose

SHOWN = Setting("classic", False, of_data=True)
# These belong to the page for choosing k. They are declared here because other pages set them.
WHICH_KS, MEASURE, BY_TEST_SCORE = (
    Setting("which-ks", "", of_data=True),
    Setting("measure", "", of_data=True),
    Setting("peeking", False),
)


def set_up(state: State) -> State:
    """That state, with the wine data, the textbook's settings, and the panel open."""
    state = state.with_analysis(Analysis("wine", model=Model(FIRST_K)))
    return SHOWN.put(WHICH_KS.put(MEASURE.put(state, None), "Classic"), True)


def _open() -> None:
    space = workspace()
    space.history.name_gesture("the classic wine experiment")
    data.choose("wine")
    space.change(set_up)


def button() -> None:
    why = "Loads the wine data with the textbook's settings, and shows the test scores."
    controls.button("Classic wine experiment", _open, icon=":material/wine_bar:", help=why)


def panel() -> None:
    """The experiment's results, until the visitor closes them or changes the data or the folds."""
    if (
        not SHOWN.get()
        or data.current_dataset() is not readable_builtin("wine")
        or FOLDS.get() != FOLDS.default
    ):
        return
    dataset, study = data.current_dataset(), current_study()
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
        prose.paragraph(
            "The wines are split into 70% training rows and 30% test rows (stratified, with "
            f"`random_state=0`). At k = {FIRST_K}, test accuracy is "
            f"**{result.unscaled:.3f}** unscaled, "
            f"and **{result.standardised:.3f}** with standard scaling.\n\n"
            "Then cross-validation with five unshuffled folds chooses "
            f"**k = {curve.best_k}**. Its test accuracy is **{result.final:.3f}**."
        )
        scores = {f"k = {k}": f"{mean:.3f}" for k, mean in zip(curve.ks, curve.mean, strict=True)}
        st.table(pd.DataFrame(scores, ["Cross-validated accuracy"]), border="horizontal")
        export_code("classic", lambda: Classic(dataset, study, FOLDS.default, Model()))
