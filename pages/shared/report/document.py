"""Filling in a report's template. Jinja escapes every value, so users' text stays text."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from knn_core.support.wording import counted, figures, listed, quoted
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


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {each.__name__: each for each in (counted, figures, listed, quoted)}
    return environment
