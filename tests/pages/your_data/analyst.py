"""A visitor to the "Your data" page."""

import json
import re

import numpy as np

from pages.shared.session.analysis import File
from pages.your_data import neighbours, predict, threshold
from pages.your_data.state import TAB
from tests.live_text import plain_text
from tests.visitor import Visitor


class Analyst(Visitor):
    """`table` may also be a path, or a file's text with " / " between its lines."""

    def __init__(self, table="wine", tab="Score", **model):
        self.first_tab = tab
        super().__init__("your_data", as_given(table), **model)

    def go_to(self, page):
        if not self.space.screen.page:
            self.space.change(lambda state: TAB.put(state, self.first_tab, page))
        return super().go_to(page)

    def open(self, tab):
        return self.do(TAB.set, tab)

    def show_more_figures(self):
        """Open the sections that hold a tab's further figures."""
        return self.do(lambda: [tab.OPEN.set(True) for tab in (neighbours, threshold)])

    def predict(self, rows, name="new.csv"):
        return self.open("Predict").do(predict.OFFERED.set, File(name, as_given(rows)))

    def at_once(self, *edits):
        """Send edits, and see their first frame, with no rerun and no waiting for jobs."""
        self.socket.step([json.dumps(edits)], paused=False)
        return self

    def press(self, element, label):
        """Click the first of a live element's buttons that says this."""
        button = next(each for each in self.nodes(element, "button") if label in plain_text([each]))
        return self.click(element, json.loads(button["with"]["data-sends"]))

    def fill(self, element, label, value):
        """Change the field of a live element that has this name."""
        fields = self.nodes(element, "input", "select")
        field = next(each["with"] for each in fields if each["with"]["aria-label"] == label)
        return self.click(element, [json.loads(field["data-sends"]), value])

    def nodes(self, element, *tags):
        return list(_within(self.part(element, "content"), tags))

    def table(self, element):
        """The cells of a live table, without its heads."""
        lines = [node["holds"] for node in self.nodes(element, "tr")[1:]]
        return [[plain_text(cell["holds"]).strip() for cell in line] for line in lines]

    def bars(self, figure):
        """The name on each bar of a figure of shares, and the share beside it."""
        words = [word for mark in self.marks(figure, "text") for word in mark["words"]]
        return dict(zip(words[::2], words[1::2], strict=True))

    @property
    def score(self):
        return float(re.search(r" of (-?\d\.\d{3})", self.words("lead").replace("−", "-"))[1])


def as_given(table):
    if hasattr(table, "read_bytes"):
        return table.read_bytes()
    if isinstance(table, str) and " / " in table:
        return table.replace(" / ", "\n").encode()
    return table


def labelled(labels, header="x,kind"):
    """A file with these labels, and one feature that says nothing about them."""
    spread = np.random.default_rng(0).permutation(len(labels)) * 1.5
    return " / ".join([header, *(f"{x},{label}" for x, label in zip(spread, labels, strict=True))])


def _within(nodes, tags):
    for node in nodes:
        if isinstance(node, dict):
            if node.get("tag") in tags:
                yield node
            yield from _within(node.get("holds", ()), tags)
