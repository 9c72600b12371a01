"""The scaling laboratory: a feature's say in the distance follows its units."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.scaling import compare_scalings, compare_shares
from knn_core.scoring.curves import baseline
from knn_core.scoring.measures import measures_for
from pages.scaling import scores, units
from pages.shared.export import bodies, show_export
from pages.shared.export.script import Source
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import current_study
from pages.shared.widgets import frame
from pages.shared.widgets.classic import classic_panel

LARGEST_K = 50

model = frame.header("Scaling", "k", "scaling")
dataset, study = current_dataset(), current_study()
classic_panel()

k, measure = min(model.k, study.split.largest_k), measures_for(study.target)[0]
scaled = replace(model, k=k, scaling="standard" if model.scaling == "none" else model.scaling)
ks = tuple(sorted({*range(1, LARGEST_K + 1), k}))
comparison = jobs.background(
    "Scoring each scaling",
    compare_scalings,
    study,
    replace(model, k=1, scaling="none"),
    ks,
    partial=True,
)
shares = None
with frame.or_reason():
    shares = jobs.background(
        "Measuring each feature's share", compare_shares, study, scaled.scaling, model.metric
    )

if comparison:
    with st.container():
        if {"none", scaled.scaling} <= comparison.curves.keys():
            verdict = comparison.verdict(k, scaled.scaling)
            raw_shares = shares["none"] if shares else None
            frame.lead(scores.sentence(dataset.name, study, k, measure, verdict, raw_shares))
        scores.side_by_side(comparison, k)

    left, why = st.columns(2, gap="medium")
    with left:
        scores.show_curves(comparison, k, jobs.cached(baseline, study, measure))
        st.caption("Bands span one standard deviation over the folds, on each side.")
    if shares:
        with why:
            scores.show_shares(study, shares)
            st.caption(scores.shares_caption(model.metric))

    units.neighbours_and_units(study, scaled)

    curves = list(comparison.curves.values())
    frame.small_print(study, model, *curves[0].notes, *comparison.notes)
    show_export(
        "Scaling",
        Source(dataset, study),
        scaled,
        bodies.scalings(study, measure, k, list(comparison.curves), model.metric == "euclidean"),
        ties=max(int(curve.only([k]).distance_ties[0]) for curve in curves),
        prints=f"each scaling's score at k = {k}",
    )
