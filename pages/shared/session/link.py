"""A scene as a link.

A link is a page's address, `#scene=`, the format's version, a dot, and the scene's record as JSON,
deflated, in URL-safe base 64.
"""

import base64
import zlib
from dataclasses import replace

from knn_core.datasets.choices import Choices
from knn_core.support.checks import InputError
from pages.shared.session import data, migrations, record
from pages.shared.session.analysis import DRAWN, UPLOAD
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Reply, to_json
from pages.shared.session.workspace import workspace

VERSIONS = ("1", "2", "3")
MOST_LINKED = 500
LONGEST = 40_000  # characters; 500 points of 17 digits each take about 18,000
LONGEST_INFLATED = 1_000_000


def make_link(figure: str, portable: bool = False) -> str:
    """What follows `#scene=` in a link to a figure. A `portable` link opens on any server."""
    space = workspace()
    state, screen = space.state, space.screen
    shows_canvas = screen.has_canvas or (screen.has_table and state.table == DRAWN)
    shows_upload = screen.has_table and state.table == UPLOAD
    if portable and (shows_upload or (shows_canvas and state.canvas.drawing.private)):
        raise InputError(
            "This figure shows an uploaded file, so it cannot go into a list or a class: those "
            "never include a file. Choose built-in data, or draw points in the playground."
        )
    scene = Scene.of(state, screen.page, figure, screen.has_table, screen.has_canvas)
    drawing = scene.state.canvas.drawing
    if len(drawing) > MOST_LINKED:
        raise InputError(
            f"A link holds up to {MOST_LINKED} points, and there are {len(drawing):,}. "
            "Erase some points, or save them as a CSV file."
        )
    points = record.of_drawing(drawing) if scene.has_canvas else None
    written = to_json(record.of_scene(scene) | {"drawing": points}).encode()
    text = f"{VERSIONS[-1]}.{packed(written)}"
    if len(text) > LONGEST or len(written) > LONGEST_INFLATED:
        raise InputError("This model does not fit in a link: it has settings for too many columns.")
    return text


def packed(content: bytes) -> str:
    """Deflated, in the letters that an address can hold."""
    return base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")


def unpacked(text: str, most: int) -> bytes | None:
    """What was `packed`, or None if that is over so many bytes. ValueError if it is damaged."""
    inflate = zlib.decompressobj()
    try:
        content = inflate.decompress(base64.urlsafe_b64decode(text + "=="), most)
    except zlib.error as error:
        raise ValueError from error
    if not (inflate.eof or inflate.unconsumed_tail):
        raise ValueError
    return content if inflate.eof else None


def open_link(text: str) -> Reply:
    """A question is shown beside the visitor's own work. Any other link is a step in that work."""
    space = workspace()
    scene = read_link(text, space.screen.page)
    if scene.state.analysis.choices != Choices():
        # This raises an error now, and changes nothing, if the choices are invalid.
        data.loaded(scene.state.table, *data.recipe(scene.state))
    if scene.state.question:
        space.open_scene(scene)
    else:
        space.adopt(scene, "the opening of the link")
    return {"scroll_to": scene.figure}


def scene_of(whole: record.Record, version: str, page: str) -> Scene:
    """The scene in a record of any version. The record includes the drawing."""
    if version != VERSIONS[-1]:
        whole = migrations.from_version_2(whole, page)
    return record.scene_from(whole, whole["drawing"])


def read_link(text: str, page: str) -> Scene:
    """The scene in a link whose address is that of this page."""
    too_large = InputError(f"This link is too large: a link holds up to {MOST_LINKED} points.")
    if len(text) > LONGEST:
        raise too_large
    version, dot, body = text.partition(".")
    if dot and version.isdecimal() and version not in VERSIONS:
        raise InputError("This link needs a newer KNN Explorer. Update KNN Explorer to open it.")
    with record.checked():
        content = unpacked(body, LONGEST_INFLATED)
        whole = record.parse(content) if content and version in VERSIONS else {}
        points = len((whole.get("drawing") or {}).get("x", ()))
    if content is None or points > MOST_LINKED:
        raise too_large
    with record.checked():
        scene = scene_of(whole, version, page)
    if UPLOAD in scene.state.private_tables:
        raise InputError("This link needs a file that the server no longer has.")
    if scene.page != page:  # the address was edited, and a question cannot be asked here
        scene = replace(scene, page=page, figure="", state=replace(scene.state, question=None))
    return scene
