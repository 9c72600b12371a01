"""The fields and buttons that this page's live elements contain."""

from collections.abc import Sequence
from typing import Any

from pages.shared.figures import html
from pages.shared.session.screen import to_json


def field(
    sends: object, label: str, value: object, options: Sequence[str] | None = None, **more: Any
) -> html.Node:
    """An input or, given options, a select. A change sends the pair of `sends` and its value."""
    more |= {"data_sends": to_json(sends), "aria_label": label, "value": value}
    if options is None:
        return html.tag("input", **more)
    return html.tag("select", [html.tag("option", each, value=each) for each in options], **more)


def action(label: str, sends: object) -> html.Content:
    """A small button that follows a sentence."""
    return [" ", html.button(label, sends=sends, kind="knn-button knn-small")]


def pager(start: int, size: int, count: int, before: str = "") -> html.Node:
    """The line under one page of a long table. Its buttons send {"start": an index}."""
    said: list[html.Content] = [before]
    if count > size:
        said.append(f"The table shows {start + 1:,} to {min(start + size, count):,}.")
        for label, to in (("Previous", start - size), ("Next", start + size)):
            said.append(action(label, {"start": to}) if 0 <= to < count else None)
    return html.tag("p", said, kind="knn-note")


def waiting(label: str, fraction: float | None = None) -> html.Node:
    done: Any = {} if fraction is None else {"value": fraction}
    meter = html.tag("progress", aria_label=label, **done)
    return html.tag("div", f"{label}…", meter, kind="knn-progress")


def text_button(label: str, sends: object, **more: Any) -> html.Node:
    """A button that looks like a link."""
    return html.button(label, sends=sends, kind="knn-link", **more)
