"""The playground's Python side, spoken to as the browser speaks to it."""

import base64
import re
from dataclasses import replace
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain, read_table
from knn_core.datasets import Plan
from knn_core.datasets.generated import Sample
from knn_core.distance import METRICS
from knn_core.scoring import leave_one_out
from pages.playground.from_table import drawing_of
from pages.playground.own_data import ASKED
from pages.shared.figures.marks import SHADES
from pages.shared.session import data, uploads
from pages.shared.session.analysis import File
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import BLANKS, MOST_POINTS, Drawing
from pages.shared.session.workspace import change_canvas
from tests.csv_files import safe_csv
from tests.live_text import plain_text
from tests.pages.playground_visitor import Player, add, sampled
from tests.visitor import Visitor, pixels


def from_rows(rows):
    return drawing_of(Plan.of(pd.DataFrame(rows), "c"), ["x", "y", "c"], "a.csv", True)


def curves(player):
    return [line["y"] for line in player["scores"]["lines"]]


def worked_out(formula):
    for sign, python in {
        "−": "-",
        "×": "*",
        "²": "**2",
        "√": "sqrt",
        "³": "**3",
        "∛": "cbrt",
    }.items():
        formula = formula.replace(sign, python)
    return eval(re.sub(r"\|(.*?)\|", r"abs(\1)", formula), {"sqrt": np.sqrt, "cbrt": np.cbrt})


def test_the_maps_sent_for_a_scaled_file_equal_scikit_learns():
    random = np.random.default_rng(0)
    x, y, c = random.normal(40, 9, 80), random.normal(5e4, 2e4, 80), random.choice(list("pqr"), 80)
    player = Player(from_rows({"x": x, "y": y, "c": c})).tell("ahead").tell("k", value=70)
    images = [*player["maps1"], *player["maps18"], *player["maps35"], player["map"]]
    maps = {image["k"]: image for image in images}
    assert list(maps) == [*range(1, 51), 70]
    for k in (1, 8, 50, 70):
        peer = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(np.c_[x, y], c)
        places, codes = sampled(maps[k])
        assert (np.array(list("pqr"))[codes // SHADES] == peer.predict(places)).all()


def test_a_click_makes_one_map_and_the_rest_wait_to_be_asked_for():
    player = Player().tell("ahead").edit(add([1, 1]))
    assert player["map"]["k"] == 5 and not player["maps1"] and not player["answers"]
    at_five = player.verdict
    assert player.tell("ahead")["answers"]["verdicts"]["5"] == at_five


@pytest.mark.parametrize("name", ["Blobs", "Hills"])
def test_the_curves_and_rings_equal_scikit_learns_in_any_block_size(name, monkeypatch):
    monkeypatch.setattr(leave_one_out, "BLOCK_CELLS", 500)
    drawing = Drawing.of_sample(Sample(name, 40, noise=2))
    X, y = drawing.points + np.random.default_rng(0).normal(0, 1e-3, (40, 2)), drawing.numbers
    player = Player(replace(drawing, points=X))
    player.do(change_canvas, partial(replace, mistakes="left_out"))
    training, left_out = curves(player.send())
    for k in (1, 9, 39):
        peer = (KNeighborsClassifier if drawing.labels else KNeighborsRegressor)(k)
        predicted = cross_val_predict(peer, X, y, cv=LeaveOneOut())
        score = accuracy_score if drawing.labels else r2_score
        assert training[k - 1] == pytest.approx(peer.fit(X, y).score(X, y))
        assert left_out[k - 1] == pytest.approx(score(y, predicted))
        if drawing.labels:
            bits = np.frombuffer(base64.b64decode(player["mistakes"][str(k)]), np.uint8)
            assert (np.unpackbits(bits) == (predicted != y)).all()


def test_the_scores_are_not_computed_until_their_section_is_opened():
    visitor = Visitor("playground").send({"element": "playground", "op": "size", "size": [90, 90]})
    assert visitor.part("playground", "map") and not visitor.part("playground", "scores")
    assert "Scores" not in [job.label for job in visitor.space.jobs.values()]
    visitor.send({"element": "playground", "op": "curve", "open": True})
    assert "Scores" in [job.label for job in visitor.space.jobs.values()]
    names = visitor.part("playground", "scores")["names"]
    assert names == ["Training accuracy", "Leave-one-out accuracy"]


def test_the_menu_gives_the_neighbours():
    player = Player(k=3).tell("numbers", table="neighbours", open=True)
    nearest = np.sort(plain.measure(OPENING.drawing.points, np.array(OPENING.query)))[:3]
    assert all(f"{distance:.3f}" in plain_text(player["neighbour_table"]) for distance in nearest)
    saved = pd.read_csv(BytesIO(player.tell("save", table="neighbours").saved()))
    assert saved["distance"].tolist() == pytest.approx(nearest)


def test_an_image_is_named_after_its_data_and_settings():
    player = Player(k=3, metric="manhattan").tell("share", how="image").tell("scores-image")
    map_, scores = player.replies
    settings = "unscaled · Manhattan distance · equal vote weights"
    assert map_["title"] == "Decision map and nearest neighbours"
    assert map_["subtitle"].endswith(f", 100 points · k = 3 · {settings}")
    assert scores["subtitle"].endswith(f", 100 points · {settings}")


def test_diabetes_is_drawn_on_continuous_features_as_a_regression():
    player = Player()
    assert "predict the class of" in player.said
    player.use("Data", "diabetes")
    assert "predict the value of" in player.said
    assert min(len(set(player["drawing"][axis])) for axis in "xy") > 50
    subtitle = player.tell("share", how="image").replies.pop()["subtitle"]
    assert subtitle.startswith("442 rows of diabetes · k = 5 · standard scaling")


def test_the_guide_introduces_the_data_and_defines_its_terms():
    guide = Player().edit(add([1, 1], target=2))["guide"]
    assert "101 example points of 3 classes" in plain_text(guide)
    assert "#term-query" in str(guide) and "#term-nearest-neighbour" in str(guide)


def test_the_note_on_a_table_that_cannot_be_drawn_stays_until_other_data_is_chosen():
    table = pd.DataFrame({"a": np.linspace(0, 1, 30) ** 2, "kind": ["p", "q"] * 15})
    player = Player().go_to("images").upload(table).go_to("playground")
    for _ in range(2):
        assert "needs two numeric features" in player.run()["state"]["hints"][-1]
    hints = player.do(data.choose, "iris")["state"]["hints"]
    assert len(player.points) == 150 and "needs" not in " ".join(hints)


def test_the_note_that_her_points_were_kept_stays_until_she_draws_the_data():
    player = Player().edit(add([1, 1])).go_to("images").do(data.choose, "iris").go_to("playground")
    assert "Your points were not replaced" in player.run()["state"]["hints"][-1]
    hints = player.use("Draw this data")["state"]["hints"]
    assert len(player.points) == 150 and "replaced" not in " ".join(hints)


def test_copies_do_not_vote_for_each_other_in_the_curve():
    random = np.random.default_rng(3)
    X, y = random.random((60, 2)), random.integers(2, size=60)
    player = Player(Drawing().with_points(np.tile(X, (2, 1)), np.tile(y, 2) * 1.0))
    once = cross_val_predict(KNeighborsClassifier(1), X, y, cv=LeaveOneOut())
    assert curves(player)[1][0] == pytest.approx(accuracy_score(y, once))
    assert "60 duplicate points" in player["scores"]["note"]


def test_the_track_is_the_querys_answer_at_every_k():
    track, drawing = Player().tell("range", all=True)["track"], OPENING.drawing
    lengths, query = np.diff([*track["starts"], track["end"]]), np.array(OPENING.query)
    expected = [plain.classify(drawing.points, drawing.numbers, query, k) for k in range(1, 101)]
    assert np.repeat(track["looks"], lengths).tolist() == expected
    votes = drawing.numbers[np.argsort(plain.measure(drawing.points, query))].cumsum()
    assert (np.repeat(track["tied"], lengths) == (2 * votes == np.arange(1, 101))).all()


def test_a_threshold_tuned_for_a_table_does_not_reach_the_canvas():
    drawing = OPENING.drawing
    player = Player(Drawing(drawing.points, drawing.targets, ("a", "b")), threshold=0.9)
    expected = plain.classify(drawing.points, drawing.numbers, np.array(OPENING.query), 5)
    assert player.verdict["prediction"] == expected == 1


def test_the_slider_keeps_its_range_on_the_way_down_from_a_large_k():
    player = Player(k=80).tell("k", value=40, held=True)
    assert (player["state"]["k"], player["state"]["depth"]) == (40, 100)
    assert player.tell("range", all=False)["state"]["depth"] == 50


def test_the_bayes_boundary_goes_when_the_canvas_is_cleared():
    player = Player().use("Best possible (Bayes) boundary", True)
    assert player["chart"]["data"]
    assert not player.edit({"op": "clear"})["chart"]["data"]


def test_the_picture_is_the_same_in_any_units_and_unscaled_follows_income():
    pictures = []
    for unit in (1, 1e-6):
        rows = {"x": np.array([20, 60]) * unit, "y": np.array([2e4, 9e4]) * unit, "c": ["A", "B"]}
        image = Player(replace(from_rows(rows), scaling="none"), k=1)["map"]
        pictures.append(pixels(image))
        places, codes = sampled(image, 1)
        assert places[codes >= SHADES, 1].min() / unit == pytest.approx(55_000, rel=0.02)
    assert (pictures[0] == pictures[1]).all()


def test_an_edit_sent_twice_counts_once_and_a_gesture_is_one_undo():
    player = Player(Drawing())
    spray = [add([1, n], number=player.sent + n, gesture=7) for n in (1, 2, 3)]
    assert len(player.edit(*spray[:2]).edit(*spray, add([5, 5])).points) == 4
    player.edit({"op": "move", "row": 0, "from": [5, 5], "to": [6, 6]})
    assert player.edit({"op": "erase", "points": [[1, 2]]}).points == [(1, 1), (1, 3), (6, 6)]
    assert player.edit(*[{"op": "undo"}] * 4).points == []
    assert player.edit({"op": "redo"}).points == [(1, 1), (1, 2), (1, 3)]


@pytest.mark.parametrize("kind", ["classes", "values", "line"])
def test_too_few_points_give_a_picture_or_a_prompt(kind):
    player = Player(k=15).use("Compare with logistic regression", True).use("Voronoi cells", True)
    assert "Click" in player.edit({"op": "clear", "kind": kind})["answer"]["prompt"]
    state = player.edit(add([2, 2]))["state"]
    assert state["k"] == player["map"]["k"] == 1 and "only one point" in state["hints"][0]
    state = player.edit(add([2, 2], [2, 2]))["state"]
    assert (state["k"], state["depth"], player["drawing"]["kind"]) == (3, 3, kind)
    assert ("the same class" in state["hints"][-1]) == (kind == "classes")
    assert curves(player)[1] == []  # copies are left out together, and then none is left


def test_a_point_at_the_origin_under_cosine_gets_a_prompt_until_it_goes():
    player = Player(Drawing(), metric="cosine").edit(add([0, 0], [1, 2])).tell("ahead")
    assert "zero vector" in player["answer"]["prompt"] and "zero vector" not in player.said
    assert "verdicts" in player.edit({"op": "erase", "points": [[0, 0]]})["answer"]


@pytest.mark.parametrize(
    "edit",
    [
        add([1, float("nan")], canvas=True),
        add([1, 1], target=9, canvas=True),
        add(*[[1, 1]] * MOST_POINTS, canvas=True),
        {"op": "k", "value": 0, "element": "playground"},
        {},
    ],
)
def test_a_bad_edit_is_refused_and_loses_nothing(edit):
    player = Player().send(edit)
    assert len(player.replies) == 1
    assert player.space.canvas is OPENING and player["state"]["k"] == 5


@pytest.mark.parametrize("scaling", ["none", "standard"])
@pytest.mark.parametrize("metric", METRICS)
def test_the_arithmetic_on_screen_works_out_to_the_very_digits_on_screen(metric, scaling):
    player = Player(k=50, metric=metric).use("Standard scaling", scaling != "none")
    neighbours = player["answer"]["neighbours"]
    assert len(neighbours) == 50
    for neighbour in neighbours:
        value = worked_out(neighbour["working"])
        assert float(f"{value:.4g}") == float(neighbour["distance"].replace("−", "-"))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_an_averages_working_shows_the_shares_and_gives_its_result(weights):
    points, values = np.array([[3, 3.7], [2, 3], [4, 3], [3, 2]]), np.array([1, 2, -4, 8.5])
    player = Player(BLANKS["values"].with_points(points, values), k=3, weights=weights)
    formula, result = player.edit({"op": "query", "to": [3, 3]}).verdict["working"].split(" = ")
    expected = plain.regress(points, values, np.array([3, 3]), 3, weights=weights)
    assert "2/3 × (" in formula
    assert f"{worked_out(formula):.3f}" == result == f"{expected:.3f}"


def test_75_rows_that_tie_share_their_places_in_few_words():
    points, targets = np.array([[3, 3.5]] + [[4, 3]] * 75), np.array([0.0] * 26 + [1] * 50)
    query = {"op": "query", "to": [3, 3]}
    verdict = Player(Drawing().with_points(points, targets), k=3).edit(query).verdict
    assert verdict["shared"] == {"from": 1, "share": "2/75"}
    assert [total for *_, total in verdict["bars"]] == ["1.67", "1.33"]
    assert verdict["bars"][0][1:3] == pytest.approx([5 / 9, 1 / 3])
    values = Player(BLANKS["values"].with_points(points, targets), k=3).edit(query)
    assert values.verdict["working"] == "(0 + 2/75 × (0 + 0 + 0 + 0 + …)) / 3 = 0.4444"


def test_on_a_line_a_click_gives_a_value_and_only_x_is_measured():
    player = Player(k=2).use("Regression", "On a line").edit({"op": "clear"})
    player.edit(add([1, 2], [2, 9], [4, 5], [7, 1], [8, 8]), {"op": "query", "to": [3.1, 2]})
    player.edit({"op": "move", "row": 2, "from": [4, 5], "to": [4.5, 6]})
    player.edit({"op": "erase", "points": [[8, 8]]})
    X, y = np.array([[1], [2], [4.5], [7]]), [2, 9, 6, 1]
    peer, curve = KNeighborsRegressor(2).fit(X, y), player["map"]
    assert player.verdict["prediction"] == peer.predict([[3.1]])[0]
    middles = np.reshape(curve["x"], (-1, 2)).mean(axis=1, keepdims=True)
    assert curve["y"][::2] == pytest.approx(peer.predict(middles))
    assert player["answer"]["neighbours"][0]["working"] == "|3.1 − 2|"
    player.do(data.choose, "drawn points").do(lambda: player.replies.append(data.current_dataset()))
    assert player.replies[0].X.to_numpy().tolist() == X.tolist()
    assert player.edit({"op": "clear", "kind": "classes"})["drawing"]["labels"][0] == "A"


def test_a_table_with_one_feature_is_drawn_on_a_line():
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (40, 2)).round(3), None, ["a", "b"])
    player = Player().upload(table)
    assert player.points == list(table.itertuples(index=False, name=None))
    assert player["chart"]["layout"]["yaxis"]["title"]["text"] == "b"


def test_a_file_that_cannot_be_scored_is_drawn_and_replaces_no_other():
    few = pd.DataFrame({"x": [1.5, 2.5], "y": [3.5, 1.5], "c": ["a", "b"]})
    assert len(Player().upload(few).points) == 2
    player = Player().upload(OPENING.drawing.table, "good.csv")
    player.do(lambda: (uploads.offer(File("few.csv", safe_csv(few))), ASKED.set(True)))
    assert len(player.points) == 2 and "can still draw few.csv" in player.said
    assert player.space.state.upload.name == "good.csv"


def test_a_query_out_of_view_is_pointed_out():
    player = Player().edit({"op": "query", "to": [500, 3]})
    assert "outside the picture" in player["state"]["hints"][0]
    assert not player.edit({"op": "query", "to": [5, 3]})["state"]["hints"]


def test_a_large_file_is_sampled_by_class_and_leaves_room_for_clicks():
    random = np.random.default_rng(1)
    labels = ["common"] * 18_000 + ["scarce"] * 1999 + ["single"]
    table = pd.DataFrame({"x": random.random(20_000), "y": random.random(20_000), "c": labels})
    table.loc[:2, "x"] = np.nan
    drawing = from_rows(table)
    assert np.bincount(drawing.numbers) == pytest.approx([4499, 500, 1], abs=1)
    assert "sample of 5,000 from 19,997 rows" in drawing.origin
    assert "3 rows cannot be drawn" in drawing.origin
    assert len(Player(drawing).edit(add(*random.random((1000, 2)).tolist())).points) == 6000


def test_saved_points_read_back_in():
    drawing = from_rows({"x": [0.1, -2.5, 3], "y": [1e-7, 2, 3.3], "c": ["=1+1", "Größe", "'-x"]})
    saved = safe_csv(drawing.table)
    assert b"'=1+1" in saved
    assert read_table(BytesIO(saved)).to_numpy().tolist() == drawing.table.to_numpy().tolist()
