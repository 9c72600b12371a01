"""One row's neighbours, as noise replaces them with strangers.

No plane can show all the columns, so this one shows only what matters here: the other rows lie
around the query in order of their distance without noise, and each class has a slice of its own.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knn_core.experiments.dimensions import FollowedRow, follow_row
from knn_core.explanation import Explanation
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.wording import counted, figures
from pages.dimensions.curves import PLACE
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting

ROW = Setting("followed-row", 0, of_data=True)
HOLE = 0.1  # room for the query, in a disc of radius 1
WIDE = 1.5  # the disc is stretched to fill its figure
GOLDEN = (5**0.5 - 1) / 2


def show(study: Study, model: Model, k: Slider[int]) -> None:
    row = jobs.result("Following one row", follow_row, study, model, ROW.get())
    drawing = jobs.cached(_around, row, study.target_name)

    def now() -> Explanation:
        return row.rankings[PLACE()].explain(k())

    def top() -> list[Mark]:
        one = now()
        ends, true = drawing.points[one.rows], row.ranks[one.rows] < k()
        edge = _radius(k() - 0.5, len(drawing)) * np.array([WIDE, 1])
        answer = replace(one, prediction=row.rankings[PLACE()].outcomes[k() - 1])
        return [
            marks.ellipse(-edge, edge, width=1.5, fill=palette.translucent(palette.NEUTRAL, 0.12)),
            marks.spokes((0, 0), ends),
            marks.rings(ends[~true], size=8),
            plane.query_mark(drawing, (0, 0), answer),
        ]

    def words() -> html.Content:
        one, (actual,) = now(), row.actual.names(row.actual.values)
        strangers = np.count_nonzero(row.ranks[one.rows] >= k())
        said = [str(x) if drawing.labels else figures(x) for x in (one.prediction, actual)]
        verdict = f"{said[0]}; really it is {said[1]}"
        if drawing.labels and one.prediction == actual:
            verdict = f"{said[0]}, which is right"
        count = html.bold(f"{strangers} of its {counted(len(one.rows), 'neighbour')}")
        are = "is a stranger" if strangers == 1 else "are strangers"
        return [
            "The nearer a row is without noise, the nearer the middle it is drawn, so the outline "
            "holds the query's true neighbours. Now ", count,
            f" {are}{' (ringed)' * bool(strangers)}. "
            f"For {study.target_name}, they predict {verdict}. ",
            html.button("Another row", sends="next", kind="knn-link"),
        ]  # fmt: skip

    def numbers() -> pd.DataFrame:
        one = now()
        ranks = row.ranks[one.rows]
        facts = {"distance": one.distances, "place without noise": ranks + 1}
        table = pd.DataFrame(facts | {"stranger": ranks >= k()})
        table.insert(0, study.target_name, one.targets, allow_duplicates=True)
        return table

    figure.show(
        "strangers",
        charts.bare(1.05 * np.array([[-WIDE, WIDE], [-1, 1]])),
        alt="One row amid the others, nearest in the middle, with a line to each neighbour",
        title="One row's neighbours",
        points=[jobs.cached(plane.dots, drawing)],
        marks=top,
        legend=plane.legend(drawing),
        numbers=numbers,
        height=350,
    )
    html.show("strangers-key", words, "note", on_click=lambda _: ROW.set(ROW.get() + 1))


def _around(row: FollowedRow, target_name: str) -> Drawing:
    """Rows go round in order of their class or value, and are spread evenly within a class."""
    count = len(row.ranks)
    scatter = row.ranks.argsort(kind="stable").argsort() * GOLDEN % 1
    angles = np.lexsort([scatter, row.known.values]).argsort() * 2 * np.pi / count
    radii = _radius(row.ranks, count)
    points = np.column_stack([WIDE * radii * np.sin(angles), radii * np.cos(angles)])
    # The axes are hidden, but a regression whose second axis has no name is drawn on a line.
    return Drawing.of_rows(points, row.known, ["x", "y", target_name], origin="one fold")


def _radius(ranks: ArrayLike, count: int) -> Floats:
    """By the root, so that the rows fill the disc evenly."""
    return HOLE + (1 - HOLE) * np.sqrt((np.asarray(ranks) + 0.5) / count)
