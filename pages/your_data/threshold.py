"""For two classes: the ROC and precision–recall curves, and the threshold that moves along them."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.scoring.diagnosis import Confusion, Thresholds
from knn_core.support.checks import Floats
from knn_core.support.wording import quoted
from knn_core.voting import positive_class
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session.drawing import Place
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model, set_model
from pages.shared.widgets import text
from pages.your_data import confusion, mistakes, parts
from pages.your_data.verdict import Verdict

BLUE = palette.colour(0)


class _Threshold(Setting[float]):
    def get(self) -> float:
        threshold = current_model(k=1).threshold
        return self.default if threshold is None else threshold

    def set(self, value: float | None) -> None:
        set_model(threshold=value)


THRESHOLD = _Threshold("threshold", 0.5)  # the model's


def show(loaded: Loaded, verdict: Verdict) -> None:
    target = verdict.study.target
    positive = positive_class(target, verdict.rules)
    label = quoted(text.told_apart(target.labels, 24)[positive])
    common = float(np.mean(verdict.every.in_folds.actual.values == positive))

    def rates() -> tuple[float, float, float]:
        """Recall, precision and false alarms, as the confusion matrix has them."""
        found = Confusion.of(verdict().evaluation, 2)
        return found.recall[positive], found.precision[positive], 1 - found.recall[1 - positive]

    def sentence() -> html.Content:
        (recall, precision, _), threshold = rates(), current_model(k=1).threshold
        rule = "wins the vote" if threshold is None else f"has {100 * threshold:.4g}% of the vote"
        said = f"it finds {recall:.0%} of them, and is right {precision:.0%} of the time."
        said = "it never does." if math.isnan(precision) else said
        return [
            f"KNN says {label} when that {rule}: {said}",
            parts.action("Balance the two", "balance"),
            None if threshold is None else parts.action("Plain vote", "plain"),
        ]

    def clicked(sent: str) -> None:
        curves = Thresholds.of(verdict().evaluation)
        THRESHOLD.set(_rounded(curves, curves.suggested) if sent == "balance" else None)

    slider = Slider("Threshold", THRESHOLD, 0.0, 1.0, 0.01)
    slider.show(lambda _: f"Threshold = {THRESHOLD.get():.3f}")
    html.show("threshold", sentence, on_click=clicked)
    left, middle, right = st.columns([3, 3, 4])
    with left:
        _show_curve(
            "roc",
            "ROC",
            verdict,
            ("False alarm rate", "Recall"),
            lambda curves: np.c_[curves.false_alarms, curves.recall],
            lambda: (rates()[2], rates()[0]),
            [(0, 0), (1, 1)],
        )
        key = "A lower threshold finds more, with more false alarms. ROC AUC is the area beneath."
        html.show("roc-key", key, "note")
    with middle:
        _show_curve(
            "precision-recall",
            "Precision–recall",
            verdict,
            ("Recall", "Precision"),
            lambda curves: np.c_[curves.recall, curves.precision],
            lambda: (rates()[0], float(np.nan_to_num(rates()[1], nan=1))),
            [(0, common), (1, common)],
        )
        html.show("recall-key", "Drag along either curve. The dashed lines are guessing.", "note")
    with right:
        confusion.show(verdict)
    mistakes.show(loaded, verdict)


def _show_curve(
    name: str,
    title: str,
    verdict: Verdict,
    axes: tuple[str, str],
    points: Callable[[Thresholds], Floats],
    now: Callable[[], Place],
    guessing: list[Place],
) -> None:
    def curves() -> Thresholds:
        return Thresholds.of(verdict().evaluation)

    def drawn() -> list[Mark]:
        steps = points(curves().thinned()).round(4)
        line = np.vstack([(0, 0), steps]) if name == "roc" else steps
        stops = marks.dots(steps[: 40 * (len(steps) <= 40)], [(BLUE, "circle")], size=3.5)
        return [marks.path(line, BLUE, 2.5), stops, marks.rings(now(), size=8, width=3)]

    def drag(pointer: Pointer) -> None:
        found = curves()
        place = int(np.hypot(*(points(found) - pointer.place).T).argmin())
        if any(pointer.arrow):
            place = found.place(THRESHOLD.get()) + sum(pointer.arrow)
        place = min(max(place, 0), len(found.thresholds) - 1)
        THRESHOLD.set(_rounded(found, float(found.thresholds[place])))

    x, y = (charts.axis(axis, range=[-0.04, 1.04], dtick=0.25, showgrid=True) for axis in axes)
    figure.show(
        name,
        charts.chart([], x, y),
        title=title,
        alt=f"The {title} curve: {axes[1].lower()} against {axes[0].lower()}, at each threshold",
        points=[marks.path(guessing, palette.NEUTRAL, 1.5, dash=True)],
        marks=drawn,
        pointer=drag,
        handle=now,
        numbers=lambda: pd.DataFrame(vars(curves())),
        height=confusion.HEIGHT,
    )


def _rounded(curves: Thresholds, threshold: float) -> float:
    """A threshold with the same answers, in as few decimals as will do."""
    shorter = (math.floor(threshold * 10**n + 1e-9) / 10**n for n in range(2, 9))
    return next((t for t in shorter if curves.place(t) == curves.place(threshold)), threshold)
