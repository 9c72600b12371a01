"""A visitor with no browser: a page's script is run, and its socket is spoken to directly."""

import base64
import gzip
import json
import re
import zlib
from copy import copy
from io import BytesIO

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from knn_core import Model
from pages.shared.server import downloads
from pages.shared.server.socket import Connection
from pages.shared.session import backup, uploads
from pages.shared.session.analysis import Analysis, File
from pages.shared.session.history import History
from pages.shared.session.screen import Part
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace, change_canvas
from tests.driver import ROOT
from tests.live_text import plain_text

SCRIPT = """
import runpy, types
import streamlit as st
from pages.shared.server import shell
from pages.shared.session.navigation import PAGES

name, path = st.session_state.page
page = PAGES.get(name, PAGES["lesson"])  # a test's own script stands in for the lesson
run = lambda: runpy.run_path(path)
shell.run(types.SimpleNamespace(title=page.title, url_path=page.path, run=run))
"""


class Visitor:
    """`table` is a built-in dataset's name, or a DataFrame or a file's bytes to upload."""

    def __init__(self, page, table="wine", **model):
        first = Analysis(table if isinstance(table, str) else "wine", model=Model(**model))
        self.space, self.replies, self.sent = Workspace(History(State.of(first))), [], 0
        if not isinstance(table, str):
            self.space.waiting = _as_file(table)
        self.load(page)

    def load(self, page):
        """Open the workspace in a new session and on a new socket, as a reload does."""
        self.app = AppTest.from_string(SCRIPT, default_timeout=120)
        self.app.session_state.workspace, self.socket = self.space, Connection(self.space, "test")
        return self.go_to(page)

    def restarted(self):
        """The same tab on a new server, which has only what the tab hands back."""
        kept = {name: Part(part) for name, part in backup.parts(self.space).items()}
        kept = {name: json.loads(part.text) for name, part in kept.items() if part.refresh()}
        other = copy(self)
        other.space, other.replies = Workspace(), []
        with other.space.commanded():
            backup.restore(other.space, kept)
        return other.load(self.space.screen.page)

    def go_to(self, page):
        self.app.session_state.page = page, str(ROOT / "pages" / page / "page.py")
        return self.run()

    def upload(self, table, name="table.csv"):
        return self.do(uploads.offer, _as_file(table, name))

    def do(self, command, *args):
        """Run a command on the workspace, such as a setting's `set`, and then the page."""
        with self.space.commanded():
            self.space.begin_gesture()
            command(*args)
        return self.run()

    def draw(self, drawing, query=None):
        return self.do(change_canvas, lambda canvas: canvas.showing(drawing, query))

    def undo(self, way="undo"):
        return self.send({"element": "tab", "op": way})

    def link(self):
        return self.click("link", None).replies.pop()["link"]

    def open_link(self, text):
        return self.send({"element": "tab", "op": "open", "link": text})

    def use(self, label, value=None):
        """Set the Streamlit widget with this label or, with no value, click the button."""
        found = next(each for each in self.app.main if getattr(each, "label", None) == label)
        found.click() if value is None else found.set_value(value)
        return self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception, self.app.exception
        return self.send()

    def send(self, *edits):
        """Send edits as the browser does, and wait until nothing is left to fill in."""
        edits = [{"number": self.sent + n} | edit for n, edit in enumerate(edits, 1)]
        self.sent = max([self.sent, *(edit["number"] for edit in edits)])
        texts, known = [json.dumps(edits)], dict(self.space.screen.elements)
        while True:
            working = [job for job in list(self.space.jobs.values()) if job.queued and not job.done]
            message = json.loads(self.socket.step(texts, paused=True) or "{}")
            assert known.keys() <= self.space.screen.elements.keys(), "a figure failed"
            self.replies += message.get("replies", [])
            if message.get("rerun"):
                return self.run()
            if (
                not working
                and not message
                and all(job.done or not job.queued for job in self.space.jobs.values())
            ):
                return self
            texts = []
            assert all(job.over.wait(120) for job in working)

    def slide(self, setting, value):
        return self.send({"element": f"slider-{setting}", "value": value})

    def click(self, element, sent):
        """Click the button of a live element that `sends` this."""
        return self.send({"element": element, "sent": sent})

    def point(self, figure, *places, pixel=(0.01, 0.01)):
        """Press on a figure at the first place, move through the rest, and let go."""
        phases = [("down", places[0]), *(("move", at) for at in places[1:]), ("up", places[-1])]
        same = {"element": figure, "start": places[0], "pixel": pixel, "arrow": (0, 0)}
        return self.send(*(same | {"op": op, "at": at, "held": op != "up"} for op, at in phases))

    def part(self, element, part):
        return json.loads(self.space.screen.elements[element].parts[part].text)

    def marks(self, figure, kind, layer="marks"):
        return [mark for mark in self.part(figure, layer) if mark["type"] == kind]

    def numbers(self, figure):
        """The table that the figure's menu saves."""
        return pd.read_csv(BytesIO(self.send({"element": figure, "op": "save"}).saved()))

    def saved(self):
        """The file that the last reply announced."""
        blocks = downloads.take(self.space, self.replies.pop()["number"])
        return gzip.decompress(b"".join(blocks))

    def words(self, element):
        return plain_text(self.part(element, "content"))

    @property
    def said(self):
        """All the page's words and numbers, without their Markdown."""
        app, live = self.app, self.space.screen.elements
        kinds = (
            app.header,
            app.subheader,
            app.error,
            app.warning,
            app.info,
            app.markdown,
            app.caption,
        )
        still = " ".join(element.value for elements in kinds for element in elements)
        still = re.sub(r"\[([^][]*)\]\(#term-[\w-]+\)", r"\1", still)
        words = [re.sub(r"\\(.)|\*\*|:red\[\]", lambda found: found[1] or "", still)]
        words += [self.words(name) for name, each in live.items() if "content" in each.parts]
        words += [self.part(name, "note") for name, each in live.items() if "note" in each.parts]
        words += [part.fault for each in live.values() for part in each.parts.values()]
        return " ".join(filter(None, words))


def pixels(image):
    """The codes of an image mark, top row first."""
    codes = np.frombuffer(
        zlib.decompress(base64.b64decode(image["deflated"])), f"u{image['bytes']}"
    )
    return codes.reshape(image["height"], image["width"])


def _as_file(table, name="table.csv"):
    return File(name, table if isinstance(table, bytes) else table.to_csv(index=False).encode())
