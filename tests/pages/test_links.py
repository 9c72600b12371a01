"""Links to the playground: what they hold, and what they refuse."""

import base64
import json
import zlib

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError, Model
from knn_core.datasets.generated import Sample
from pages.playground.shown import LINEAR_MODEL
from pages.shared.session import backup, link, record
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import BLANKS, Drawing
from pages.shared.session.workspace import Workspace
from tests.pages.playground_visitor import Player, add
from tests.stored import VERSION_1
from tests.visitor import Visitor


def opened(text):
    state = link.read_link(text, "playground").state
    return state.canvas, state.analysis.model


def test_a_link_holds_500_points_to_the_last_bit():
    random = np.random.default_rng(2)
    drawing = BLANKS["values"].with_points(random.random((500, 2)), random.random(500))
    sender = Player(drawing, k=9, metric="cosine").edit({"op": "query", "to": (1 / 3, 0.7)})
    scene, model = opened(sender.link())
    assert scene.drawing.table.equals(drawing.table)
    assert (scene.query, scene.drawing.view) == ((1 / 3, 0.7), drawing.view)
    assert model == Model(9, "cosine")


def test_a_line_and_its_rival_come_through_a_link():
    sender = Player(Drawing.line_of(Sample("Hills", 30))).do(LINEAR_MODEL.set, True)
    other = Player().open_link(sender.link())
    assert other["drawing"]["kind"] == "line" and other["overlays"]
    for part in ("drawing", "map", "answer", "overlays", "comparison"):
        assert other[part] == sender[part]


def test_a_stored_version_1_link_opens():
    scene, model = opened(VERSION_1)
    rows = [[1, 1, "A"], [2, 3, "A"], [4, 3, "B"], [5, 5, "B"], [4, 4, "B"], [0.125, 5.5, "C"]]
    assert scene.drawing.table.to_numpy().tolist() == rows
    assert (scene.query, scene.mistakes, scene.bayes) == ((2.5, 3.25), "left_out", True)
    assert (scene.drawing.scaling, scene.drawing.sample) == ("standard", Sample("Worked example"))
    assert model == Model(4, "manhattan", "distance_squared", "nearest")


def packed(whole):
    return "1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(whole).encode())).decode()


def altered(**changes):
    drawing = record.of_drawing(OPENING.drawing) | changes
    settings = {"k": 5, "query": [1, 1], "bayes": False, "mistakes": "hidden"}
    return packed({"drawing": drawing, "settings": settings})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ("1.é!", "damaged"),
        (VERSION_1[:-3], "damaged"),
        (VERSION_1[:40] + "A" + VERSION_1[41:], "damaged"),
        (packed([1]), "damaged"),
        (altered(x=[1]), "damaged"),
        (altered(labels=["A"]), "damaged"),
        (altered(view={"low": [0, 0], "high": [0, 1], "aspect": 1}), "damaged"),
        (altered(sample=[]), "damaged"),
        ("4" + VERSION_1[1:], "newer"),
        ("1." + "A" * 50_000, "too large"),
        (packed([0] * 10**6), "too large"),
        (altered(x=[1] * 501, y=[1] * 501, targets=[0] * 501), "too large"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bad_link_gets_a_plain_message(text, cause):
    with pytest.raises(InputError, match=cause):
        opened(text)


@pytest.mark.parametrize("choices", [{"orders": {"hue": [1, None]}}, {"as_written": [1, "a"]}])
def test_choices_that_are_not_names_are_damage(choices):
    with pytest.raises(InputError, match="damaged"):
        opened(packed({"settings": {"k": 5}, "data": "wine", "plan": choices}))


def test_the_link_that_the_bad_ones_are_made_from_is_good():
    assert opened(altered())[0].drawing.table.equals(OPENING.drawing.table)


def test_a_link_refuses_an_upload_even_after_edits_and_more_than_500_points():
    player = Player().upload(pd.DataFrame({"x": [1.5, 2], "y": [3.5, 1], "c": ["a", "b"]}))
    player.edit(add([1, 1])).click("link", None)
    player.edit({"op": "clear"}, add(*[[1, 1]] * 501)).click("link", None)
    upload, many = (reply["notice"] for reply in player.replies)
    assert "never includes an uploaded file" in upload and "up to 500" in many


def test_no_answer_goes_with_the_page_since_a_link_may_follow_it():
    player = Visitor("playground")
    assert player.part("playground", "answer") is player.part("playground", "map") is None


@pytest.mark.parametrize("value", [[[]] * 50_000, "a\ud800"], ids=["large", "half a character"])
def test_a_link_and_a_backup_refuse_a_setting_that_could_not_be_kept(value):
    def state(setting):
        return record.of_state(Workspace().state) | {"settings": [["wine", "unknown", setting]]}

    def open_link(setting):
        scene = {"page": "scaling", "figure": "", "has_table": True, "has_canvas": False}
        whole = scene | {"state": state(setting), "drawing": None}
        link.read_link(link.VERSIONS[-1] + packed(whole)[1:], "scaling")

    def restore(setting):
        backup.restore(Workspace(), {"own": state(setting), "drawing": None})

    for read in (open_link, restore):
        read("harmless")
        with pytest.raises(InputError, match="damaged"):
            read(value)
