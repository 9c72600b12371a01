"""Changes to the teacher's list of scenes. Each is one step of Undo."""

from dataclasses import replace
from typing import Any

from pages.shared.session.settings import Setting
from pages.shared.session.slides import Slide, SlideList
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

OPEN = Setting("scene-list", False, linked=False)  # whether its panel is
EDITING = Setting[int | None]("scene-list-editing", None, linked=False)  # whose question is shown


def current() -> SlideList:
    """It is always the visitor's own, even beside someone else's scene."""
    space = workspace()
    return watch(lambda: space.own.now.scenes)


def put(scenes: SlideList) -> None:
    space = workspace()
    space.own.now = replace(space.own.now, scenes=scenes)


def add(slide: Slide) -> int:
    """Put it last, and say how many there then are."""
    _put_slides([*current().slides, slide])
    return len(current().slides)


def change(place: int, **changes: Any) -> None:
    slides = list(current().slides)
    slides[place] = replace(slides[place], **changes)
    _put_slides(slides)


def move(place: int, step: int) -> None:
    slides = list(current().slides)
    slides.insert(max(place + step, 0), slides.pop(place))
    _put_slides(slides)


def remove(place: int) -> None:
    slides = list(current().slides)
    del slides[place]
    _put_slides(slides)


def _put_slides(slides: list[Slide]) -> None:
    put(replace(current(), slides=tuple(slides)))
