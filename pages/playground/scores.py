"""How well the canvas's points predict themselves, at each k."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.model import Model
from knn_core.scoring.leave_one_out import predict_own_points
from pages.playground.drawing import Drawing

KINDS = ("training", "left_out")


class Scores:
    """Worked out a block at a time, so that an edit never waits for all k of many points."""

    def __init__(self, drawing: Drawing, model: Model, depth: int) -> None:
        self.drawing, self.done = drawing, False
        self._blocks = predict_own_points(
            drawing.points,
            drawing.target,
            replace(model, k=depth),
            drawing.scaled,
        )
        self._losses: dict[str, Any] = dict.fromkeys(KINDS, 0)  # mistakes, or squared errors
        self._wrong: dict[str, list[np.ndarray]] = {kind: [] for kind in KINDS}

    def advance(self) -> None:
        block = next(self._blocks)
        truth = self.drawing.numbers[block.rows, None]
        for kind in KINDS:
            predicted = getattr(block, kind)
            losses = predicted != truth if self.drawing.labels else (predicted - truth) ** 2
            self._losses[kind] += losses.sum(axis=0)
            if self.drawing.labels:
                self._wrong[kind].append(np.packbits(losses, axis=1))
        self.done = block.rows[-1] == len(self.drawing) - 1

    def curve(self, kind: str) -> list[float]:
        """Accuracy or R² by k. Where the values are all equal, every k predicts them perfectly."""
        targets = self.drawing.targets
        whole = 1 if self.drawing.labels else targets.var() if np.ptp(targets) else np.inf
        return (1 - self._losses[kind] / len(targets) / whole).tolist()

    def table(self) -> pd.DataFrame:
        while not self.done:
            self.advance()
        measure = "accuracy" if self.drawing.labels else "R²"
        names = f"training {measure}", f"leave-one-out {measure}"
        table = pd.DataFrame(
            dict(zip(names, (pd.Series(self.curve(kind)) for kind in KINDS), strict=True))
        )
        return table.set_axis(table.index + 1).reset_index(names="k")

    def message(self) -> dict[str, Any]:
        training, left_out = map(self.curve, KINDS)
        write = "{:.1%}".format if self.drawing.labels else "{:.3f}".format
        sentences = [
            f"At k = {k}: {write(own)} on the points themselves"
            + (f", {write(left_out[k - 1])} when each is left out." if k <= len(left_out) else ".")
            for k, own in enumerate(training, 1)
        ]
        return {"training": training, "left_out": left_out, "sentences": sentences}

    def mistakes(self, kind: str, ks: range) -> dict[int, str]:
        """For each k, one bit a point, in base 64: whether it is misclassified."""
        by_point, found = np.vstack(self._wrong[kind]), {}
        for k in ks[: max(len(self._losses[kind]) - ks[0] + 1, 0)]:
            wrong = by_point[:, (k - 1) // 8] & (128 >> (k - 1) % 8)
            found[k] = base64.b64encode(np.packbits(wrong).data).decode()
        return found
