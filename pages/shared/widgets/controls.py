"""Streamlit's widgets, as views of the workspace: each shows a value, and sends a command.

A widget in a closed panel never hears that its value has changed, and later reports the old one as
if it had been chosen. So whenever the workspace differs from what a widget was last known to show,
that widget is replaced by a new one, and the old one's reports go nowhere.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st

from knn_core.distance import METRICS
from knn_core.model import Model
from knn_core.support.checks import InputError
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import Reads
from pages.shared.session.workspace import current_model, set_model, workspace

T = TypeVar("T")

# Each of the model's settings: its label, and its options as people read them.
CHOICES = {
    "metric": ("Distance metric", {name: name.capitalize() for name in METRICS}),
    "weights": (
        "Vote weights",
        {"uniform": "Equal", "distance": "1/d", "distance_squared": "1/d²"},
    ),
    "ties": ("Tie rule", {"first": "First label", "nearest": "Nearest class"}),
    "scaling": (
        "Scaling",
        {"none": "Unscaled", "standard": "Standard", "minmax": "Min-max", "robust": "Robust"},
    ),
}


def send(command: Callable[..., object], *args: object) -> None:
    """Run a command on the workspace. If it is refused, the page says why."""
    space = workspace()
    space.screen.reads = Reads()  # the script is about to run again anyway
    try:
        with space.commanded():
            space.begin_gesture()
            command(*args)
    except InputError as error:
        space.refused = str(error)


def button(label: str, command: Callable[[], object], **options: Any) -> bool:
    return st.button(label, on_click=send, args=(command,), **options)


def control(
    widget: Callable[..., Any],
    label: str,
    value: T,
    command: Callable[[T], object],
    options: Iterable[Any] | None = None,
    *,
    name: str = "",
    **more: Any,
) -> T:
    """Any widget that holds a value. Options that are a mapping are shown by its values."""
    if isinstance(options, Mapping):
        more["format_func"] = options.__getitem__
    listed = None if options is None else list(options)
    if widget.__name__ in ("selectbox", "radio"):
        more["index"] = listed.index(value) if listed and value in listed else None
    else:
        more["value" if listed is None or "slider" in widget.__name__ else "default"] = value
    shows = listed and [*map(more.get("format_func", str), listed)]
    given = {} if listed is None else {"options": listed}
    widget(label, **given, **_owned(name or label, value, command, shows), **more)
    return value


def choose(
    label: str,
    setting: Setting[Any],
    options: Iterable[T],
    default: T | None = None,
    widget: Callable[..., Any] | None = None,
    **more: Any,
) -> T:
    """One of the options, kept in a setting: that, else the default, else the first."""
    options = options if isinstance(options, Mapping) else list(options)
    value: Any = next(each for each in (setting.get(), default, *options) if each in options)
    if widget and widget.__name__ in ("pills", "segmented_control"):
        more["required"] = True
    return control(
        widget or st.selectbox, label, value, setting.set, options, name=setting.name, **more
    )


def toggle(label: str, setting: Setting[bool], **more: Any) -> bool:
    return control(st.toggle, label, setting.get(), setting.set, name=setting.name, **more)


def tab(setting: Setting[str], tabs: Sequence[str] | Mapping[str, str]) -> str:
    """A row of tabs, and the one that is open. Its content simply comes next on the page.

    Tabs that are a mapping are stored by its keys, and shown by its values.
    """
    labels = dict(tabs) if isinstance(tabs, Mapping) else {name: name for name in tabs}
    keys = {label: key for key, label in labels.items()}
    chosen = setting.get() if setting.get() in labels else next(iter(labels))
    owned = _owned(setting.name, labels[chosen], lambda label: setting.set(keys[label]), [*keys])
    st.tabs([*keys], default=labels[chosen], **owned)
    return chosen


def section(label: str, setting: Setting[bool], *, starts_open: bool = False, **more: Any) -> Any:
    """An expander if it is open, and otherwise None, so that what is closed costs nothing."""
    is_open = replace(setting, default=setting.default or starts_open).get()
    box = st.expander(label, is_open, **_owned(setting.name, is_open, setting.set), **more)
    return box if is_open else None


def model_controls(*fields: str) -> None:
    """A row of widgets for the named settings of `Model`."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field in fields:
            (label, options), value = CHOICES[field], getattr(current_model(k=1), field)
            control(st.selectbox, label, value, partial(_set_rule, field), options, width=147)


def described(model: Model, field: str) -> str:
    """One setting's value as the controls show it."""
    return CHOICES[field][1][getattr(model, field)]


def with_changes(label: str, *fields: str) -> str:
    """A panel's label, and then those of these settings that are not the default."""
    model, usual = current_model(k=1), Model()
    changed = [described(model, f) for f in fields if getattr(model, f) != getattr(usual, f)]
    return f"{label}: **{' · '.join(changed)}**" if changed else label


def _set_rule(field: str, value: str) -> None:
    set_model(**{field: value})


def _owned(name: str, value: Any, command: Callable[[Any], object], options: object = None) -> Any:
    """The key and callback of a widget whose value the workspace owns."""
    known = workspace().widgets
    if name not in known or known[name][1:] != (value, options):
        known[name] = f"{name}-{uuid4().hex[:8]}", value, options
    key = known[name][0]

    def changed() -> None:
        # A run that was cut short can make Streamlit report an old widget's value as a change.
        if known[name][0] == key and known[name][1] != (new := st.session_state[key]):
            known[name] = key, new, options
            send(command, new)

    return {"key": key, "on_change": changed}
