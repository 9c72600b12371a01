"""Filling in a report's template. Jinja escapes every value, so users' text stays text."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from knn_core.support.wording import counted, figures, listed, quoted
from pages.shared import glossary
from pages.shared.figures.html import Node


@dataclass(frozen=True)
class Table:
    heads: list[str]
    lines: list[list[str]]


@dataclass(frozen=True)
class Figure:
    title: str
    picture: Node


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(today=date.today(), **values).encode()


def terms_used(body: str) -> list[glossary.Term]:
    """The glossary's terms in a report's sentences. Its tables and pictures hold users' words."""
    prose = Markup(re.sub(r"<(table|svg)\b.*?</\1>|<text\b.*?</text>", " ", body, flags=re.DOTALL))
    found = [term for _, term in glossary.pieces(prose.striptags(), set()) if term]
    return sorted(found, key=lambda term: term.name.casefold())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = counted, figures, listed, quoted, terms_used
    environment.filters |= {each.__name__: each for each in filters}
    return environment
