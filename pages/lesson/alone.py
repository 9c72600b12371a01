"""What a figure of the lesson needs when it is shown alone: its companions and its settings."""

from collections.abc import Callable, Sequence
from typing import Any

from knn_core import Model
from pages.lesson import layout
from pages.shared.figures import live, sharing
from pages.shared.figures.live import Live
from pages.shared.figures.slider import Slider
from pages.shared.session.settings import Setting

Companion = Slider[Any] | Setting[Any] | str
USUAL = Model()


def beside(*companions: Companion) -> list[str]:
    """The names of these elements: sliders, the settings of choices, and others by their name."""
    return [_name(companion) for companion in companions]


def _name(companion: Companion) -> str:
    if isinstance(companion, Slider):
        return f"slider-{companion.setting.name}"
    if isinstance(companion, Setting):
        return layout.choice_name(companion)
    return companion


def settings(model: Model, scaling: str = "none") -> list[str]:
    """A model in words. The lesson's models never follow the visitor's own settings."""
    return [f"k = {model.k}", *rules(model, scaling)]


def rules(model: Model = USUAL, scaling: str = "none") -> list[str]:
    """The same without k, for a figure that shows several values of it."""
    scaled, metric, weights = sharing.model_settings(scaling, model)
    return [metric, weights, scaled]


def question_title(title: Live[str], about: Callable[[], Sequence[str]]) -> Callable[[], str]:
    """The title while a question is open. It gives the settings, which the answer depends on."""
    return lambda: f"{live.now(title)}: {', '.join(about()[1:])}"
