"""Each tab's own socket: edits come in and changed figures go out, with no script rerun.

The browser numbers its edits. Every message that goes back names the last edit applied; after a
dropped connection the browser sends the later ones again. It also says whether the server is
`busy`: whether there is more to come.
"""

import asyncio
import json
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakSet

from starlette.websockets import WebSocket, WebSocketDisconnect

from knn_core.support.checks import InputError
from pages.shared.classroom import list_file
from pages.shared.classroom.viewer import Viewer
from pages.shared.figures import sharing
from pages.shared.server import downloads, viewing
from pages.shared.server.steps import Steps
from pages.shared.session import backup, link, memory
from pages.shared.session.priority import answering_edit
from pages.shared.session.record import DAMAGE
from pages.shared.session.screen import Edit, Element, NotReady, Reply
from pages.shared.session.tracking import Reads
from pages.shared.session.workspace import Workspace, change_canvas
from pages.shared.widgets import undo

PAUSE = 0.12  # seconds of quiet before work that can wait is begun
HEARTBEAT = 2  # seconds between heartbeats while a reply is slow
NO_SESSION = 4404  # a close code: the server has restarted, or the session has expired
LONGEST_MESSAGE = 2_000_000
TAB = "tab"  # the element that stands for the whole tab

_steps = Steps()


class Connection:
    """One browser's connection to its workspace."""

    def __init__(self, space: Workspace, browser: str, viewer: Viewer | None = None) -> None:
        self.space, self.browser, self.viewer = space, browser, viewer
        self.status: dict[str, object] = {}  # in the latest message
        self._sent: dict[str, object] = {}  # the elements that this socket has sent whole
        self._downloads = downloads.Reporter(space)
        self._rerun_for = WeakSet[Reads]()  # or they would keep a file that has been forgotten
        self._edits = deque[Edit]()  # that have come and are not yet applied
        self._gesture: object = None  # the browser's name for the latest one, if it gave one
        self._tab = Element(viewer.parts() if viewer else backup.parts(space), self._command)

    def step(self, texts: list[str], paused: bool) -> str | None:
        """Apply the edits that have come, and say what has changed, if anything has."""
        space, screen = self.space, self.space.screen
        with space.commanded(), answering_edit() if texts else nullcontext():
            if texts or self._edits:  # an edit is judged by the scene that is current
                self._update_viewer()
            replies = [reply for reply in self._receive(texts) if reply]
            screen.quiet = paused and not screen.held
            self._update_viewer()
            finished = {job for job in list(space.jobs.values()) if job.over.is_set()}
            # A tab's backup waits for the end of a drag. A viewer's tab brings the figure itself.
            tab = {} if screen.held and not self.viewer else {TAB: self._tab}
            elements = screen.elements | tab
            frames = {
                name: frame
                for name, element in elements.items()
                if (paused or name not in screen.hidden) and (frame := self._frame(name, element))
            }
            replies += self._downloads.update()
            reads = screen.reads
            if rerun := screen.quiet and reads not in self._rerun_for and _outdated(space):
                self._rerun_for.add(reads)
            unshown = set(space.jobs.values()) - finished
        if any(job.over.is_set() for job in unshown):
            space.wake()
        before, self.status = self.status, {
            "ack": self._last_edit(),
            "busy": bool(unshown or rerun or not paused),
            "preparing": self._downloads.preparing,
        }  # fmt: skip
        if frames or replies or rerun or self.status != before:
            return json.dumps(self.status | {"frames": frames, "replies": replies, "rerun": rerun})
        return None

    @property
    def has_edits(self) -> bool:
        """Whether some have come that could not yet be applied."""
        return bool(self._edits)

    def _update_viewer(self) -> None:
        try:
            if self.viewer:
                self.viewer.update()
        except Exception:  # the socket must stay open for the next scene
            logging.getLogger(__name__).exception("A viewer failed")

    def _last_edit(self) -> int:
        browser, number = self.space.last_edit
        return number if browser == self.browser else 0

    def _frame(self, name: str, element: Element) -> dict[str, Any] | None:
        # An element's first frame goes with the page, but later ones may have gone with a socket.
        whole, self._sent[name] = name not in self._sent and element.moved_on, True
        try:
            return element.frame(whole)
        except Exception:  # one broken figure must not stop the others
            logging.getLogger(__name__).exception("A figure failed")
            self.space.screen.elements.pop(name, None)
            return {
                "born": element.born,
                "parts": {},
                "fault": "This figure could not be drawn. Reload the page.",
            }

    def _receive(self, texts: list[str]) -> Iterator[Reply | None]:
        for text in texts:
            try:
                if len(text) > LONGEST_MESSAGE:
                    raise ValueError
                self._edits += [dict(edit) for edit in json.loads(text)]
            except DAMAGE:
                yield _not_understood()
        while self._edits:
            applied = self.space.last_edit
            try:
                # After a reload or a restart, edits can come sooner than their page is drawn.
                if not (self._element_of(self._edits[0]) or self.space.screen.drawn):
                    return
                reply = self._apply(self._edits[0])
            except NotReady:
                self.space.last_edit = applied
                return
            except DAMAGE:
                reply = _not_understood()
            self._edits.popleft()
            yield reply

    def _element_of(self, edit: Edit) -> Element | None:
        name = TAB if edit.get("canvas") else edit["element"]
        return self._tab if name == TAB else self.space.screen.elements.get(name)

    def _apply(self, edit: Edit) -> Reply | None:
        screen = self.space.screen
        if "number" in edit:
            if int(edit["number"]) <= self._last_edit():
                return None
            self.space.last_edit = self.browser, int(edit["number"])
            before, self._gesture = self._gesture, edit.get("gesture")
            if not (screen.held or (before and before == self._gesture)):
                self.space.begin_gesture()
            screen.held = bool(edit.get("held"))
        if self.viewer and not self.viewer.accepts(edit):
            if "number" in edit:  # the end of a refused drag may never be sent
                screen.held = False
            return None
        element = self._element_of(edit)
        try:
            with memory.within_budget("This step"):
                if element and element.exhibit and edit.get("op") == sharing.OPERATION:
                    return sharing.handle_menu_action(edit["element"], edit)
                return element.command(edit) if element and element.command else None
        except InputError as error:
            return {"notice": str(error)}

    def _command(self, edit: Edit) -> Reply | None:
        match edit["op"]:
            case "hidden":
                self.space.screen.hidden = set(edit["names"])
            case "open":
                if homework := link.homework_in(edit["link"], self.space.screen.page):
                    return {"go_to": f"homework#list={list_file.for_address(homework)}"}
                return link.open_link(edit["link"])
            case "undo" | "redo" as way:
                return undo.command(way)
            case _:
                change_canvas(lambda canvas: canvas.edited(edit))
        return None


def _not_understood() -> Reply:
    logging.getLogger(__name__).info("An edit failed", exc_info=True)
    return {"notice": "Your last change was not understood. Reload the page."}


def _outdated(space: Workspace) -> bool:
    """Whether the page's script must run again."""
    return bool(space.refused) or space.screen.reads.stale


class _Transport:
    """Carries one connection's messages, and decides when it takes a step."""

    def __init__(self, socket: WebSocket, connection: Connection) -> None:
        self.socket, self.connection, self.space = socket, connection, connection.space
        self._loop = asyncio.get_running_loop()
        self._texts: list[str] = []  # that have come and are not yet answered
        self._edited, self._changed = asyncio.Event(), asyncio.Event()
        self._stepping = asyncio.Lock()
        self._pause: asyncio.TimerHandle | None = None  # until the edits have paused
        self._status: dict[str, object] = {"ack": 0, "busy": True, "preparing": {}}  # as last sent

    async def run(self) -> None:
        """Until the socket closes, or the workspace has another."""
        self.space.waker, self.space.screen.held = self._wake, False
        self._changed.set()
        works = self._listen, self._answer_edits, self._send_changes, self._send_heartbeats
        tasks = [asyncio.create_task(work()) for work in works]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(WebSocketDisconnect):
                for task in done:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            if self._is_current:
                self.space.waker = None

    @property
    def _is_current(self) -> bool:
        return self.space.waker == self._wake

    def _wake(self) -> None:
        with suppress(RuntimeError):  # the server is shutting down
            self._loop.call_soon_threadsafe(self._changed.set)

    async def _listen(self) -> None:
        async for text in self.socket.iter_text():
            self._texts.append(text)
            if self._pause:
                self._pause.cancel()
            self.space.screen.editors = _steps.count_editors(self.space)
            self._edited.set()

    async def _answer_edits(self) -> None:
        while await self._edited.wait() and self._is_current:
            self._edited.clear()
            if self._texts:
                await self._step()

    async def _send_changes(self) -> None:
        while await self._changed.wait() and self._is_current:
            async with _steps.in_background():
                await self._step()

    async def _send_heartbeats(self) -> None:
        """Repeat the last status, by which the browser tells a slow answer from a dead socket."""
        while True:
            await asyncio.sleep(HEARTBEAT)
            if self._texts or self.connection.has_edits:
                nothing = {"frames": {}, "replies": [], "rerun": False}
                await self.socket.send_text(json.dumps(self._status | nothing))

    async def _step(self) -> None:
        def step() -> tuple[int, str | None]:
            texts = self._texts[:]  # including any that came while this waited for its turn
            return len(texts), self.connection.step(texts, paused=not (texts or self._pause))

        async with self._stepping:
            if not self._is_current:
                return
            self._changed.clear()
            answered, message = await _steps.run(step)
            del self._texts[:answered]
            if answered and not self._texts:
                self._pause = self._loop.call_later(PAUSE, self._begin_pause)
            if message:
                self._status = self.connection.status
                await self.socket.send_text(message)

    def _begin_pause(self) -> None:
        self._pause = None
        self._changed.set()


async def serve(socket: WebSocket) -> None:
    token, browser = socket.path_params["token"], socket.query_params.get("browser", "")
    space = viewing.workspace_of(token)
    await socket.accept()
    if space is None:
        await socket.close(NO_SESSION)
    else:
        await _Transport(socket, Connection(space, browser, viewing.find(token))).run()
