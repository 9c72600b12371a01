"""The playground's own socket: edits come in, answers and maps go out, with no script rerun.

The browser numbers its edits and sends each at once. Every state that goes back names the last
edit applied; after a dropped connection the browser sends the later ones again.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from knn_core.model import Model
from knn_core.support.checks import InputError, check_k
from pages.playground import link
from pages.playground.canvas import Scene
from pages.playground.drawing import MOST_POINTS
from pages.playground.painter import INSTANT, Moment, Painter
from pages.shared.session.workspace import WORKSPACES, Workspace

PAUSE = 0.12  # seconds of quiet before work that can wait is begun
NO_SESSION = 4404  # a close code: the server has restarted, or the session has expired
LONGEST_MESSAGE = 2_000_000


class Visit:
    """One browser's connection to its workspace."""

    def __init__(self, space: Workspace, browser: str) -> None:
        self.space, self.browser = space, browser
        self.size: tuple[int, int] | None = None
        self.held = self.all_k = False
        self.replies: list[dict[str, str]] = []

    @property
    def acknowledged(self) -> int:
        browser, number = self.space.last_edit
        return number if browser == self.browser else 0

    def moment(self) -> Moment | None:
        canvas = self.space.canvas
        status = {"ack": self.acknowledged, "undo": bool(canvas.past), "redo": bool(canvas.undone)}
        if self.size is None:
            return None
        return Moment(canvas.scene, self.space.model, self.size, self.held, self.all_k, status)

    def receive(self, text: str) -> None:
        try:
            if len(text) > LONGEST_MESSAGE:
                raise ValueError
            for edit in json.loads(text):
                self._receive(edit)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
            self.replies.append({"notice": "An edit was not understood. Reload the page."})

    def _receive(self, edit: dict[str, Any]) -> None:
        if "number" in edit:
            if int(edit["number"]) <= self.acknowledged:
                return
            self.space.last_edit = self.browser, int(edit["number"])
        self.held = bool(edit.get("held"))
        try:
            self._apply(edit)
        except InputError as error:
            self.replies.append({"notice": str(error)})

    def _apply(self, edit: dict[str, Any]) -> None:
        space, canvas, gesture = self.space, self.space.canvas, edit.get("gesture")
        match edit["op"]:
            case "add":
                canvas.add(edit["points"], edit["target"], gesture)
            case "move":
                canvas.move(edit["row"], edit["from"], edit["to"], gesture)
            case "erase":
                canvas.erase(edit["points"], gesture)
            case "clear" | "undo" | "redo" as action:
                getattr(canvas, action)()
            case "query":
                canvas.change(query=link.place(edit["to"]))
            case "k":
                space.model = replace(space.model, k=check_k(edit["k"], MOST_POINTS))
            case "range":
                self.all_k = bool(edit["all"])
                if not self.all_k:
                    space.model = replace(space.model, k=min(space.model.k, INSTANT))
            case "size":
                width, height = (min(max(int(side), 50), 4000) for side in edit["size"])
                self.size = width, height
            case "share":
                self.replies.append({"link": link.encode(canvas.scene, space.model)})
            case "open":
                self._open(*link.decode(edit["link"], space.model))
            case "restore":
                self._restore(*link.from_record(edit["record"], space.model))
            case "release":
                pass
            case unknown:
                raise ValueError(unknown)

    def _open(self, scene: Scene, model: Model) -> None:
        self.space.canvas.show(scene.drawing)
        self.space.canvas.scene, self.space.model = scene, model

    def _restore(self, scene: Scene, model: Model) -> None:
        """Take back what the browser held before this session began, overwriting nothing newer."""
        space = self.space
        if space.canvas.past:
            if scene.drawing.edited:
                space.canvas.past.append(scene)
                self.replies.append({"notice": "Undo brings back the points that you had before."})
        else:
            space.canvas.scene = scene
            space.model = model if space.model == Model() else space.model


async def serve(socket: WebSocket) -> None:
    space = WORKSPACES.get(socket.path_params["token"])
    await socket.accept()
    if space is None:
        await socket.close(NO_SESSION)
        return
    visit = Visit(space, socket.query_params.get("browser", ""))
    changed, loop = asyncio.Event(), asyncio.get_running_loop()
    wake: Callable[[], object] = lambda: loop.call_soon_threadsafe(changed.set)  # noqa: E731
    space.wake = wake

    async def listen() -> None:
        async for text in socket.iter_text():
            visit.receive(text)
            changed.set()

    tasks = [asyncio.create_task(work) for work in (listen(), _paint(socket, visit, changed))]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect):
            done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        if space.wake is wake:
            space.wake = None


# Work that can wait takes turns, so that in a full classroom the cores stay free for edits.
_spare_time = asyncio.Semaphore(1)


async def _paint(socket: WebSocket, visit: Visit, changed: asyncio.Event) -> None:
    painter, paused = Painter(), False
    while True:
        if changed.is_set():
            paused = False
            changed.clear()
        while visit.replies:
            await socket.send_text(json.dumps(visit.replies.pop(0)))
        moment = visit.moment()
        step = moment and painter.next_step(moment)
        if not step:
            await changed.wait()
        elif step.urgent:
            # All that is urgent for this moment, or a stream of edits would starve the map.
            while moment and step and step.urgent:
                await _send(socket, await asyncio.to_thread(step.run))
                step = painter.next_step(moment)
        elif not paused:
            paused = not await _unless(changed, asyncio.sleep(PAUSE))
        elif not await _unless(changed, _spare_time.acquire()):
            try:
                messages = await asyncio.to_thread(step.run)
            finally:
                _spare_time.release()
            await _send(socket, messages)


async def _unless(changed: asyncio.Event, waiting: Any) -> bool:
    """Wait for `waiting`, and say whether a change cut that short."""
    work, change = asyncio.ensure_future(waiting), asyncio.ensure_future(changed.wait())
    try:
        await asyncio.wait([work, change], return_when=asyncio.FIRST_COMPLETED)
        return not work.done()
    finally:
        work.cancel()
        change.cancel()


async def _send(socket: WebSocket, messages: list[str | bytes]) -> None:
    for message in messages:
        await (
            socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message)
        )
