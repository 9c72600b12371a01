"""Dimensions: add columns of noise, and watch a row's neighbours be replaced by strangers."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.concentration import contrast
from knn_core.experiments.dimensions import NOISE_COLUMNS, noise_sample
from pages.dimensions import concentration, curves, noise, remedies, strangers
from pages.dimensions.exported import Dimensions
from pages.shared.export.section import export_code
from pages.shared.figures.slider import fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study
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


def experiment() -> Dimensions:
    added = NOISE_COLUMNS[curves.PLACE()], keep, draws.first.narrowest
    return Dimensions(dataset, sample, FOLDS.get(), model.with_k(k()), *added)


if own:
    export_code("noise_columns", experiment)
