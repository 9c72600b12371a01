"""Dimensions: add columns of noise, and watch a row's neighbours be replaced by strangers."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.dimensions import contrast, noise_sample
from pages.dimensions import concentration, curves, noise, remedies, strangers
from pages.shared import export
from pages.shared.export import bodies
from pages.shared.figures.slider import fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import current_study
from pages.shared.session.workspace import current_model
from pages.shared.widgets import frame

LARGEST_K = 100

with frame.header("Dimensions"):
    pass

# The second half of the page needs no data, so it stays whatever is wrong with the first.
name, own = "", None
with st.container(), frame.or_reason():
    dataset, study = current_dataset(), current_study()
    sample = jobs.cached(noise_sample, study)
    chosen = current_model(k=min(LARGEST_K, sample.split.largest_k))
    model = replace(chosen, threshold=None, positive=None, adjusted=False)

    left, right = frame.pinned().columns(2, gap="medium")
    with left:
        k = fold_k_slider(LARGEST_K, sample.split)
    with right:
        curves.PLACE.show(noise.count_text)
    some = f"{len(sample.target):,} rows of " * (len(sample.target) < len(study.split.train))
    noise.show_lead(some + dataset.name, sample, model, k)
    draws = noise.Draws.begin(sample, model)

    left, right = st.columns(2, gap="medium")
    with left:
        noise.show_scores(draws, k, model.scaling)
    with right:
        strangers.show(sample, model, k)

    left, right = st.columns(2, gap="medium")
    with left:
        keep = remedies.show(sample, draws, model, k)
    with right:
        noise.show_survivors(draws, k)
    frame.notes([frame.describe_split(study), *noise.notes(study, sample, chosen), *study.notes])
    name, own = dataset.name, jobs.cached(contrast, sample, current_model(k=1))

st.header("Why: distances concentrate", anchor=False)
concentration.show(current_model(k=1).metric, name, own)

if own:
    export.show(
        "Noise columns",
        dataset,
        sample,
        lambda: bodies.noise(replace(draws.knn, k=k(), keep=keep)),
        prints="KNN's mean scores with noise, and with each remedy,",
        model=model,
    )
