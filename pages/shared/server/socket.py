"""Each tab's own socket: edits come in and changed figures go out, with no script rerun.

The browser numbers its edits and sends each at once. Every message that goes back names the last
edit applied; after a dropped connection the browser sends the later ones again. It also says
whether the server is `busy`: whether there is more to come.
"""

import asyncio
import json
import logging
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakSet

from starlette.websockets import WebSocket, WebSocketDisconnect

from knn_core.support.checks import InputError
from pages.shared.session import backup, link, visitors
from pages.shared.session.screen import Edit, Element, Reply
from pages.shared.session.tracking import Reads
from pages.shared.session.turns import answering_edit
from pages.shared.session.workspace import Workspace, change_canvas
from pages.shared.widgets import undo

PAUSE = 0.12  # seconds of quiet before work that can wait is begun
NO_SESSION = 4404  # a close code: the server has restarted, or the session has expired
LONGEST_MESSAGE = 2_000_000
TAB = "tab"  # the element that stands for the whole tab
_MALFORMED = AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError

# A thread for each visitor of a large class, so that one's slow figure delays no other's.
_threads = ThreadPoolExecutor(64, thread_name_prefix="knn-socket")
# Changes that no edit caused take turns, or thirty at once would keep the GIL from an edit.
_unhurried = ThreadPoolExecutor(1, thread_name_prefix="knn-socket-unhurried")
LONGEST_WAIT = 1  # seconds for such a turn


class Connection:
    """One browser's line to its workspace."""

    def __init__(self, space: Workspace, browser: str) -> None:
        self.space, self.browser = space, browser
        self.hidden: set[str] = set()  # elements out of view, which wait for a pause
        self._sent: dict[str, object] = {}  # the elements that this socket has sent whole
        self._status: dict[str, int] = {}
        self._rerun_for = WeakSet[Reads]()  # or they would keep a file that has been forgotten
        self._edits = deque[Edit]()  # that have come and are not yet applied
        self._gesture: object = None  # the browser's name for the latest one, if it gave one
        self._tab = Element(backup.parts(space), self._command)

    def step(self, texts: list[str], paused: bool) -> str | None:
        """Apply the edits that have come, and say what has changed, if anything has."""
        space, screen = self.space, self.space.screen
        with space.commanded(), answering_edit() if texts else nullcontext():
            replies = [reply for reply in self._receive(texts) if reply]
            screen.quiet = paused and not screen.held
            finished = {job for job in list(space.jobs.values()) if job.over.is_set()}
            elements = screen.elements | ({} if screen.held else {TAB: self._tab})
            frames = {
                name: frame
                for name, element in elements.items()
                if (paused or name not in self.hidden) and (frame := self._frame(name, element))
            }
            reads = screen.reads
            if rerun := screen.quiet and reads not in self._rerun_for and _outdated(space):
                self._rerun_for.add(reads)
            unshown = set(space.jobs.values()) - finished
        if any(job.over.is_set() for job in unshown):
            space.wake()
        status = {"ack": self._last_edit(), "busy": bool(unshown or rerun or not paused)}
        before, self._status = self._status, status
        if frames or replies or rerun or status != before:
            return json.dumps(status | {"frames": frames, "replies": replies, "rerun": rerun})
        return None

    def _last_edit(self) -> int:
        browser, number = self.space.last_edit
        return number if browser == self.browser else 0

    def _frame(self, name: str, element: Element) -> dict[str, Any] | None:
        # An element's first frame goes with the page, but later ones may have gone with a socket.
        whole, self._sent[name] = name not in self._sent and element.moved_on, True
        try:
            return element.frame(whole)
        except Exception:  # one broken figure must not take the others with it
            logging.getLogger(__name__).exception("A figure failed")
            self.space.screen.elements.pop(name, None)
            return {
                "born": element.born,
                "parts": {},
                "fault": "This figure failed. Reload the page.",
            }

    def _receive(self, texts: list[str]) -> Iterator[Reply | None]:
        for text in texts:
            try:
                if len(text) > LONGEST_MESSAGE:
                    raise ValueError
                self._edits += [dict(edit) for edit in json.loads(text)]
            except _MALFORMED:
                yield _not_understood()
        while self._edits:
            try:
                # After a reload or a restart, edits can come sooner than their page is drawn.
                if not (self._element_of(self._edits[0]) or self.space.screen.drawn):
                    return
                reply = self._apply(self._edits[0])
            except _MALFORMED:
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
        element = self._element_of(edit)
        try:
            return element.command(edit) if element and element.command else None
        except InputError as error:
            return {"notice": str(error)}

    def _command(self, edit: Edit) -> Reply | None:
        match edit["op"]:
            case "hidden":
                self.hidden = set(edit["names"])
            case "open":
                link.open_link(edit["link"])
            case "undo" | "redo" as way:
                return undo.command(way)
            case _:
                change_canvas(lambda canvas: canvas.edited(edit))
        return None


def _not_understood() -> Reply:
    logging.getLogger(__name__).info("An edit failed", exc_info=True)
    return {"notice": "An edit was not understood. Reload the page."}


def _outdated(space: Workspace) -> bool:
    """Whether the page's script must run again."""
    return bool(space.refused) or space.screen.reads.stale


async def serve(socket: WebSocket) -> None:
    space = visitors.find(socket.path_params["token"])
    await socket.accept()
    if space is None:
        await socket.close(NO_SESSION)
        return
    connection = Connection(space, socket.query_params.get("browser", ""))
    texts, changed, loop = list[str](), asyncio.Event(), asyncio.get_running_loop()
    edited = asyncio.Event()

    def waker() -> None:
        with suppress(RuntimeError):  # the server is shutting down
            loop.call_soon_threadsafe(changed.set)

    async def listen() -> None:
        async for text in socket.iter_text():
            texts.append(text)
            edited.set()
            changed.set()

    async def step(taken: list[str], paused: bool) -> str | None:
        if not taken:
            future = _unhurried.submit(connection.step, taken, paused)
            stepping, edit = asyncio.wrap_future(future), asyncio.create_task(edited.wait())
            try:
                either: list[asyncio.Future] = [stepping, edit]
                await asyncio.wait(either, timeout=LONGEST_WAIT, return_when="FIRST_COMPLETED")
            finally:
                edit.cancel()
                begun = not future.cancel()
            if begun or texts:
                return await stepping if begun else None
        return await loop.run_in_executor(_threads, connection.step, taken, paused)

    async def answer() -> None:
        pause_at = 0.0
        while space.waker is waker:
            changed.clear()
            edited.clear()
            taken, texts[:] = texts[:], []
            pause_at = loop.time() + PAUSE if taken else pause_at
            paused = loop.time() >= pause_at
            if message := await step(taken, paused):
                await socket.send_text(message)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(None if paused else pause_at):
                    await changed.wait()

    space.waker, space.screen.held = waker, False
    tasks = [asyncio.create_task(work()) for work in (listen, answer)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect):
            done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        if space.waker is waker:
            space.waker = None
