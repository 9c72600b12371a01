"""A list of scenes as a versioned JSON file, and as the end of an address."""

import json

from knn_core.support.checks import InputError
from pages.shared.session import link, record
from pages.shared.session.slides import SlideList

FORMAT, VERSION = "KNN Explorer scenes", 1
LARGEST = 1_000_000  # bytes
DAMAGED = "This list of scenes is damaged, perhaps cut short. Ask for it again."


def written(scenes: SlideList) -> bytes:
    whole = {"format": FORMAT, "version": VERSION, **scenes.record()}
    return (json.dumps(whole, ensure_ascii=False, indent=1) + "\n").encode()


def read(content: bytes) -> SlideList:
    """Raises InputError, with the cause, unless the file and the link of each scene are whole."""
    if len(content) > LARGEST:
        raise InputError("This file is too large to be a list of scenes, which has at most 1 MB.")
    with record.checked("This file is not a list of scenes, or it is damaged."):
        whole = record.parse(content)
    if whole.get("format") != FORMAT:
        raise InputError("This file is not a list of scenes from KNN Explorer.")
    if isinstance(version := whole.get("version"), int) and version > VERSION:
        raise InputError("This list comes from a newer KNN Explorer. Update this one to open it.")
    with record.checked(DAMAGED):
        scenes = SlideList.from_record(whole)
    for number, slide in enumerate(scenes.slides, 1):
        try:
            link.read_link(slide.link, slide.page)
        except InputError as error:
            raise InputError(f"Scene {number} cannot be opened. {error}") from None
    return scenes


def for_address(scenes: SlideList) -> str:
    """What follows `#list=`."""
    return link.packed(written(scenes))


def from_address(text: str) -> SlideList:
    with record.checked(DAMAGED):
        content = link.unpacked(text, LARGEST)
    if content is None:
        raise InputError(DAMAGED)
    return read(content)
