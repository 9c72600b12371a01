"""For two classes: the ROC and precision–recall curves, and the threshold that moves along them."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.scoring.diagnosis import Thresholds
from knn_core.support.wording import quoted
from knn_core.voting import positive_class
from pages.shared.figures import figure, html, matrix, roc
from pages.shared.figures.figure import Pointer
from pages.shared.figures.slider import Slider
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model, set_model
from pages.shared.widgets import text
from pages.your_data import confusion, mistakes, parts
from pages.your_data.verdict import Verdict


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

    def rates() -> roc.Rates:
        return roc.Rates.of(verdict().evaluation, positive)

    def sentence() -> html.Content:
        threshold = current_model(k=1).threshold
        return [
            rates().sentence(label, threshold),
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
        _show_curve(roc.ROC, verdict, rates, common)
        key = "A lower threshold finds more, with more false alarms. ROC AUC is the area beneath."
        html.show("roc-key", key, "note")
    with middle:
        _show_curve(roc.PRECISION_RECALL, verdict, rates, common)
        html.show("recall-key", "Drag along either curve. The dashed lines are guessing.", "note")
    with right:
        confusion.show(verdict)
    mistakes.show(loaded, verdict)


def _show_curve(
    curve: roc.Curve, verdict: Verdict, rates: Callable[[], roc.Rates], common: float
) -> None:
    def curves() -> Thresholds:
        return Thresholds.of(verdict().evaluation)

    def drag(pointer: Pointer) -> None:
        found = curves()
        place = int(np.hypot(*(curve.points(found) - pointer.place).T).argmin())
        if any(pointer.arrow):
            place = found.place(THRESHOLD.get()) + sum(pointer.arrow)
        place = min(max(place, 0), len(found.thresholds) - 1)
        THRESHOLD.set(_rounded(found, float(found.thresholds[place])))

    figure.show(
        curve.name,
        curve.chart(),
        title=curve.title,
        alt=curve.alt,
        points=[curve.guess(common)],
        marks=lambda: curve.drawn(curves(), rates()),
        pointer=drag,
        handle=lambda: curve.place(rates()),
        numbers=lambda: pd.DataFrame(vars(curves())),
        height=matrix.HEIGHT,
    )


def _rounded(curves: Thresholds, threshold: float) -> float:
    """A threshold with the same answers, in as few decimals as will do."""
    shorter = (math.floor(threshold * 10**n + 1e-9) / 10**n for n in range(2, 9))
    return next((t for t in shorter if curves.place(t) == curves.place(threshold)), threshold)
