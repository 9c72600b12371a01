"""The laboratory for choosing k: by cross-validation, with the test rows kept for last."""

from dataclasses import replace

import streamlit as st

from knn_core.scoring.curves import baseline, training_curves, validation_curves
from pages.choosing_k import details, parts
from pages.shared.export import bodies, show_export
from pages.shared.export.script import Source
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import current_study
from pages.shared.widgets import frame
from pages.shared.widgets.classic import classic_panel

model = frame.header("Choosing k", "scaling")
dataset, study = current_dataset(), current_study()
classic_panel()

finding = st.container()
any_k = replace(model, k=1)  # so that the curves are not computed again when k is committed
choices = parts.controls(dataset, study, any_k)
measure, guessing = choices.measure, jobs.cached(baseline, study, choices.measure)
curves = jobs.background(
    "Scoring every k", validation_curves, study, any_k, choices.searched, partial=True
)

if curves and len((curve := curves[measure].only(choices.ks)).scores) < study.split.n_folds:
    finding.markdown(f"So far, {len(curve.scores)} of {study.split.n_folds} folds are scored.")
    parts.show_curve(curve, None, {}, guessing)
elif curves:
    with finding:
        frame.lead(parts.sentence(dataset.name, curve, guessing))

    ks, rivals = tuple(curve.ks.tolist()), {}
    with st.container(gap=None):
        own = jobs.background(
            "Scoring the training rows", training_curves, study, any_k, choices.searched
        )
        for name, rival in choices.rivals.items():
            with frame.or_reason():
                if found := jobs.background(
                    name, validation_curves, study, rival, choices.searched
                ):
                    rivals[name] = found[measure].only(ks)
    training = own[measure].only(ks) if own else None

    picture, decision = st.columns([3, 1], gap="medium")
    with picture:
        parts.show_curve(curve, training, rivals, guessing)
        st.caption(
            "The band spans one standard deviation over the folds, on each side. The training "
            "score flatters a small k, because each row is its own nearest neighbour. Click a "
            "name in the legend to hide its line and see the rest closer."
        )
        parts.offer_more(dataset, study, choices, curve)
    with decision, st.container(border=True, key="decision"):
        test = parts.commit(study, model, curve)

    looks, peeking = st.tabs(
        ["Too small, best, too large", "Why not choose by test score?"],
        key="choosing-tab",
        on_change="rerun",
    )
    if looks.open:
        with looks:
            details.boundaries(dataset, study, any_k, curve, parts.three_ks(curve))
    if peeking.open:
        with peeking:
            details.peeking(study, any_k, ks, measure)

    frame.small_print(study, model, *(curve.notes if len(ks) < len(choices.ks) else ()))
    ties = [curve.distance_ties.max(), training.distance_ties.max() if training else 0]
    show_export(
        "Choosing k",
        Source(dataset, study),
        model,
        bodies.choosing_k(study, measure, ks, test.k if test else None),
        ties=int(max(*ties, test.distance_ties if test else 0)),
        prints="the training and cross-validated curves, and any test score,",
    )
