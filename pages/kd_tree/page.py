"""The KD-tree: how a search finds the nearest points while measuring few of them."""

import streamlit as st

from knn_core.support.checks import InputError
from pages.kd_tree import pictures, races, results, story
from pages.kd_tree.cloud import Cloud, DrawnTree, data_cloud, drawn_cloud
from pages.kd_tree.walk import Walk
from pages.shared.figures import html
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.settings import K, Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import current_model, workspace
from pages.shared.widgets import controls, frame

PLAYGROUND, DATA = "Playground’s points", "Current data"
SOURCE, LEAF_SIZE = Setting("kd-source", PLAYGROUND), Setting("kd-leaf-size", 0)
AXES = {name: Setting(f"kd-{name}", "", of_data=True) for name in ("Across", "Up")}
MOST_K = 200


def chosen_cloud(of_data: bool, scaling: str) -> Cloud:
    if not of_data:
        canvas = workspace().canvas
        scene = watch(lambda: canvas.scene)
        return jobs.cached(drawn_cloud, scene.drawing, scene.query, keep=1)
    dataset = current_dataset()
    if len(dataset.numeric) < 2:
        raise InputError("This picture needs two numeric features, and this data has fewer.")
    columns = tuple(dataset.numeric[at] for at in frame.pick_columns(dataset.numeric, AXES, (0, 1)))
    return jobs.cached(data_cloud, dataset, columns, scaling, keep=2)


def chosen_leaf_size(count: int) -> int:
    """From the sizes that leave few enough leaves for each to be seen in the diagram."""
    sizes = {2**power: f"Up to {2**power}" for power in range(10) if count / 2**power <= 80}
    usual = next(size for size in sizes if count / size <= 20)
    return controls.choose("Points per leaf", LEAF_SIZE, sizes, usual, width=200)


of_data, rules = SOURCE.get() == DATA, current_model(k=1)
with frame.header("KD-tree", dataset=of_data, drawing=not of_data):
    controls.choose("Points", SOURCE, [PLAYGROUND, DATA], width=200, label_visibility="collapsed")
    with (options := st.popover("Tree", icon=":material/account_tree:")):
        if not of_data:
            controls.model_controls("metric")
st.markdown(
    "A **KD-tree** cuts the points into two **cells**, then each cell into two, down to small "
    "**leaves**. A search can skip a whole cell if the box round its points is too far away."
)

k = Slider("k", K, 1, MOST_K, 1)
with st.container(), frame.or_reason():
    with options:
        cloud = chosen_cloud(of_data, rules.scaling)
        leaf_size = chosen_leaf_size(len(cloud.points))
    drawn = jobs.cached(DrawnTree.of, cloud, rules.metric, leaf_size, keep=2)

    lead, (left, right) = st.container(), st.columns(2, gap="medium")
    with left:
        k = k_slider(min(len(cloud.points), MOST_K), "no more can be shown for these points")
        walk = Walk(drawn, k)
        pictures.show_plane(walk)
        html.show("kd-pointed", lambda: results.pointed(walk), "note")
    with lead:
        html.lead(lambda: story.lead(drawn, walk.search()))
    with right, st.container(gap="xsmall"):
        walk.show_controls()
        # Room for two lines, so that the diagram keeps still from step to step.
        said = {"aria_live": "polite", "style": "min-height:3.2em;overflow-wrap:anywhere"}
        html.show("kd-sentence", lambda: html.tag("p", walk.sentence(), **said))
        pictures.show_diagram(walk)
        html.show("kd-work", lambda: (results.neighbours if walk.ended() else results.work)(walk))
    honest = (
        "These are the steps of the library's own search, recorded as it ran. "
        "Opening a cell also takes the distances to two boxes, which are not counted."
    )
    frame.notes([honest, *drawn.notes])

races.show(k, rules.metric)
