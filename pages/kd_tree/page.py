"""The KD-tree: how a search finds the nearest points while measuring few of them."""

import streamlit as st

from pages.kd_tree import choices, pictures, player, races, results, story
from pages.kd_tree.cloud import DrawnTree
from pages.kd_tree.races import MOST_K
from pages.kd_tree.walk import Walk
from pages.shared.figures import html
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.settings import K, Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls, frame

PLAYGROUND, DATA = "Playground’s points", "Current data"
SOURCE = Setting("kd-source", PLAYGROUND)


of_data, rules = SOURCE.get() == DATA, current_model(k=1)
with frame.header("KD-tree", dataset=of_data, drawing=not of_data):
    controls.choose("Points", SOURCE, [PLAYGROUND, DATA], width=200, label_visibility="collapsed")
    label = "Tree" if of_data else controls.with_changes("Tree", "metric")
    with (options := st.popover(label, icon=":material/account_tree:")):
        if not of_data:
            controls.model_controls("metric")
st.markdown(
    "A **KD-tree** cuts the points into two **cells**, then each cell into two, down to small "
    "**leaves**. A search can skip a whole cell if the box round its points is too far away."
)

k = Slider("k", K, 1, MOST_K, 1)  # for the races, even if there are no points to show
with st.container(), frame.or_reason():
    with options:
        cloud = choices.cloud(of_data, rules.scaling)
        leaf_size = choices.leaf_size(len(cloud.points))
    drawn = jobs.cached(DrawnTree.of, cloud, rules.metric, leaf_size, keep=2)

    lead, (left, right) = st.container(), st.columns(2, gap="medium")
    with left:
        k = k_slider(min(len(cloud.points), MOST_K), "no more can be shown for these points")
        walk = Walk(drawn, k)
        pictures.show_plane(walk)
        html.show("kd-pointed", lambda: results.pointed(walk), "note")
    with lead:
        html.lead(lambda: story.lead(drawn, walk.trace()))
    with right, st.container(gap="xsmall"):
        player.show(walk)
        pictures.show_diagram(walk)
        html.show("kd-work", lambda: (results.neighbours if walk.ended() else results.work)(walk))
    honest = (
        "These are the steps of the library's own search, recorded as it ran. "
        "Opening a cell also takes the distances to two boxes, which are not counted."
    )
    frame.notes([honest, *drawn.notes])

races.show(k, rules.metric)
