"""The playground's Python side, spoken to as the browser speaks to it."""

import base64
import json
import zlib
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from pages.playground.live import Visit
from pages.playground.painter import Painter
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import InputError, Model, read_table
from knn_core.datasets import Plan
from knn_core.datasets.generated import Sample
from knn_core.scoring import leave_one_out
from pages.playground import layers, link
from pages.playground.from_table import drawing_of
from pages.shared.export.downloads import safe_csv
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import Drawing
from pages.shared.session.workspace import Workspace
from tests.stored import VERSION_1


class Browser:
    def __init__(self, drawing=None, **model):
        self.space, self.painter = Workspace(Model(**model)), Painter()
        self.visit, self.state, self.maps = Visit(self.space, "tab"), {}, {}
        if drawing is not None:
            self.space.canvas.show(drawing)
        self.send({"op": "size", "size": [120, 80]})

    def send(self, *edits):
        self.visit.receive(json.dumps(edits))
        while step := self.painter.next_step(self.visit.moment()):
            for message in step.run():
                if isinstance(message, str):
                    said = json.loads(message)
                    self.state |= said.get("state", said)
                else:
                    line, body = message.split(b"\n", 1)
                    head = json.loads(line)
                    codes = np.frombuffer(zlib.decompress(body), f"u{head['bytes']}")
                    self.maps[head["k"]] = codes.reshape(head["height"], head["width"])
        return self

    @property
    def points(self):
        return list(zip(self.state["drawing"]["x"], self.state["drawing"]["y"], strict=True))

    def pixels(self, k):
        xs, ys = layers.pixel_centres(self.state["look"]["ranges"], *self.maps[k].shape[::-1])
        return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def add(*points, target=0, **more):
    return {"op": "add", "points": points, "target": target, **more}


def from_rows(rows, private=True):
    return drawing_of(Plan.of(pd.DataFrame(rows), "c"), "x", "y", "c", "a.csv", private)


def test_the_maps_sent_for_a_scaled_file_equal_scikit_learns():
    random = np.random.default_rng(0)
    x, y, c = random.normal(40, 9, 80), random.normal(5e4, 2e4, 80), random.choice(list("pqr"), 80)
    browser = Browser(from_rows({"x": x, "y": y, "c": c}))
    assert set(browser.maps) == set(range(1, 51))
    browser.send({"op": "k", "k": 70})
    for k in (1, 8, 50, 70):
        peer = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(np.c_[x, y], c)
        drawn = np.array(list("pqr"))[browser.maps[k].ravel() // layers.SHADES]
        assert (drawn == peer.predict(browser.pixels(k))).all()


@pytest.mark.parametrize("name", ["Blobs", "Hills"])
def test_the_curves_and_rings_equal_scikit_learns_in_any_block_size(name, monkeypatch):
    monkeypatch.setattr(leave_one_out, "BLOCK_CELLS", 500)
    drawing = Drawing.of_sample(Sample(name, 40, noise=2))
    X, y = drawing.points + np.random.default_rng(0).normal(0, 1e-3, (40, 2)), drawing.numbers
    browser = Browser(replace(drawing, points=X))
    browser.space.canvas.change(mistakes="left_out")
    state = browser.send().state
    for k in (1, 9, 39):
        peer = (KNeighborsClassifier if drawing.labels else KNeighborsRegressor)(k)
        left_out = cross_val_predict(peer, X, y, cv=LeaveOneOut())
        score = accuracy_score if drawing.labels else r2_score
        assert state["scores"]["training"][k - 1] == pytest.approx(peer.fit(X, y).score(X, y))
        assert state["scores"]["left_out"][k - 1] == pytest.approx(score(y, left_out))
        if drawing.labels:
            bits = np.frombuffer(base64.b64decode(state["mistakes"]["wrong"][str(k)]), np.uint8)
            assert (np.unpackbits(bits) == (left_out != y)).all()


def test_the_bayes_boundary_goes_when_the_canvas_is_cleared():
    browser = Browser()
    browser.space.canvas.change(bayes=True)
    assert browser.send().state["bayes"]["leads"]
    assert not browser.send({"op": "clear"}).state["bayes"]


def test_the_picture_is_the_same_in_any_units_and_unscaled_follows_income():
    pictures = []
    for unit in (1, 1e-6):
        rows = {"x": np.array([20, 60]) * unit, "y": np.array([2e4, 9e4]) * unit, "c": ["A", "B"]}
        browser = Browser(replace(from_rows(rows), scaled=False), k=1)
        pictures.append(browser.maps[1])
        incomes = browser.pixels(1)[browser.maps[1].ravel() >= layers.SHADES, 1] / unit
        assert incomes.min() == pytest.approx(55_000, rel=0.02)
    assert (pictures[0] == pictures[1]).all()


def test_an_edit_sent_twice_counts_once_and_a_gesture_is_one_undo():
    browser = Browser(Drawing())
    spray = [add([1, n], number=n, gesture=7) for n in (1, 2, 3)]
    browser.send(*spray[:2]).send(*spray, add([5, 5], number=4))
    assert (len(browser.points), browser.state["ack"]) == (4, 4)
    browser.send({"op": "move", "row": 0, "from": [5, 5], "to": [6, 6]})
    browser.send({"op": "erase", "points": [[1, 2]]})
    assert browser.points == [(1, 1), (1, 3), (6, 6)]
    assert browser.send(*[{"op": "undo"}] * 4).points == []
    assert browser.send({"op": "redo"}).points == [(1, 1), (1, 2), (1, 3)]


def test_too_few_points_give_a_picture_or_a_prompt():
    browser = Browser(Drawing(), k=15)
    assert "Click" in browser.state["answer"]["prompt"]
    state = browser.send(add([2, 2])).state
    assert state["k"] == 1 and "one point" in state["hints"][0]
    state = browser.send(add([2, 2], [2, 2])).state
    assert (state["k"], state["depth"]) == (3, 3) and "share a class" in state["hints"][1]
    assert state["scores"]["left_out"] == [1, 1]


def test_a_point_at_the_origin_under_cosine_gets_a_prompt_until_it_goes():
    browser = Browser(Drawing(), metric="cosine").send(add([0, 0], [1, 2]))
    assert "zero vector" in browser.state["answer"]["prompt"]
    assert "verdicts" in browser.send({"op": "erase", "points": [[0, 0]]}).state["answer"]


@pytest.mark.parametrize(
    "edit",
    [add([1, float("nan")]), add([1, 1], target=9), add(*[[1, 1]] * 5000), {"op": "k", "k": 0}, {}],
)
def test_a_bad_edit_is_refused_and_loses_nothing(edit):
    browser = Browser().send(edit)
    assert len(browser.visit.replies) == 1
    assert browser.space.canvas.scene is OPENING


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_the_arithmetic_on_screen_works_out_to_the_distance_on_screen(metric, scaled):
    browser = Browser(replace(OPENING.drawing, scaled=scaled), metric=metric)
    for neighbour in browser.state["answer"]["neighbours"][25:]:
        formula = neighbour["working"].replace("−", "-").replace("×", "*").replace("²", "**2")
        parts = formula.replace("√", "sqrt").split("|")
        formula = "".join(f"abs({part})" if at % 2 else part for at, part in enumerate(parts))
        value = eval(formula, {"sqrt": np.sqrt})
        assert value == pytest.approx(float(neighbour["distance"]), rel=2e-3, abs=1e-3)


def test_a_large_file_is_sampled_by_class_and_undrawable_rows_are_counted():
    random = np.random.default_rng(1)
    labels = ["common"] * 18_000 + ["scarce"] * 1999 + ["single"]
    table = pd.DataFrame({"x": random.random(20_000), "y": random.random(20_000), "c": labels})
    table.loc[:2, "x"] = np.nan
    drawing = from_rows(table)
    assert np.bincount(drawing.numbers) == pytest.approx([4499, 500, 1], abs=1)
    assert len(drawing) == 5000
    assert "sample of 5,000 from 19,997 rows" in drawing.origin
    assert "3 rows cannot be drawn" in drawing.origin


def test_saved_points_read_back_in():
    drawing = from_rows({"x": [0.1, -2.5, 3], "y": [1e-7, 2, 3.3], "c": ["=1+1", "Größe", "'-x"]})
    saved = safe_csv(drawing.table)
    assert b"'=1+1" in saved
    assert read_table(BytesIO(saved)).to_numpy().tolist() == drawing.table.to_numpy().tolist()


def test_a_link_holds_500_points_to_the_last_bit():
    random = np.random.default_rng(2)
    drawing = Drawing.blank(classes=False).with_points(random.random((500, 2)), random.random(500))
    scene, model = replace(OPENING, drawing=drawing, query=(1 / 3, 0.7)), Model(9, "cosine")
    opened, settings = link.decode(link.encode(scene, model), Model())
    assert opened.drawing.table.equals(drawing.table)
    assert (opened.query, opened.drawing.view, settings) == (scene.query, drawing.view, model)


def test_a_stored_version_1_link_opens():
    scene, model = link.decode(VERSION_1, Model())
    rows = [[1, 1, "A"], [2, 3, "A"], [4, 3, "B"], [5, 5, "B"], [4, 4, "B"], [0.125, 5.5, "C"]]
    assert scene.drawing.table.to_numpy().tolist() == rows
    assert (scene.query, scene.mistakes, scene.bayes) == ((2.5, 3.25), "left_out", True)
    assert scene.drawing.scaled and scene.drawing.sample == Sample("Worked example")
    assert model == Model(4, "manhattan", "distance_squared", "nearest")


def packed(record):
    return "1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()


def altered(**changes):
    drawing = link.drawing_record(OPENING.drawing) | changes
    return packed({"drawing": drawing, "settings": link.settings_record(OPENING, Model())})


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
        ("2" + VERSION_1[1:], "newer"),
        ("1." + "A" * 50_000, "too large"),
        (packed([0] * 10**6), "too large"),
        (altered(x=[1] * 501, y=[1] * 501, targets=[0] * 501), "too large"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bad_link_gets_a_plain_message(text, cause):
    with pytest.raises(InputError, match=cause):
        link.decode(text, Model())


def test_a_link_refuses_an_upload_even_after_edits_and_more_than_500_points():
    browser = Browser(from_rows({"x": [1.5, 2], "y": [3.5, 1], "c": ["a", "b"]}))
    browser.send(add([1, 1]), {"op": "share"}, {"op": "clear"})
    browser.send(add(*[[1, 1]] * 501), {"op": "share"})
    upload, many = (reply["notice"] for reply in browser.visit.replies)
    assert "never includes an uploaded file" in upload and "up to 500" in many
