"""For two classes: the ROC and precision–recall curves, and the threshold that moves along them."""

import math
from collections.abc import Callable

import numpy as np

from knn_core.scoring.diagnosis import Thresholds
from knn_core.support.wording import quoted
from knn_core.voting import positive_class
from pages.shared.figures import figure, html, matrix, roc
from pages.shared.figures.figure import Pointer
from pages.shared.figures.slider import Slider
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model, set_model
from pages.shared.widgets import controls, frame, text
from pages.your_data import confusion, mistakes, parts
from pages.your_data.scoring import Scoring


class _Threshold(Setting[float]):
    def get(self) -> float:
        threshold = current_model(k=1).threshold
        return self.default if threshold is None else threshold

    def set(self, value: float | None) -> None:
        set_model(threshold=value)


THRESHOLD = _Threshold("threshold", 0.5)  # it is stored in the model
OPEN = Setting("threshold-figures", False)
BESIDE = "threshold", "slider-k", "slider-threshold"


def show(loaded: Loaded, scoring: Scoring) -> None:
    target = scoring.study.target
    positive = positive_class(target, scoring.rules)
    label = quoted(text.told_apart(target.labels, 24)[positive])
    prevalence = float(np.mean(scoring.every.in_folds.actual.values == positive))

    def rates() -> roc.Rates:
        return roc.Rates.of(scoring().evaluation, positive)

    def sentence() -> html.Content:
        threshold = current_model(k=1).threshold
        return [
            html.bold(rates().sentence(label, threshold)),
            parts.action("Suggest a threshold", "balance"),
            None if threshold is None else parts.action("Use the majority vote", "plain"),
        ]

    def clicked(sent: str) -> None:
        curves = Thresholds.of(scoring().evaluation)
        THRESHOLD.set(_rounded(curves, curves.suggested) if sent == "balance" else None)

    left, right = frame.main_figure().columns(2, gap="large")
    with left:
        _show_curve(roc.ROC, scoring, rates, prevalence)
    with right:
        slider = Slider("Threshold", THRESHOLD, 0.0, 1.0, 0.01)
        slider.show(lambda _: f"Threshold = {THRESHOLD.get():.3f}")
        html.show("threshold", sentence, on_click=clicked, announced=True)
        key = (
            "The ROC curve shows the result of every threshold. The circle marks the present "
            "threshold, and you can drag it. A lower threshold gives a higher recall, but also a "
            "higher false positive rate. The dashed line is the baseline."
        )
        html.show("roc-key", html.tag("p", key))
    if section := controls.section("Precision–recall curve and confusion matrix", OPEN):
        left, right = section.columns(2, gap="large")
        with left:
            _show_curve(roc.PRECISION_RECALL, scoring, rates, prevalence)
        with right:
            confusion.show(scoring, BESIDE)
            confusion.show_key(scoring)
    mistakes.show(loaded, scoring)


def _show_curve(
    curve: roc.Curve, scoring: Scoring, rates: Callable[[], roc.Rates], prevalence: float
) -> None:
    def curves() -> Thresholds:
        return Thresholds.of(scoring().evaluation)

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
        points=[curve.baseline_line(prevalence)],
        marks=lambda: curve.drawn(curves(), rates()),
        pointer=drag,
        handle=lambda: curve.place(rates()),
        numbers=lambda: roc.numbers(curves()),
        height=matrix.HEIGHT,
        beside=BESIDE,
    )


def _rounded(curves: Thresholds, threshold: float) -> float:
    """The threshold with the fewest decimals that gives the same predictions."""
    shorter = (math.floor(threshold * 10**n + 1e-9) / 10**n for n in range(2, 9))
    return next((t for t in shorter if curves.place(t) == curves.place(threshold)), threshold)
