"""A tab with no browser: it speaks Streamlit's protocol, and the app's, to a real server.

Thirty browsers would need more cores than the server that they are to measure.
"""

import asyncio
import json
import time
import urllib.request
from collections.abc import Callable
from http.cookiejar import CookieJar
from typing import Any
from urllib.error import HTTPError

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileURLsRequest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from tests.driver import Server
from tests.live_text import plain_text

PATIENCE = 180  # seconds
CANVAS = {"element": "playground", "op": "size", "size": [790, 440]}


class Client:
    """Each action returns once the whole answer is in, with the seconds that this took."""

    def __init__(self, server: Server) -> None:
        self.server, self.path, self.token, self.session = server, "", "", ""
        self.parts: dict[str, dict[str, str]] = {}  # of each live element, as JSON
        self.widgets: dict[str, str] = {}  # ids, by label
        self.tabs: list[str] = []
        self.alerts: list[str] = []
        self.faults: list[str] = []  # exceptions, failed figures and refused edits
        self.bars = 0  # reports of progress that have come
        self._lines: list[ClientConnection] = []
        self._tasks: list[asyncio.Task] = []
        self._frames: list[tuple[str, dict[str, Any]]] = []  # that have overtaken their page
        self._born: dict[str, int] = {}
        self._pages: dict[str, str] = {}
        self._urls: Any = None
        self._news = asyncio.Event()
        self._running = self._asking = self._busy = False
        self._sent = self._acknowledged = 0
        self._changed = 0.0

    async def open(self, path: str = "") -> float:
        """Go to a page, in the same tab if there is one."""
        if not self._lines:
            await self._connect("_stcore/stream", self._from_streamlit)
        self.path = path
        return await self._rerun()

    def words(self, element: str) -> str:
        """A live element's text, without the links to the glossary that divide it."""
        return plain_text(json.loads(self.parts.get(element, {}).get("content", "[]")))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for line in self._lines:
            line.transport.abort()

    async def open_tab(self, name: str) -> float:
        return await self._rerun(WidgetState(id=self.widgets["tabs"], string_value=name))

    async def press(self, label: str) -> float:
        return await self._rerun(WidgetState(id=self.widgets[label], trigger_value=True))

    async def click(self, element: str, sent: object) -> float:
        """Click the button of a live element that `sends` this."""
        start = time.perf_counter()
        await self.edit({"element": element, "sent": sent})
        return await self._settle(start)

    async def edit(self, edit: dict[str, Any]) -> float:
        """The seconds until the first reply, which has all that the edit changes at once."""
        start = time.perf_counter()
        await self._send(edit)
        await self._until(lambda: self._acknowledged == self._sent)
        return time.perf_counter() - start

    async def settle(self) -> float:
        """Wait for whatever follows the edits so far, such as scores."""
        return await self._settle(time.perf_counter())

    async def upload(self, content: bytes, label: str = "Upload a table") -> float:
        start, self._urls = time.perf_counter(), None
        asked = FileURLsRequest(request_id="1", file_names=["own.csv"], session_id=self.session)
        await self._lines[0].send(BackMsg(file_urls_request=asked).SerializeToString())
        await self._until(lambda: self._urls)
        if await asyncio.to_thread(_put, self.server.url, self._urls.upload_url, content):
            state = WidgetState(id=self.widgets[label])
            state.file_uploader_state_value.uploaded_file_info.add(
                name="own.csv", size=len(content), file_id=self._urls.file_id, file_urls=self._urls
            )
            await self._ask(state)
        return await self._settle(start)

    def part(self, element: str, part: str) -> Any:
        return json.loads(self.parts[element][part])

    async def _connect(self, path: str, hear: Callable[[Any], Any]) -> None:
        async def listen() -> None:
            try:
                async for message in line:
                    await hear(message)
                    self._news.set()
            finally:
                self._news.set()

        address = self.server.url.replace("http", "ws", 1) + path
        line = await connect(address, proxy=None, max_size=None, open_timeout=PATIENCE)
        self._lines.append(line)
        self._tasks.append(asyncio.create_task(listen()))

    async def _until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(PATIENCE):
            while not condition():
                for task in filter(asyncio.Task.done, self._tasks):
                    raise ConnectionError("The server closed a socket.") from task.exception()
                self._news.clear()
                await self._news.wait()

    async def _send(self, *edits: dict[str, Any]) -> None:
        self._sent += 1
        numbered = [*edits[:-1], edits[-1] | {"number": self._sent}]
        await self._lines[1].send(json.dumps(numbered))

    async def _ask(self, *states: WidgetState) -> None:
        message, self._running, self._asking = BackMsg(), True, True
        message.rerun_script.page_name = self.path
        message.rerun_script.page_script_hash = self._pages.get(self.path, "")
        message.rerun_script.widget_states.widgets.extend(states)
        await self._lines[0].send(message.SerializeToString())

    async def _rerun(self, *states: WidgetState) -> float:
        start = time.perf_counter()
        await self._ask(*states)
        if len(self._lines) == 1:
            await self._until(lambda: self.token)
            await self._connect(f"knn/live/{self.token}?browser=client", self._from_socket)
        return await self._settle(start)

    async def _settle(self, start: float) -> float:
        while True:
            await self._until(lambda: not self._running)
            # A browser too says what is in view, once a page is laid out.
            sizes = [CANVAS] * ("playground" in self.parts)
            await self._send(*sizes, {"element": "tab", "op": "hidden", "names": []})
            await self._until(
                lambda: self._running or (self._acknowledged == self._sent and not self._busy)
            )
            if not self._running:
                return self._changed - start

    async def _from_streamlit(self, raw: bytes) -> None:
        message = ForwardMsg.FromString(raw)
        match message.WhichOneof("type"):
            case "new_session":
                self.session = message.new_session.initialize.session_id or self.session
                self.parts, self.widgets, self.tabs, self.alerts = {}, {}, [], []
                self._asking = False
            case "navigation":
                pages = message.navigation.app_pages
                self._pages = {page.url_pathname: page.page_script_hash for page in pages}
            case "file_urls_response":
                self._urls = message.file_urls_response.file_urls[0]
            case "script_finished" if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self._running, self._changed = self._asking, time.perf_counter()
            case "delta" if message.delta.add_block.HasField("tab_container"):
                self.widgets["tabs"] = message.delta.add_block.tab_container.id
            case "delta" if message.delta.add_block.HasField("tab"):
                self.tabs.append(message.delta.add_block.tab.label)
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                self._take_element(kind, getattr(message.delta.new_element, kind))

    def _take_element(self, kind: str, element: Any) -> None:
        if kind == "exception":
            self.faults.append(f"/{self.path} failed")
        elif kind == "alert":
            self.alerts.append(element.body.replace("\\", ""))
        elif kind == "progress":
            self.bars += 1
        elif kind in ("button", "file_uploader"):
            self.widgets[element.label] = element.id
        elif kind == "bidi_component":
            data = json.loads(element.json)
            self.token = data.get("token", self.token)
            if frame := data.get("frame"):
                self.parts[data["name"]], self._born[data["name"]] = {}, frame["born"]
                early, self._frames = self._frames, []
                for each in ((data["name"], frame), *early):
                    self._take_frame(*each)

    def _take_frame(self, name: str, frame: dict[str, Any]) -> None:
        if frame["born"] > self._born.get(name, 0):
            self._frames.append((name, frame))
        elif frame["born"] == self._born[name] and name in self.parts:
            self.parts[name] |= frame["parts"]
            self.bars += '"tag":"progress"' in frame["parts"].get("content", "")
            self._changed = time.perf_counter()
            if fault := frame["fault"]:
                (self.faults if "failed" in fault else self.alerts).append(fault)

    async def _from_socket(self, text: str) -> None:
        message = json.loads(text)
        self._acknowledged, self._busy = message["ack"], message["busy"]
        self.faults += [reply["notice"] for reply in message["replies"] if "notice" in reply]
        for name, frame in message["frames"].items():
            if name != "tab":
                self._take_frame(name, frame)
        if message["rerun"]:
            await self._ask()


def _put(home: str, path: str, content: bytes) -> bool:
    """Send a file as the browser's uploader does, and say whether the server took it."""
    cookies = CookieJar()
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(cookies)
    opener = urllib.request.build_opener(*handlers)
    opener.open(home + "_stcore/health", timeout=PATIENCE).close()
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="own.csv"\r\n\r\n'
    body = head, content, b"\r\n--edge--\r\n"
    headers = {
        "Content-Type": "multipart/form-data; boundary=edge",
        "Content-Length": str(sum(map(len, body))),
        "X-Xsrftoken": next(iter(cookies)).value or "",
    }
    request = urllib.request.Request(home + path.lstrip("/"), body, headers, method="PUT")
    try:
        opener.open(request, timeout=PATIENCE).close()
    except HTTPError as error:
        if error.code != 413:
            raise
        return False
    return True
