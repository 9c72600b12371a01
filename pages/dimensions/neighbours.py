"""The section on which neighbours the noise replaces: for one row, and over all rows.

A plane cannot show all the features. So the other rows are drawn around the query in order of
their distance without noise, and each class has a sector of its own.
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
from knn_core.support.wording import figures, quoted
from pages.dimensions import curves
from pages.dimensions.curves import PLACE, Line
from pages.dimensions.noise import KNN, Draws, count_text
from pages.shared.figures import charts, figure, html, marks, palette, plane, sharing
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

OPEN = Setting("noisy-neighbours", False)
ROW = Setting("followed-row", 0, of_data=True)
HOLE = 0.1  # room for the query, in a disc of radius 1
WIDE = 1.5  # the disc is stretched to fill its figure
GOLDEN = (5**0.5 - 1) / 2


def show(study: Study, draws: Draws, model: Model, k: Slider[int]) -> None:
    if not (section := controls.section("How does noise change the neighbours?", OPEN)):
        return
    left, right = section.columns(2, gap="medium")
    with left:
        _show_one_row(study, model, k)
    with right:
        _show_all_rows(draws, k)


def _show_all_rows(draws: Draws, k: Slider[int]) -> None:
    def lines() -> list[Line]:
        kept = Line("KNN", KNN, draws.knn.retained[..., k() - 1])
        return [kept, curves.guide("Random rows", draws.first.chance[k() - 1])]

    def sentence() -> html.Content:
        kept, chance = (np.mean(line.draws[:, PLACE()]) for line in lines())
        words = (
            f"With {count_text(PLACE())}, a row keeps {kept:.0%} of its original neighbours on "
            f"average. If the neighbours were random rows, it would keep {chance:.1%}."
        )
        return html.tag("p", words)

    curves.show(
        "retained-neighbours",
        lines,
        charts.axis("Original neighbours that remain", tickformat=".0%", range=[-0.02, 1.04]),
        "retained-key",
        title="Neighbours that remain, averaged over all rows",
        alt="A line chart of how many original neighbours remain as noise features are added.",
        height=350,
    )
    html.show("retained-key", sentence)


def _show_one_row(study: Study, model: Model, k: Slider[int]) -> None:
    row = jobs.result("Finding one row's neighbours", follow_row, study, model, ROW.get())
    drawing = jobs.cached(_around, row, study.target_name)

    def now() -> Explanation:
        return row.rankings[PLACE()].explain(k())

    def top() -> list[Mark]:
        one = now()
        ends, original = drawing.points[one.rows], row.ranks[one.rows] < k()
        edge = _radius(k() - 0.5, len(drawing)) * np.array([WIDE, 1])
        answer = replace(one, prediction=row.rankings[PLACE()].outcomes[k() - 1])
        return [
            marks.ellipse(-edge, edge, width=1.5, fill=palette.translucent(palette.NEUTRAL, 0.12)),
            marks.spokes((0, 0), ends),
            marks.rings(ends[~original], size=8),
            plane.query_mark(drawing, (0, 0), answer),
        ]

    def words() -> html.Content:
        one, (actual,) = now(), row.actual.names(row.actual.values)
        new = np.count_nonzero(row.ranks[one.rows] >= k())
        kind, written = ("class", quoted) if drawing.labels else ("value", figures)
        outcome = f"KNN predicts {written(one.prediction)}. The actual {kind} is {written(actual)}."
        change = ["replace ", html.bold(f"{new} of its {len(one.rows)} neighbours")]
        if len(one.rows) == 1:
            change = [
                "replace " if new else "do not change ",
                html.bold("its nearest neighbour"),
            ]
        another = html.button("Show another row", sends="next", kind="knn-link")
        return html.tag(
            "p", "For this query, the noise features ", change, f". {outcome} ", another
        )

    def numbers() -> pd.DataFrame:
        one = now()
        ranks = row.ranks[one.rows]
        table = pd.DataFrame(
            {
                "Distance with noise": one.distances,
                "Rank without noise": ranks + 1,
                "Original neighbour": np.where(ranks < k(), "yes", "no"),
            }
        )
        table.insert(0, study.target_name, one.targets, allow_duplicates=True)
        return table

    figure.show(
        "row-neighbours",
        charts.bare(1.05 * np.array([[-WIDE, WIDE], [-1, 1]])),
        alt="The query is in the middle of the other rows. A line joins it to each neighbour.",
        title="One row's neighbours with noise features",
        points=[jobs.cached(plane.dots, drawing)],
        marks=top,
        legend=plane.legend(drawing),
        numbers=numbers,
        beside=["row-key", *curves.SLIDERS],
        # It offers no prediction: that depends on the noise, which the places do not show.
        data_only={
            "title": f"{sharing.data_name()}: each row's distance from the query, without noise",
            "marks": [marks.query((0, 0), palette.NEUTRAL)],
        },
        height=350,
    )
    html.show("row-key", words, on_click=lambda _: ROW.set(ROW.get() + 1), announced=True)
    prose.caption(
        "The query is in the middle. The other rows are placed by their distance without noise, "
        "so the outline contains the original neighbours. Lines go to the neighbours with "
        "noise. A ring marks a new neighbour."
    )


def _around(row: FollowedRow, target_name: str) -> Drawing:
    """Each row's angle follows its class or value. Within a class, rows are spread evenly."""
    count = len(row.ranks)
    scatter = row.ranks.argsort(kind="stable").argsort() * GOLDEN % 1
    angles = np.lexsort([scatter, row.known.values]).argsort() * 2 * np.pi / count
    radii = _radius(row.ranks, count)
    points = np.column_stack([WIDE * radii * np.sin(angles), radii * np.cos(angles)])
    # The axes are hidden, but a regression whose second axis has no name is drawn on a line.
    return Drawing.of_rows(points, row.known, ["x", "y", target_name], origin="one fold")


def _radius(ranks: ArrayLike, count: int) -> Floats:
    """It grows with the square root of the rank, so that the rows fill the disc evenly."""
    return HOLE + (1 - HOLE) * np.sqrt((np.asarray(ranks) + 0.5) / count)
