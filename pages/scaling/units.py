"""The feature whose units can change, the slider that changes them, and the new scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
from pages.shared.widgets import controls, prose

ACROSS, UP = (Setting(f"scaling-{name}", "", of_data=True) for name in ("across", "up"))
POWER = Slider("Units", Setting("units", 0.0, of_data=True), -5.0, 5.0, 0.05)  # a power of ten
LONGEST_NAME = 17  # characters
SHORTCUTS = (-3, 0, 3)
QUICK = 6000  # cells of training rows that can be scored between two frames


@dataclass(frozen=True)
class _FeaturePower(Setting[float]):
    """Setting it also stores the feature, because the default feature depends on the metric."""

    feature: str = ""

    def set(self, value: float | None) -> None:
        if value:
            ACROSS.set(self.feature)
        super().set(value)


def choose_features(study: Study, shares: Floats) -> tuple[int, ...]:
    """The places of the feature whose units change, and of one to draw it against, if any.

    By default, the first contributes most to the distance. It cannot be a 0/1 column, which is
    never scaled.
    """
    features = study.features
    names = [str(name) for name in features.numeric]
    measured = [place for place, name in enumerate(features.numeric) if name not in features.binary]
    if not measured:
        prose.caption("No feature has units. They all contain categories, or only 0 and 1.")
        return ()
    largest = max(measured, key=lambda place: shares[place])
    options = [names[place] for place in measured]
    why = "The second slider changes the units of this feature."
    chosen = controls.choose("Horizontal axis", ACROSS, options, names[largest], help=why)
    across = names.index(chosen)
    if len(names) == 1:
        return (across,)
    _, narrow = jobs.result("Choosing two features", suggest_columns, study, across).unequal
    others = names[:across] + names[across + 1 :]
    return across, names.index(controls.choose("Vertical axis", UP, others, names[narrow]))


def show_slider(name: object) -> None:
    # A long name would leave no room for the slider. The axis gives it in full.
    feature = str(name) if len(str(name)) <= LONGEST_NAME else "horizontal values"
    _slider(name).show(lambda power: f"Units: {feature} {times(power)}")


def show_shortcuts(name: object) -> None:
    """Buttons that move the slider to the most common changes of units."""

    def buttons() -> html.Content:
        return [
            [html.button(times(power), sends=power, aria_pressed=POWER() == power), " "]
            for power in SHORTCUTS
        ]

    html.show("units-shortcuts", buttons, on_click=_slider(name).set)


def _slider(name: object) -> Slider[float]:
    return replace(POWER, setting=_FeaturePower(**vars(POWER.setting), feature=str(name)))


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
    """The unscaled result in the new units. It is None until a pause has let it be computed."""
    return jobs.start(label, change_units, study, model, column, factor(), ks, lazily=True).final


def at_k(
    label: str, study: Study, model: Model, column: int, ks: Sequence[int], k: int
) -> Unscaled | None:
    """Like `every_k`, but a small table is scored at this one k without waiting."""
    found = every_k(label, study, model, column, ks)
    if found or len(study.split.train) * (encoded_width(study.features) + 4) > QUICK:
        return found
    return jobs.cached(change_units, study, model, column, factor(), (k,))


def _size(power: float) -> float:
    return float(f"{10 ** abs(power):.2g}")
