"""Dimensions: noise features replace a row's nearest neighbours, and the score falls."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.dimensions import NOISE_COLUMNS, noise_sample
from pages.dimensions import concentration, curves, neighbours, noise, remedies
from pages.dimensions.exported import Dimensions
from pages.shared.export.section import export_code
from pages.shared.figures.slider import fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study
from pages.shared.session.workspace import current_model
from pages.shared.widgets import about_data, frame

LARGEST_K = 100
SUBJECT = (
    "Each feature is one dimension of the data. Here we add more dimensions: noise features, "
    "which contain only random numbers."
)

frame.plain_header("Dimensions", "What happens to KNN when the data has many useless features?")

scored = None
with frame.or_reason():
    dataset, study = current_dataset(), current_study()
    frame.introduce(SUBJECT, about_data.introduction(dataset))
    sample = jobs.cached(noise_sample, study)
    chosen = current_model(k=min(LARGEST_K, sample.split.largest_k))
    model = replace(chosen, threshold=None, positive=None, adjusted=False)
    name = dataset.name
    if len(sample.target) < len(study.split.train):
        name = f"{len(sample.target):,} rows of {name}"

    with frame.pinned():
        left, right = st.columns([3, 4])
        with left:
            k = fold_k_slider(LARGEST_K, sample.split)
        with right:
            curves.PLACE.show(noise.count_text)
        noise.show_lead(name, sample, model, k)
    draws = noise.Draws.begin(sample, model)

    with frame.main_figure():
        noise.show_scores(draws, k, model.scaling)
    frame.notes(noise.notes(study, sample, chosen))

    neighbours.show(sample, draws, model, k)
    remedies.show(sample, draws, model, k)
    scored = dataset.name, sample

# This section needs no data, so it is offered even if the data cannot be scored.
concentration.show(current_model(k=1), scored)


def experiment() -> Dimensions:
    added = NOISE_COLUMNS[curves.PLACE()], remedies.kept(sample), draws.first.narrowest
    return Dimensions(dataset, sample, FOLDS.get(), model.with_k(k()), *added)


if scored:
    export_code("noise_columns", experiment)
    frame.notes([frame.describe_split(study), *study.notes])
