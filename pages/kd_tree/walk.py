"""The picture of the tree and of one search. Python sends every frame; the browser only draws."""

from math import isinf
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.distance import METRICS
from knn_core.search.trace import Trace, trace
from knn_core.support.checks import Floats, Ints
from pages.kd_tree import story
from pages.kd_tree.scene import ASPECT, Scene
from pages.shared.export.downloads import download_numbers
from pages.shared.figures import component, palette
from pages.shared.session import jobs
from pages.shared.widgets import frame

KEY = "kd-walk"
COLOURS = {
    "measured": palette.colour(0),
    "nearest": palette.colour(1),
    "unmeasured": palette.NEUTRAL,
}


def show(scene: Scene, k: int) -> None:
    # Not a fragment: when its runs follow each other closely, Streamlit can drop what it drew.
    place = st.session_state.get(KEY, {}).get("query")
    query = scene.query_at(place)
    walk = trace(scene.tree, query, k)
    sentences = story.step_sentences(scene, walk)
    frame.lead(story.lead(scene, walk))
    data = {
        "tree": jobs.cached(_tree, scene, keep=2),
        "asked": place,
        "query": scene.in_window(query),
        "frames": _frames(scene, query, walk, sentences),
    }
    module, css = "kd_tree/main.js", "kd_tree/kd_tree.css"
    component.mount(module, data, key=KEY, css=css, plotly=False, on_query_change=lambda: None)
    download_numbers(lambda: _steps_table(walk, sentences), "search-steps", "Steps (CSV)")


def _tree(scene: Scene) -> dict[str, Any]:
    cells = [
        {
            "parent": cell.parent,
            "children": cell.children,
            "level": cell.level,
            "axis": cell.axis,
            "box": scene.in_window(cell.box),
            "region": scene.in_window(cell.region),
            "rows": [] if cell.children else cell.rows.tolist(),
            "sentence": story.cell_sentence(scene, cell),
        }
        for cell in scene.cells
    ]
    titles = ["direction: " + name for name in scene.sheet.names]
    # Between points on the unit circle, cosine distance has the same round shape as Euclidean.
    shape = METRICS["euclidean" if scene.on_circle else scene.metric].outline(np.zeros(2), 1)
    return {
        "points": scene.in_window(scene.points),
        "cells": cells,
        "levels": story.level_sentences(scene),
        "titles": titles if scene.on_circle else scene.sheet.titles,
        "corner": scene.corner.tolist(),
        "size": scene.size.tolist(),
        "aspect": ASPECT,
        "colours": COLOURS,
        "shape": shape.round(4).tolist(),
    }


def _frames(scene: Scene, query: Floats, walk: Trace, sentences: list[str]) -> list[dict[str, Any]]:
    def standing(reach: float, best: Ints, measured: int) -> dict[str, Any]:
        radius = np.sqrt(2 * reach) if scene.on_circle else reach
        radii = None if isinf(reach) else (radius / scene.size).tolist()
        return {"radii": radii, "best": best.tolist(), "measured": measured}

    frames = [standing(np.inf, np.empty(0, np.int64), 0)]
    for step in walk.steps:
        nearest_spot = scene.in_window(np.clip(query, *scene.cells[step.cell].box))
        event = {"cell": step.cell, "action": step.action, "spot": nearest_spot}
        frames.append(standing(step.reach, step.best, step.measured) | event)
    found = walk.search
    frames.append(standing(found.distances[0, -1], found.rows[0], found.measured))
    return [drawn | {"sentence": said} for drawn, said in zip(frames, sentences, strict=True)]


def _steps_table(walk: Trace, sentences: list[str]) -> pd.DataFrame:
    lines = [
        (number, step.action, step.gap, step.reach, step.measured, sentences[number])
        for number, step in enumerate(walk.steps, 1)
    ]
    names = ["step", "action", "distance to the box", "reach", "distances so far", "in words"]
    return pd.DataFrame(lines, columns=names)
