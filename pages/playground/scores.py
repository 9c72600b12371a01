"""The training score and the leave-one-out score of the canvas's points, at each k."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.copies import copy_units
from knn_core.scoring.features import Features
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.scoring.measures import MEASURES, check_measure, score_tally, tally
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import counted
from pages.shared.figures import charts, html, marks, palette
from pages.shared.session.drawing import Drawing

KINDS = ("training", "left_out")
STYLES: Any = ({"colour": palette.NEUTRAL, "dash": True}, {"colour": palette.TEXT})


@dataclass(frozen=True, eq=False)
class Scores:
    """`curves` and `wrong` have one entry for each of `KINDS`."""

    measure: str
    curves: dict[str, Floats]
    wrong: dict[str, NDArray[np.uint8]]  # for classes: a row for each point, and a bit for each k
    copies: int  # points that repeat an earlier one, and are left out with it

    @classmethod
    def of(cls, drawing: Drawing, model: Model, progress: Progress = SILENT) -> "Scores":
        target, measure = drawing.target, check_measure(None, drawing.target)
        sums: dict[str, Any] = dict.fromkeys(KINDS, 0)
        wrong: dict[str, list[NDArray]] = {kind: [] for kind in KINDS}
        points = drawing.points
        units = copy_units(Features(points, np.empty((len(points), 0), np.int64), (0, 1)), target)
        for block in predict_own_points(points, target, model, drawing.scaling != "none", units):
            actual = target.take(block.rows)
            for kind in KINDS:
                sums[kind] += tally(actual, getattr(block, kind), measure)
                wrong[kind].append(np.packbits(getattr(block, kind) != actual.values[:, None], 1))
            progress.advance(block.rows[-1] / len(drawing))
        curves = {kind: score_tally(target, sums[kind], measure) for kind in KINDS}
        copies = len(units) - len(np.unique(units))
        return cls(measure, curves, {kind: np.vstack(wrong[kind]) for kind in KINDS}, copies)

    @property
    def names(self) -> list[str]:
        return [f"{kind} {MEASURES[self.measure].name}" for kind in ("training", "leave-one-out")]

    def table(self) -> pd.DataFrame:
        curves = map(pd.Series, self.curves.values())
        table = pd.DataFrame(dict(zip(self.names, curves, strict=True)))
        return table.set_axis(table.index + 1).reset_index(names="k")

    def message(self) -> dict[str, Any]:
        """The curves are marks, and the axes end at round numbers, so Plotly seldom has to draw."""
        training, left_out = self.curves.values()
        both = np.concatenate([training, left_out])
        least = max(np.floor(np.nanmin(both, initial=0.9) * 5) / 5, -1)
        chart = charts.chart(
            [],
            charts.axis("k", range=[0.5, len(training) + 0.5], tickformat="d", automargin=False),
            charts.axis(range=[least, 1.02], tickformat=".1f", nticks=4),
            margin={"l": 44, "r": 12, "t": 8, "b": 40},
        )
        lines = [
            marks.path(np.column_stack([np.arange(len(curve)) + 1, curve]), **style)
            for curve, style in zip(self.curves.values(), STYLES, strict=True)
        ]
        note = ""
        if self.copies:
            note = (
                f"The data has {counted(self.copies, 'duplicate point')}. Leave-one-out removes a "
                "point and its duplicates together."
            )
        names = [name[0].upper() + name[1:] for name in self.names]
        return {
            "chart": chart,
            "lines": lines,
            "names": names,
            "key": [html.with_definitions(name) for name in names],
            "note": note,
        }

    def mistakes(self, kind: str, ks: range) -> dict[int, str]:
        """For each k, one bit a point, in base 64: whether it is misclassified."""
        found = {}
        for k in ks[: max(len(self.curves[kind]) - ks[0] + 1, 0)]:
            wrong = self.wrong[kind][:, (k - 1) // 8] & (128 >> (k - 1) % 8)
            found[k] = base64.b64encode(np.packbits(wrong).data).decode()
        return found
