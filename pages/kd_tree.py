"""The KD-tree: how a search finds the nearest points while measuring few of them."""

import streamlit as st

from knn_core.checks import InputError
from pages.shared import jobs
from pages.shared.data import current_dataset, data_picker
from pages.shared.kd_tree import races, walk
from pages.shared.kd_tree.scene import Scene, Sheet, data_sheet, drawn_sheet
from pages.shared.labs import frame
from pages.shared.state import model_controls, workspace
from pages.shared.study import show_notes

PLAYGROUND, DATA = "Playground", "Current data"
MOST_K = 200  # each step carries its k rows to the browser


def chosen_columns() -> Sheet:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        data_picker()
        dataset = current_dataset()
        if len(dataset.numeric) < 2:
            raise InputError("This picture needs two numeric features, and this data has fewer.")
        names, columns = dataset.numeric, list[str]()
        for label in ("Across", "Up"):
            options = [name for name in names if name not in columns]
            key = f"kd-{label}-{hash((*names, *columns))}"
            columns.append(st.selectbox(label, options, key=key, width=200))
        scaling = model_controls("scaling").scaling
    return jobs.cached(data_sheet, dataset, tuple(columns), scaling, keep=2)


st.title("KD-tree", anchor=False)
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    source = st.selectbox(
        "Points", [PLAYGROUND, DATA], key="kd-source", persist_state="session", width=160
    )
    with st.container(width="content"):
        model = model_controls("k", "metric")

with st.container(), frame.or_reason():
    canvas = workspace().canvas.scene
    if source == PLAYGROUND:
        sheet = jobs.cached(drawn_sheet, canvas.drawing, canvas.query, keep=1)
    else:
        sheet = chosen_columns()

    # Leaves are kept few enough for each to be seen in the diagram.
    count = len(sheet.points)
    sizes = [size for size in (1, 2, 4, 8, 16, 32, 64, 128, 256, 512) if count / size <= 80]
    usual = next(place for place, size in enumerate(sizes) if count / size <= 20)
    leaf_size = controls.selectbox(
        "Points per leaf", sizes, usual, format_func="Up to {}".format, width=147
    )

    scene, k = (
        jobs.cached(Scene.of, sheet, model.metric, leaf_size, keep=2),
        min(model.k, count, MOST_K),
    )
    walk.show(scene, k)
    show_notes(
        [
            "These are the steps of the library's own search, recorded as it ran. "
            "Opening a cell also takes the distances to two boxes, which are not counted.",
            *[f"k = {k} is used, the most that can be shown for these points."] * (k < model.k),
            *scene.notes,
        ]
    )

races.show(model.k, model.metric)
