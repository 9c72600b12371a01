"""Live words, numbers and tables. The browser sets every string as text, so none needs escaping."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

from pages.shared import glossary
from pages.shared.figures import live, palette
from pages.shared.figures.live import Live
from pages.shared.session.job import Job
from pages.shared.session.screen import Edit, Reply, to_json
from pages.shared.session.workspace import workspace

Node: TypeAlias = str | dict[str, Any]
Content: TypeAlias = "Node | Sequence[Content] | None"
Style = Literal["lead", "body", "note", "warning"]
PROSE = ("p", "strong", "em", "span", "small", "div", "ul", "ol", "li")  # where terms are defined


def tag(name: str, /, *content: Content, kind: str = "", **attributes: object) -> Node:
    """An HTML element. `kind` is its class, and `aria_label` is written aria-label.

    The browser writes a boolean as "true" or "false", which suits an ARIA state.
    """
    if attributes.get("disabled") is False:  # even "false" would disable it
        del attributes["disabled"]
    named = {key.replace("_", "-"): value for key, value in attributes.items()}
    return {
        "tag": name,
        "with": named | ({"class": kind} if kind else {}),
        "holds": _nodes(content),
    }


def bold(*content: Content) -> Node:
    return tag("strong", *content)


def swatch(look: palette.Look) -> Node:
    """A class's marker, to stand before its name."""
    return {"swatch": look}


def button(*content: Content, sends: object, kind: str = "knn-button", **more: object) -> Node:
    """A click on it calls its element's `on_click` with `sends`: anything that JSON holds."""
    return tag("button", *content, kind=kind, type="button", data_sends=to_json(sends), **more)


def form(*fields: Content, submit: str, sends: object, **more: object) -> Node:
    """Enter or its button calls `on_click` with a pair: `sends`, and its fields' values by name."""
    button = tag("button", submit, kind="knn-button", type="submit")
    return tag("form", fields, button, kind="knn-form", data_sends=to_json(sends), **more)


def stat(label: Content, value: str, note: str = "") -> Node:
    """One large number. Several in a row stand side by side."""
    return tag("div", tag("span", label), bold(value), tag("small", note), kind="knn-stat")


def bar(share: float, colour: str = palette.NEUTRAL) -> Node:
    filled = tag("span", style=f"width:{share:.1%};background:{colour}")
    return tag("span", filled, kind="knn-bar")


def table(label: str, heads: Sequence[Content], rows: Iterable[Sequence[Content]]) -> Node:
    """A table that scrolls in its own box. Keep it to some dozens of rows."""
    head = tag("thead", tag("tr", [tag("th", name, scope="col") for name in heads]))
    body = tag("tbody", [tag("tr", [tag("td", cell) for cell in row]) for row in rows])
    box = {"role": "region", "tabindex": 0, "aria_label": label}
    return tag("div", tag("table", head, body), kind="knn-table", **box)


def show(
    name: str,
    content: Live[Content],
    style: Style = "body",
    on_click: Callable[[Any], Reply | None] | None = None,
    announced: bool = False,
    **layout: Any,
) -> None:
    """Put content on the page. With none, the element takes no room.

    A field (an `input` or a `select`) that has `data_sends` calls `on_click` when it is changed,
    with a pair: that, and its new value. A screen reader reads out changes that are `announced`.
    """

    def command(edit: Edit) -> Reply | None:
        return on_click(edit["sent"]) if on_click else None

    def nodes() -> list[Node]:
        return with_definitions(live.now(content), workspace().own_terms)

    parts = {"content": nodes, "style": style, "announced": announced}
    role: Any = "control" if on_click and not announced else "words"
    live.element(name, "shared/figures/html.js", parts, command, role=role, **layout)


def lead(sentence: Live[Content]) -> None:
    """The one sentence that gives a page's result."""
    show("lead", sentence, "lead", announced=True)


def finding(name: str, sentence: Callable[[], Content]) -> None:
    """The sentence that gives one figure's result."""
    show(name, lambda: bold(sentence()), announced=True)


def progress(job: Job) -> None:
    """A job's progress bar, which goes when the job is over."""

    def content() -> Content:
        if job.done:
            return None
        meter = tag("progress", value=job.fraction, aria_label=job.label)
        return tag("div", f"{job.status}…", meter, kind="knn-progress")

    show(f"progress-{job.label}", content, "note")


def literal(*content: Content) -> Node:
    """Someone's own words, such as a column's name, in which no term is defined."""
    return tag("bdi", *content)


def with_definitions(content: Content, skipped: Iterable[glossary.Term] = ()) -> list[Node]:
    """The content, with the first use of each of the glossary's terms linked to its definition."""
    defined = set(skipped)

    def link(node: Node) -> Content:
        if isinstance(node, str):
            pieces = glossary.pieces(node, defined)
            return [tag("a", words, href=term.address) if term else words for words, term in pieces]
        if node.get("tag") in PROSE:
            return node | {"holds": _nodes([link(part) for part in node["holds"]])}
        return node

    return _nodes([link(node) for node in _nodes(content)])


def _nodes(content: Content) -> list[Node]:
    if isinstance(content, str | dict):
        return [content] if content else []
    return [node for part in content or () for node in _nodes(part)]
