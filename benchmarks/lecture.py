"""A lecture on loopback: a teacher takes a hundred students through the example's scenes."""

import asyncio
import json
import random
import time
import urllib.request
from collections.abc import Callable
from statistics import median
from typing import Any

from websockets.asyncio.client import connect

from benchmarks.harness import Table, marked, ms, require
from pages.shared.classroom import list_file, list_panel
from pages.shared.session.slides import Slide
from tests import driver

STUDENTS, TARGET, PATIENCE = 100, 1.0, 120  # seconds, the last two
OWN_COPY = "Her own live copy, if all touch the figure at once (no target)"
TALKING = 2  # seconds on each scene


class Tab:
    """A viewer's tab with no browser."""

    def __init__(self) -> None:
        self.parts: dict[str, dict[str, str]] = {}
        self.stage: dict[str, Any] = {}
        self.notices: list[str] = []
        self.is_answered = True
        self._news, self._sent = asyncio.Event(), 0

    async def open(self, server: driver.Server, **asked: str) -> "Tab":
        body = {"home": server.url, "path": "", "hash": "", "browser": "", "saved": {}} | asked
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(
            server.url + "knn/view", json.dumps(body).encode(), headers
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        token = json.load(await asyncio.to_thread(direct.open, request))["token"]
        address = f"{server.url.replace('http', 'ws', 1)}knn/live/{token}?browser=tab"
        self._line = await connect(address, proxy=None, max_size=None)
        self._listening = asyncio.create_task(self._listen())
        return self

    async def _listen(self) -> None:
        async for text in self._line:
            message = json.loads(text)
            self.is_answered = message["ack"] == self._sent
            self.notices += [reply["notice"] for reply in message["replies"] if "notice" in reply]
            for name, frame in message["frames"].items():
                self.parts.setdefault(name, {}).update(frame["parts"])
                if name == "tab" and "stage" in frame["parts"]:
                    self.stage = json.loads(frame["parts"]["stage"])
            self._news.set()

    async def until(self, condition: Callable[["Tab"], object]) -> None:
        async with asyncio.timeout(PATIENCE):
            while not condition(self):
                self._news.clear()
                await self._news.wait()

    async def send(self, **edit: object) -> None:
        self._sent, self.is_answered = self._sent + 1, False
        await self._line.send(json.dumps([edit | {"number": self._sent}]))

    def shows(self, place: int, is_concealed: bool) -> bool:
        is_ready = not self.stage.get("note", "").startswith("Preparing")
        return is_ready and self.stage.get("scene") == f"{place} {is_concealed}"

    @property
    def panel(self) -> str:
        return self.parts.get("viewer-panel", {}).get("content", "")

    def some_answer(self, place: int) -> list[object]:
        choices = list(_sends_within(json.loads(self.panel), "button"))
        return random.choice(choices) if choices else [["answer", place], {"answer": "0.5"}]


def _sends_within(nodes: list[Any], tag: str) -> Any:
    for node in nodes:
        if isinstance(node, dict):
            if node.get("tag") == tag and "data-sends" in node["with"]:
                yield json.loads(node["with"]["data-sends"])
            yield from _sends_within(node.get("holds", []), tag)


async def _after(teacher: Tab, sent: list[object], tabs: list[Tab], *shown: Any) -> float:
    """The seconds from the teacher's click until the last tab has been sent that scene."""
    start = time.perf_counter()
    await teacher.send(element="viewer-bar", sent=sent)
    for tab in tabs:
        await tab.until(lambda each: each.shows(*shown))
    return time.perf_counter() - start


async def _ask(teacher: Tab, students: list[Tab], place: int) -> tuple[float, float]:
    """The seconds from the last answer to the whole tally, and for the reveal."""
    answers = [student.some_answer(place) for student in students]
    for student, answer in zip(students, answers, strict=True):
        await student.send(element="viewer-panel", sent=answer)
    start = time.perf_counter()
    await teacher.until(lambda tab: f'"data-answers":{STUDENTS}' in tab.panel)
    counted = time.perf_counter() - start
    return counted, await _after(teacher, ["reveal", place], students, place, False)


async def _touch(students: list[Tab]) -> float | None:
    """All move a slider at once. Gives the seconds until the last has her own live copy."""
    names = [entry["name"] for entry in students[0].stage["entries"]]
    if not (slider := next((name for name in names if name.startswith("slider-")), None)):
        return None
    start = time.perf_counter()
    for student in students:
        await student.send(element=slider, value=random.randint(1, 5))
    for student in students:
        await student.until(lambda tab: tab.is_answered)
    return time.perf_counter() - start


async def lecture(server: driver.Server) -> list[list[str]]:
    scenes = list_file.read((list_panel.FOLDER / "lecture.json").read_bytes())
    address = f"#list={list_file.for_address(scenes)}"
    teacher = await Tab().open(server, mode="present", hash=address)
    await teacher.until(lambda tab: tab.shows(0, bool(scenes.slides[0].question)))
    code = json.loads(teacher.parts["tab"]["saved"])["code"]
    joining = (
        Tab().open(server, mode="join", path=f"join/{code}", browser=str(number))
        for number in range(STUDENTS)
    )
    students = await asyncio.gather(*joining)
    times: dict[str, list[float]] = {"The next scene": [], "The tally": [], "The answer": []}
    times[OWN_COPY] = []
    slide: Slide
    for place, slide in enumerate(scenes.slides):
        shown = place, bool(slide.question)
        took = await _after(teacher, ["step", min(place, 1)], students, *shown)
        if place:
            times["The next scene"].append(took)
        require(len({json.dumps(tab.stage) for tab in students}) == 1, "all see the same scene")
        if slide.question:
            counted, revealed = await _ask(teacher, students, place)
            times["The tally"].append(counted)
            times["The answer"].append(revealed)
        require(students[0].stage["entries"], "the scene has a figure")
        if touched := await _touch(students):
            times[OWN_COPY].append(touched)
        await asyncio.sleep(TALKING)
    require(not any(tab.notices for tab in [teacher, *students]), "nothing is refused")
    rows = []
    for name, taken in times.items():
        worst = marked(ms(max(taken)), max(taken) > TARGET and name != OWN_COPY)
        rows.append([name, str(len(taken)), ms(median(taken)), worst])
    return rows


def run() -> list[Table]:
    with driver.serve() as server:
        rows = asyncio.run(lecture(server))
    note = (
        f"Milliseconds from the teacher's click until the last of {STUDENTS} students has been "
        "sent the next scene or the answer, and from the last student's answer until the teacher's "
        f"tally has them all. The server is newly started. The teacher stays {TALKING} s on each "
        "scene of the example lecture, after every student has moved a slider. The tabs "
        "speak the browser's protocol, and share the server's cores. Target: 1,000."
    )
    return [Table("A lecture", note, ["What arrives", "Times", "Median", "Worst"], rows)]
