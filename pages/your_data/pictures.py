"""The query and its neighbours as pictures, where the columns are the pixels of a square."""

from math import isqrt

import numpy as np
import pandas as pd

from knn_core.support.checks import Floats
from pages.shared.figures import charts, figure, marks
from pages.shared.figures.marks import Mark
from pages.shared.widgets import text
from pages.your_data.query import BESIDE_QUERY, Query
from pages.your_data.state import TYPING

MOST_PICTURES = 15
GREYS = [f"#{level:02x}{level:02x}{level:02x}" for level in range(245, 20, -14)]


def show(query: Query) -> None:
    dataset, table = query.loaded.dataset, query.loaded.table
    pixels = [name for name in table if name.lower().startswith("pixel")]
    side = isqrt(len(pixels))
    if side < 4 or side**2 != len(pixels) or any(table[n].dtype.kind not in "iuf" for n in pixels):
        return
    places, across = table.columns.get_indexer(pixels), 8

    def images() -> tuple[Floats, list[str], list[str]]:
        found = query.found()
        near = found.rows[:MOST_PICTURES] if found else np.empty(0, np.int64)
        at = dataset.rows[np.append(query.row(), near)]
        values = table.iloc[at].iloc[:, places].to_numpy(float, copy=True)
        if TYPING.get():
            values[0] = pd.Series(query.cells(), dtype=object).reindex(pixels).astype(float)
        captions = ["Query", *text.told_apart(dataset.y.iloc[near], 7)]
        return np.nan_to_num(values), captions, [query.name(), *(f"row {n + 1}" for n in at[1:])]

    def drawn() -> list[Mark]:
        values, captions, _ = images()
        levels = (values - values.min()) / (np.ptp(values) or 1) * (len(GREYS) - 1)
        tops, lefts = np.divmod(np.arange(len(values)), across) * np.array([[-1.3], [1]])
        pictures = [
            marks.image(grey.reshape(side, side), [[x, x + 0.9], [y - 0.9, y]], GREYS)
            for grey, x, y in zip(levels.round().astype(np.uint8), lefts, tops, strict=True)
        ]
        return [*pictures, marks.text(np.c_[lefts + 0.45, tops - 1.08], captions, bold=True)]

    def numbers() -> pd.DataFrame:
        values, _, names = images()
        return pd.DataFrame(values, names, pixels).reset_index(names="picture")

    figure.show(
        "pictures",
        charts.bare([[0.0, across], [-2.6, 0.0]], to_scale=True),
        title="The query and its nearest neighbours",
        alt="The query and its nearest neighbours, drawn as images",
        marks=drawn,
        numbers=numbers,
        height=170,
        beside=BESIDE_QUERY,
        data_only={
            "title": "The query",
            "chart": charts.bare([[0.0, 0.9], [-0.9, 0.0]], to_scale=True),
            "marks": lambda: drawn()[:1],
        },
        prediction=query.prediction,
    )
