"""A viewer's tab with no browser: its socket is spoken to directly."""

import gzip
import json
from concurrent.futures import wait

from pages.shared.classroom import previews
from pages.shared.server import downloads
from pages.shared.server.socket import Connection
from pages.shared.session import link, record
from pages.shared.session.scene import Scene
from pages.shared.session.screen import to_json
from pages.shared.session.slides import Slide, SlideList
from pages.shared.session.state import State
from tests.live_text import plain_text

NOTHING = '{"replies": [], "frames": {}}'


def slide(title, question=None, page="choosing_k", figure="score-by-k"):
    """A figure as a new visitor sees it."""
    whole = record.of_scene(Scene(page, figure, State(), True)) | {"drawing": None}
    return Slide(title, page, f"3.{link.packed(to_json(whole).encode())}", question)


def asking(*questions, **where):
    """A list with a scene for each question. None gives a scene with no question."""
    slides = [slide(f"Title {n}", question, **where) for n, question in enumerate(questions, 1)]
    return SlideList("Week 1", tuple(slides))


def wait_for_previews(space):
    """Wait for those that a queued edit needs, and say whether there were any."""
    futures = list(previews._awaited.get(space, {}).values())
    assert not wait(futures, 120).not_done
    return bool(futures)


class Tab:
    def __init__(self, viewer, waits=True):
        self.viewer, self.replies, self.parts, self.sent = viewer, [], {}, 0
        self.socket = Connection(viewer.space, "test", viewer)
        self.received = ""  # every message, as it was sent
        if waits:
            self.send()

    def send(self, *edits):
        """Send edits as the browser does, and wait for all that follows."""
        numbered = [{"number": self.sent + n} | edit for n, edit in enumerate(edits, 1)]
        self.sent += len(edits)
        texts = [json.dumps(numbered)]
        while True:
            working = [
                job for job in self.viewer.space.jobs.values() if job.queued and not job.done
            ]
            text = self.socket.step(texts, paused=True)
            shown, texts = self.viewer.shown, []
            is_waiting = shown and not self.viewer.preview
            if is_waiting:
                previews.request(shown.slide.page, shown.slide.link).result(120)
            is_waiting = wait_for_previews(self.viewer.space) or is_waiting
            assert all(job.over.wait(120) for job in working)
            if text:
                self._take(text)
            elif not (working or is_waiting):
                return self

    def send_once(self, *edits):
        """Send edits, and take only the server's first reply."""
        numbered = [{"number": self.sent + n} | edit for n, edit in enumerate(edits, 1)]
        self.sent += len(edits)
        self._take(self.socket.step([json.dumps(numbered)], paused=True) or NOTHING)
        return self

    def _take(self, text):
        self.received += text
        message = json.loads(text)
        self.replies += message["replies"]
        # The tab's frame comes first, because it holds the first frame of each new element.
        for name, frame in sorted(message["frames"].items(), key=lambda each: each[0] != "tab"):
            parts = {part: json.loads(value) for part, value in frame["parts"].items()}
            self.parts.setdefault(name, {}).update(parts)
            if name == "tab":
                entries = parts.get("stage", {}).get("entries", [])
                for entry in [*entries, *parts.get("surroundings", {}).values()]:
                    first = entry["frame"]["parts"].items()
                    self.parts[entry["name"]] = {part: json.loads(value) for part, value in first}

    def press(self, *sent):
        return self.send({"element": "viewer-bar", "sent": sent})

    def answer(self, place, typed):
        return self.press(["answer", place], {"answer": typed})

    def slide(self, setting, value):
        return self.send({"element": f"slider-{setting}", "value": value})

    @property
    def stage(self):
        """The parts of each element that is on the stage now."""
        entries = self.send().parts["tab"]["stage"]["entries"]
        return {entry["name"]: self.parts[entry["name"]] for entry in entries}

    @property
    def saved(self):
        return self.send().parts["tab"]["saved"]

    @property
    def said(self):
        """The words around the stage."""
        regions = (self.send().parts[f"viewer-{region}"]["content"] for region in ("bar", "panel"))
        return " ".join(" ".join(map(plain_text, regions)).split())

    @property
    def notice(self):
        return self.replies.pop()["notice"]

    def download(self):
        blocks = downloads.take(self.viewer.space, self.replies.pop()["number"])
        return gzip.decompress(b"".join(blocks))
