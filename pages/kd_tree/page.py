"""The KD-tree: how a search finds the nearest points while measuring few of them."""

import streamlit as st

from knn_core.support.checks import InputError
from pages.kd_tree import races, walk
from pages.kd_tree.scene import Scene, Sheet, data_sheet, drawn_sheet
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset, data_picker
from pages.shared.session.study import show_notes
from pages.shared.session.workspace import model_controls, workspace
from pages.shared.widgets import frame

PLAYGROUND, DATA = "Playground", "Current data"
MOST_K = 200  # each step carries its k rows to the browser


def chosen_columns() -> Sheet:
    data_picker()
    dataset, columns = current_dataset(), list[str]()
    if len(dataset.numeric) < 2:
        raise InputError("This picture needs two numeric features, and this data has fewer.")
    with st.popover("Columns", icon=":material/tune:"):
        for label in ("Across", "Up"):
            options = [name for name in dataset.numeric if name not in columns]
            columns.append(st.selectbox(label, options, key=f"kd-{label}-{hash(tuple(options))}"))
        scaling = model_controls("scaling").scaling
    return jobs.cached(data_sheet, dataset, tuple(columns), scaling, keep=2)


def chosen_leaf_size(count: int) -> int:
    """From the sizes that leave few enough leaves for each to be seen in the diagram."""
    sizes = [2**power for power in range(10) if count / 2**power <= 80]
    usual = next(place for place, size in enumerate(sizes) if count / size <= 20)
    return st.selectbox("Points per leaf", sizes, usual, format_func="Up to {}".format, width=147)


st.title("KD-tree", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    points_row = st.container(horizontal=True, vertical_alignment="bottom", width="content")
    source = points_row.selectbox(
        "Points", [PLAYGROUND, DATA], key="kd-source", persist_state="session", width=160
    )
    with st.container(width="content"):
        model = model_controls("k", "metric")
    leaf_slot = st.container(width="content")

with st.container(), frame.or_reason():
    if source == PLAYGROUND:
        canvas = workspace().canvas.scene
        sheet = jobs.cached(drawn_sheet, canvas.drawing, canvas.query, keep=1)
    else:
        with points_row:
            sheet = chosen_columns()
    with leaf_slot:
        leaf_size = chosen_leaf_size(len(sheet.points))

    scene = jobs.cached(Scene.of, sheet, model.metric, leaf_size, keep=2)
    k = min(model.k, len(sheet.points), MOST_K)
    walk.show(scene, k)
    honest = (
        "These are the steps of the library's own search, recorded as it ran. "
        "Opening a cell also takes the distances to two boxes, which are not counted."
    )
    fewer = [f"k = {k} is used, the most that can be shown for these points."] * (k < model.k)
    show_notes([honest, *fewer, *scene.notes])

races.show(model.k, model.metric)
