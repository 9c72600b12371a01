"""The pages that show one scene, with no Streamlit: embedded, presented, joined, or as homework.

Each is the same small document. It says what it wants in one request, gets the token of a
workspace, and then uses the same socket as any other tab.
"""

import asyncio
import time
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import parse_qs, urlsplit

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from knn_core.support.checks import InputError
from pages.shared import glossary
from pages.shared.classroom import list_file, rooms
from pages.shared.classroom.homework import Homework
from pages.shared.classroom.student import Student, code_in
from pages.shared.classroom.teacher import Teacher
from pages.shared.classroom.viewer import Embedded, Viewer
from pages.shared.server import assets
from pages.shared.session import jobs, link, memory, record, visitors
from pages.shared.session.navigation import PAGES
from pages.shared.session.slides import SlideList
from pages.shared.session.workspace import Workspace

MOST_VIEWERS = 3000
VIEWER_TIMEOUT = 60  # seconds for which a viewer with no socket is kept
LONGEST_REQUEST = 2_000_000  # bytes
LONGEST_NAME = 200  # characters, of an address or of a browser's name for itself
DOCUMENT = Template((Path(__file__).parent / "viewer.html").read_text(encoding="utf-8"))
COLOURS = {
    "primary": "primaryColor",
    "background": "backgroundColor",
    "secondary-background": "secondaryBackgroundColor",
    "text": "textColor",
}


@dataclass
class _Visit:
    viewer: Viewer
    seen: float = field(default_factory=time.monotonic)


_visits: dict[str, _Visit] = {}


def find(token: str) -> Viewer | None:
    return visit.viewer if (visit := _visits.get(token)) else None


def workspace_of(token: str) -> Workspace | None:
    """The workspace of any tab, whether it has a viewer or a Streamlit session."""
    return viewer.space if (viewer := find(token)) else visitors.find(token)


def disconnected() -> list[Workspace]:
    return [space for space in _spaces() if not space.waker]


def forget_closed_tabs() -> None:
    _forget_after(VIEWER_TIMEOUT)
    rooms.check_attendance()


def _spaces() -> list[Workspace]:
    return [visit.viewer.space for visit in list(_visits.values())]


def _forget_after(timeout: float) -> None:
    now = time.monotonic()
    for token, visit in list(_visits.items()):
        if visit.viewer.space.waker:
            visit.seen = now
        elif now - visit.seen > timeout:
            _visits.pop(token, None)
            visit.viewer.close()


def _free_memory() -> None:
    """Drop spare results, and disconnected viewers. A tab that returns asks for a new viewer."""
    _forget_after(visitors.PATIENCE)
    jobs.drop_spare_results(_spaces())


memory.on_shortage.append(_free_memory)


class ViewerPages:
    """Serves the viewer's document at its addresses, in place of Streamlit's."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not (view := _view_at(scope)):
            return await self.app(scope, receive, send)
        mode, depth = view
        themes = {theme: _colours(theme) for theme in ("light", "dark")}
        text = DOCUMENT.substitute(
            themes, mode=mode, home="../" * depth or "./", assets=assets.FOLDER
        )
        return await HTMLResponse(text, headers={"Cache-Control": "no-cache"})(scope, receive, send)


def _view_at(scope: Scope) -> tuple[str, int] | None:
    """What an address shows, and how many folders deep it is."""
    prefix = st.get_option("server.baseUrlPath").strip("/")
    home = f"/{prefix}/" if prefix else "/"
    if not scope["path"].startswith(home):
        return None
    first, *rest = scope["path"].removeprefix(home).split("/")
    if first.lower() == "join":
        return "join", len(rest)
    if first in ("present", "homework"):
        return first, len(rest)
    embedded = parse_qs(scope["query_string"].decode("latin-1")).get("embed", [""])[0].lower()
    if embedded == "true" and not any(rest) and _page_at(first):
        return "embed", len(rest)
    return None


def _page_at(path: str) -> str | None:
    return next((name for name, page in PAGES.items() if page.path == path), None)


def _colours(theme: str) -> str:
    return "".join(
        f"--st-{name}-color: {st.get_option(f'theme.{theme}.{option}')};"
        for name, option in COLOURS.items()
    )


async def begin(request: Request) -> Response:
    """Make a viewer for what the document asks, and give its token or the reason for none."""
    # Another site's page cannot send this type without a permission that is never given.
    if request.headers.get("content-type") != "application/json":
        return Response(status_code=415)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LONGEST_REQUEST:
            return JSONResponse({"refusal": "This address is too long to be a list of scenes."})
    try:
        if len(_visits) >= MOST_VIEWERS:
            raise InputError("This server has too many visitors. Try again in a minute.")
        viewer = await asyncio.to_thread(_viewer_for, bytes(body))
    except InputError as error:
        return JSONResponse({"refusal": str(error)})
    _visits[viewer.space.token] = _Visit(viewer)
    return JSONResponse({"token": viewer.space.token, "glossary": glossary.BY_ADDRESS})


def _viewer_for(body: bytes) -> Viewer:
    try:
        return _viewer_of(record.parse(body))
    except InputError:
        raise
    except record.DAMAGE:
        raise InputError("This address was not understood. Ask for it again.") from None


def _viewer_of(asked: dict[str, Any]) -> Viewer:
    home, path, saved = str(asked["home"]), str(asked["path"]).strip("/"), dict(asked["saved"])
    if max(len(home), len(path), len(asked["browser"])) > LONGEST_NAME or not urlsplit(home).netloc:
        raise ValueError
    name, _, text = str(asked["hash"]).partition("=")
    match asked["mode"]:
        case "embed" if page := _page_at(path):
            if len(text) > link.LONGEST:
                raise ValueError
            scene = text if name == "#scene" else ""
            homework = link.homework_in(scene, page) if scene else None
            return Homework(homework, saved) if homework else Embedded(page, scene)
        case "join":
            return Student(code_in(path), str(asked["browser"]), saved)
        case "present":
            return Teacher(_scenes_in(name, text), home, saved)
        case "homework":
            return Homework(_scenes_in(name, text), saved)
    raise ValueError


def _scenes_in(name: str, text: str) -> SlideList:
    scenes = list_file.from_address(text) if name == "#list" else SlideList()
    if not scenes.slides:
        raise InputError("This address holds no scenes. It may have been cut short when copied.")
    return scenes.finished()
