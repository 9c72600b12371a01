"""A visitor to the playground, who sends the browser's messages and opens the score curve."""

import numpy as np

from pages.shared.classroom import list_file
from pages.shared.classroom.homework import Homework
from pages.shared.figures import plane
from tests.viewers import Tab
from tests.visitor import Visitor, pixels


class Player(Visitor):
    def __init__(self, drawing=None, **model):
        super().__init__("playground", **model)
        if drawing is not None:
            self.draw(drawing)

    def go_to(self, page):
        super().go_to(page)
        if page == "playground":
            self.tell("size", size=[120, 80]).tell("curve", open=True)
        return self

    def __getitem__(self, part):
        return self.part("playground", part)

    def tell(self, op, **more):
        return self.send({"element": "playground", "op": op, **more})

    def edit(self, *edits):
        return self.send(*(edit | {"canvas": True} for edit in edits))

    @property
    def points(self):
        return list(zip(self["drawing"]["x"], self["drawing"]["y"], strict=True))

    @property
    def verdict(self):
        (verdict,) = self["answer"]["verdicts"].values()
        return verdict


def homework_from(visitor, text):
    """The tab to which a link that holds a question sends a visitor."""
    path, _, scenes = visitor.open_link(text).replies.pop()["go_to"].partition("#list=")
    assert path == "homework"
    return Tab(Homework(list_file.from_address(scenes), {}))


def add(*points, target=0, **more):
    return {"op": "add", "points": points, "target": target, **more}


def sampled(image, step=7):
    """Some of a map's pixels: their places, and their codes."""
    xs, ys = plane.pixel_centres(image["ranges"], image["width"], image["height"])
    places = np.stack(np.meshgrid(xs[::step], ys[::step]), -1).reshape(-1, 2)
    return places, pixels(image)[::step, ::step].ravel()
