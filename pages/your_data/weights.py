"""Each feature's weight in the distance, as a bar that can be dragged."""

import math
from collections.abc import Iterable

from pages.shared.figures import html
from pages.shared.session.workspace import current_model, set_model
from pages.shared.widgets import text, tuned
from pages.your_data import parts

LONGEST, STEP = 2.0, 0.05


def current() -> dict[str, float]:
    """The weights that the model stores. Any other feature has weight 1."""
    return dict(current_model(k=1).feature_weights)


def are_changed() -> bool:
    return any(weight != 1 for weight in current().values())


def bar(name: str, weight: float) -> html.Node:
    """A change sends the pair of {"weigh": name} and the new weight."""
    said = text.weight(weight)
    more = {"type": "range", "min": 0, "max": LONGEST, "step": STEP, "aria_valuetext": said}
    filled = f"--filled:{min(weight / LONGEST, 1):.1%}"
    field = parts.field({"weigh": name}, f"Weight of {name}", weight, None, style=filled, **more)
    return html.tag("span", field, said, kind="knn-weight")


def drag(name: str, value: str) -> None:
    # A tuned weight lies between the bar's steps, and a click that moves nothing must not round it.
    weight = float(value)
    if not math.isclose(weight, current().get(name, 1.0), abs_tol=STEP / 2) or not weight:
        change([name], weight)


def change(names: Iterable[str], weight: float) -> None:
    weights = current() | dict.fromkeys(names, weight)
    # A tuned model names every column, so that restoring its weights gives an equal model.
    named = tuned.in_use() or set(weights.values()) - {1}
    set_model(feature_weights=weights if named else {})
