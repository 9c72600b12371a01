"""The feature whose units can be changed, the slider that changes them, and what follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from knn_core.experiments.projection import suggest_columns
from knn_core.experiments.scaling import Unscaled, change_units
from knn_core.model import Model
from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.shared.figures import html
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, text

ACROSS, UP = (Setting(f"scaling-{name}", "", of_data=True) for name in ("across", "up"))
POWER = Slider("Units", Setting("units", 0.0, of_data=True), -5.0, 5.0, 0.05)  # of ten
SHORTCUTS = (-3, 0, 3)
QUICK = 6000  # cells of training rows that can be scored between two frames


@dataclass(frozen=True)
class _PowerOf(Setting[float]):
    """Changing a feature's units chooses it, or another distance could put another in its place."""

    feature: str = ""

    def set(self, value: float | None) -> None:
        if value:
            ACROSS.set(self.feature)
        super().set(value)


def choose_features(study: Study, shares: Floats) -> tuple[int, ...]:
    """The places of the feature whose units change, and of one to draw it against, if any.

    The first is at first the one with most say. It cannot be a 0/1 column, which is never scaled.
    """
    features = study.features
    names = [str(name) for name in features.numeric]
    measured = [place for place, name in enumerate(features.numeric) if name not in features.binary]
    if not measured:
        st.caption("No feature has units: all are categories, or 0 and 1.")
        return ()
    loudest = max(measured, key=lambda place: shares[place])
    options = [names[place] for place in measured]
    across = names.index(controls.choose("Across, in new units", ACROSS, options, names[loudest]))
    if len(names) == 1:
        return (across,)
    _, drowned = jobs.result("Choosing two features", suggest_columns, study, across).lopsided
    others = names[:across] + names[across + 1 :]
    return across, names.index(controls.choose("Up", UP, others, names[drowned]))


def show_slider(name: object) -> None:
    slider = replace(POWER, setting=_PowerOf(**vars(POWER.setting), feature=str(name)))

    def shortcuts() -> html.Content:
        return [
            [
                html.button(times(power), sends=power, aria_pressed=POWER() == power),
                " ",
            ]
            for power in SHORTCUTS
        ]

    with st.container(horizontal=True, vertical_alignment="center"):
        slider.show(lambda power: f"Units: {text.shortened(name, 14)} {times(power)}")
        html.show("units-shortcuts", shortcuts, on_click=slider.set, width="content")


def factor() -> float:
    """What the feature is multiplied by: exactly what the slider says."""
    return _size(POWER()) if POWER() >= 0 else 1 / _size(POWER())


def times(power: float) -> str:
    return f"{'×' if power >= 0 else '÷'} {_size(power):,g}"


def renamed(name: object) -> str:
    """The feature in its new units."""
    return f"{name} {times(POWER())}" if POWER() else str(name)


def every_k(
    label: str, study: Study, model: Model, column: int, ks: Sequence[int]
) -> Unscaled | None:
    """Raw features in the new units, once the hand has paused and they have been scored."""
    return jobs.start(label, change_units, study, model, column, factor(), ks, lazily=True).final


def at_k(
    label: str, study: Study, model: Model, column: int, ks: Sequence[int], k: int
) -> Unscaled | None:
    """The same or, on a small table, the result at this one k, without waiting."""
    found = every_k(label, study, model, column, ks)
    if found or len(study.split.train) * (encoded_width(study.features) + 4) > QUICK:
        return found
    return jobs.cached(change_units, study, model, column, factor(), (k,))


def _size(power: float) -> float:
    return float(f"{10 ** abs(power):.2g}")
