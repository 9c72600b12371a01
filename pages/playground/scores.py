"""How well the canvas's points predict themselves, at each k."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.model import Model
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.scoring.measures import MEASURES, check_measure, score_tally, tally
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from pages.shared.figures import charts, palette
from pages.shared.session.drawing import Drawing

KINDS = ("training", "left_out")


@dataclass(frozen=True, eq=False)
class Scores:
    """Each by kind: with a point's own vote, or without."""

    measure: str
    curves: dict[str, Floats]
    wrong: dict[str, NDArray[np.uint8]]  # for classes: a row for each point, and a bit for each k

    @classmethod
    def of(cls, drawing: Drawing, model: Model, progress: Progress = SILENT) -> "Scores":
        target, measure = drawing.target, check_measure(None, drawing.target)
        sums: dict[str, Any] = dict.fromkeys(KINDS, 0)
        wrong: dict[str, list[NDArray]] = {kind: [] for kind in KINDS}
        for block in predict_own_points(drawing.points, target, model, drawing.scaling != "none"):
            actual = target.take(block.rows)
            for kind in KINDS:
                sums[kind] += tally(actual, getattr(block, kind), measure)
                wrong[kind].append(np.packbits(getattr(block, kind) != actual.values[:, None], 1))
            progress.advance(block.rows[-1] / len(drawing))
        curves = {kind: score_tally(target, sums[kind], measure) for kind in KINDS}
        return cls(measure, curves, {kind: np.vstack(wrong[kind]) for kind in KINDS})

    def table(self) -> pd.DataFrame:
        names = (f"{kind} {MEASURES[self.measure].name}" for kind in ("training", "leave-one-out"))
        table = pd.DataFrame(dict(zip(names, map(pd.Series, self.curves.values()), strict=True)))
        return table.set_axis(table.index + 1).reset_index(names="k")

    def message(self) -> dict[str, Any]:
        training, left_out = self.curves.values()
        style = ".1%" if self.measure == "accuracy" else ".3f"
        sentences = [
            f"At k = {k}: {own:{style}} on the points themselves"
            + (f", {left_out[k - 1]:{style}} when each is left out." if k <= len(left_out) else ".")
            for k, own in enumerate(training, 1)
        ]
        ks = np.arange(1, len(training) + 1)
        chart = charts.chart(
            [
                charts.line("Training", ks, training, palette.NEUTRAL, "dash"),
                charts.line("Leave-one-out", ks[: len(left_out)], left_out, palette.colour(0)),
            ],
            charts.axis("k", range=[0.5, len(ks) + 0.5]),
            charts.axis(tickformat=".0%" if self.measure == "accuracy" else ""),
            margin={"l": 44, "r": 6, "t": 26, "b": 36},
            hovermode=False,
        )
        return {"training": training, "left_out": left_out, "sentences": sentences, "chart": chart}

    def mistakes(self, kind: str, ks: range) -> dict[int, str]:
        """For each k, one bit a point, in base 64: whether it is misclassified."""
        found = {}
        for k in ks[: max(len(self.curves[kind]) - ks[0] + 1, 0)]:
            wrong = self.wrong[kind][:, (k - 1) // 8] & (128 >> (k - 1) % 8)
            found[k] = base64.b64encode(np.packbits(wrong).data).decode()
        return found
