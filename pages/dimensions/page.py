"""The dimensions laboratory: with many columns, the nearest row is hardly nearer than the rest."""

import streamlit as st

from knn_core.experiments.dimensions import DRAWS, add_noise, contrast, usual_keep
from pages.dimensions import concentration, noise
from pages.shared.export import bodies, show_export
from pages.shared.export.script import Source
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import current_study
from pages.shared.widgets import frame

model = frame.header("Dimensions", "k", "scaling", classic=False)

# The second half of the page needs no data, so it stays whatever is wrong with the first.
name, own, result = "", None, None
with st.container(), frame.or_reason():
    dataset, study = current_dataset(), current_study()
    name, own = dataset.name, jobs.cached(contrast, study, model)
    finding, figures = st.container(), st.container()
    asked, remedies = st.columns([1, 6], vertical_alignment="center")
    with asked:
        usual = usual_keep(study)
        keep = st.number_input("Columns to keep", 1, 100, usual, key=f"keep-{usual}", width=150)
    with figures:
        result = jobs.background(
            "Drawing noise", add_noise, study, model, keep, partial=True, slow=True
        )
        if result:
            scores, survivors = st.columns([3, 2], gap="medium")
            with scores:
                noise.show_scores(result)
            with survivors:
                noise.show_survivors(result)
    if result:
        with finding:
            frame.lead(noise.sentence(name, result))
        remedies.markdown(noise.remedies_sentence(result))
        st.caption(noise.caption(study, result, model.scaling))
        fewer = [f"k = {result.k} is used: there are no more training rows to ask."]
        frame.small_print(study, model, *fewer * (result.k < model.k))

st.header("Why: distances concentrate", anchor=False)
concentration.show(model.metric, name, own)

if result and len(result.scores.get("pca", ())) == DRAWS:
    source = Source(dataset, result.study)
    show_export(
        "Noise columns",
        source,
        model,
        bodies.noise(result),
        result.distance_ties,
        "the mean scores with noise",
    )
