"""The KD-tree: how a search finds the nearest neighbours and computes few distances."""

import streamlit as st

from pages.kd_tree import choices, pictures, player, results, sentences, timings
from pages.kd_tree.cloud import DrawnTree
from pages.kd_tree.timings import MOST_K
from pages.kd_tree.walk import Walkthrough
from pages.shared.figures import html, sharing
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.settings import K, Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls, frame, prose, text

QUESTION = "How does a KD-tree find the nearest neighbours quickly?"
PLAYGROUND, DATA = "Playground’s points", "Current data"
SOURCE = Setting("kd-source", PLAYGROUND)
OPEN = Setting("kd-details-open", False)

of_data, rules = SOURCE.get() == DATA, current_model(k=1)
with frame.header("KD-tree", QUESTION, dataset=of_data, drawing=not of_data):
    controls.choose("Points", SOURCE, [PLAYGROUND, DATA], width=200, label_visibility="collapsed")
    label = "Tree" if of_data else controls.with_changes("Tree", "metric")
    with (options := st.popover(label, icon=":material/account_tree:")):
        if not of_data:
            controls.model_controls("metric")

k = Slider("k", K, 1, MOST_K, 1)  # the timings need a k even if there are no points to show
with frame.or_reason():
    with options:
        cloud = choices.cloud(of_data, rules.scaling)
        leaf_size = choices.leaf_size(len(cloud.points))
    drawn = jobs.cached(DrawnTree.of, cloud, rules.metric, leaf_size, keep=2)

    frame.introduce(
        "A KD-tree divides the points into smaller and smaller cells. A search skips every cell "
        "that is too far from the query.",
        text.markdown(sentences.introduction(cloud, of_data)),
    )

    with frame.pinned():
        left, right = st.columns(2, gap="medium")
        with left:
            k = k_slider(min(len(cloud.points), MOST_K), "this page cannot show more neighbours")
        walk = Walkthrough(drawn, k)
        with right:
            html.lead(lambda: sentences.lead(drawn, walk.trace()))

    data = sharing.data_name() if of_data else "Points from the playground"
    with frame.main_figure():
        left, right = st.columns(2, gap="medium")
        with left, st.container(gap="xsmall"):
            pictures.show_plane(walk, data)
            html.show("kd-pointed", lambda: results.pointed(walk), "note")
            frame.notes(drawn.notes)
        with right, st.container(gap="xsmall"):
            player.show(walk)
            pictures.show_diagram(walk, data)
            html.show("kd-work", lambda: results.comparison(walk))

    if section := controls.section("How does this tree work in detail?", OPEN):
        with section:
            prose.paragraph("\n\n".join(sentences.DETAILS))

timings.show(k, rules.metric)
