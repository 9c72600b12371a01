import json
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.datasets.builtin import RENAMINGS
from knn_core.experiments import scaling
from pages.scaling import methods, shares
from pages.scaling.neighbourhoods import MAPS
from pages.shared.figures import html, plane
from tests.visitor import Visitor, pixels

X, Y = load_wine(return_X_y=True, as_frame=True)
X = X.rename(columns=RENAMINGS["wine"].columns)
TRAIN, _, KNOWN, _ = train_test_split(X, Y, test_size=0.3, random_state=0, stratify=Y)
PAIR = ["proline", "light absorbance ratio"]


def score(table, k, scaler="passthrough"):
    peer = make_pipeline(scaler, KNeighborsClassifier(k))
    return f"{cross_val_score(peer, table, KNOWN).mean():.3f}"


def test_one_feature_dominates_wine_and_scaling_does_not_help_digits():
    wine, digits = Visitor("scaling"), Visitor("scaling", "digits")
    assert "from 0.734 to 0.944." in wine.words("lead")
    assert "Without scaling, “proline” contributes 99.8%" in wine.said
    assert "Scaling does not help" in digits.words("lead") and "uses all 64" in digits.said


def test_a_small_tables_headline_is_whole_before_the_curves_and_does_not_change(monkeypatch):
    leads, shown, show, main_curve = [], threading.Event(), html.lead, scaling.main_curve

    def lead(content):
        leads.append(content())
        shown.set()
        show(content)

    def every_k_after_the_lead(study, model, ks, progress):
        assert len(ks) == 1 or shown.wait(60)
        return main_curve(study, model, ks, progress)

    monkeypatch.setattr(html, "lead", lead)
    monkeypatch.setattr(scaling, "main_curve", every_k_after_the_lead)
    # As an upload, since everyone shares what has been computed for the built-in wine.
    visitor = Visitor("scaling", X.assign(label=Y), k=9)
    assert f"from {score(TRAIN, 9)} to {score(TRAIN, 9, StandardScaler())}." in leads[0]
    assert visitor.words("lead") == leads[0]


@pytest.mark.parametrize(("k", "power", "factor"), [(9, 0, 1), (5, -3, 1e-3), (31, -1.5, 1 / 32)])
def test_each_picture_shows_the_model_that_its_caption_scores(k, power, factor):
    visitor = Visitor("scaling").do(MAPS.set, True).slide("k", k).slide("units", power)
    visitor.point("neighbours-scaled", (500, 2), (700, 2.61))
    table = TRAIN.assign(proline=TRAIN.proline * factor)
    raw, scaled = score(table, k), score(table, k, StandardScaler())
    assert f"at k = {k}" in visitor.words("lead")
    assert raw in visitor.words("lead") and scaled in visitor.words("lead")
    bars = visitor.do(shares.OPEN.set, True).numbers("share-of-distance")["Unscaled"]
    np.testing.assert_allclose(bars, table.var() / table.var().sum(), atol=1e-12)

    points, labels = TRAIN[PAIR].to_numpy(), KNOWN.to_numpy()
    ways = {
        "unscaled": ([factor, 1], "passthrough"),
        "scaled": (1 / points.std(0), StandardScaler()),
    }
    for name, (stretch, scaler) in ways.items():
        assert f"accuracy is {score(table[PAIR], k, scaler)}" in visitor.words(f"{name}-key")
        distances = plain.measure(points * stretch, np.multiply((700, 2.61), stretch))
        shown = visitor.numbers(f"neighbours-{name}")
        np.testing.assert_allclose(shown["distance"], np.sort(distances)[:k])
        assert list(shown["neighbour"]) == list(range(1, k + 1))
        np.testing.assert_allclose(shown["share of the vote"], 1 / k)
        drawn = visitor.part(f"neighbours-{name}", "map")
        xs, ys = plane.pixel_centres(drawn["ranges"], drawn["width"], drawn["height"])
        for row, column in np.random.default_rng(k).integers(0, 250, (20, 2)):
            query = np.multiply((xs[column], ys[row]), stretch)
            expected = plain.classify(points * stretch, labels, query, k)
            assert pixels(drawn)[row, column] // 8 == expected


def test_the_score_keeps_up_with_the_units_while_the_slider_is_held():
    visitor = Visitor("scaling")
    edit = {"element": "slider-units", "value": -2, "held": True, "number": 1}
    visitor.socket.step([json.dumps([edit])], paused=False)
    assert score(TRAIN.assign(proline=TRAIN.proline / 100), 5) in visitor.words("lead")


def test_on_penguins_kilograms_change_the_raw_picture_and_score_but_not_the_scaled(shared_data):
    visitor = Visitor("scaling", (shared_data / "penguins.csv").read_bytes())
    visitor.do(methods.OPEN.set, True).do(MAPS.set, True)

    def shown(name):
        outline = visitor.marks(f"neighbours-{name}", "ellipse")
        return outline, visitor.words(f"{name}-key")

    assert "“body_mass_g” contributes" in visitor.words("neighbours-key")
    raw, scaled, scores = (
        shown("unscaled"),
        shown("scaled"),
        visitor.words("scores").split("Standard"),
    )
    visitor.click("units-shortcuts", -3)
    assert visitor.part("slider-units", "text") == "Units: body_mass_g ÷ 1,000"
    assert visitor.marks("neighbours-unscaled", "text")[0]["words"] == ["3", "4", "5", "6"]
    assert all(after != before for after, before in zip(shown("unscaled"), raw, strict=True))
    assert shown("scaled") == scaled
    after = visitor.words("scores").split("Standard")
    assert after[0] != scores[0] and after[1] == scores[1]
    assert "“flipper_length_mm” contributes" in visitor.words("neighbours-key")


def test_a_column_of_0_and_1_is_scaled_in_the_picture_as_in_the_score():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"size": random.normal(size=24), "flag": [0, 0, 1] * 8})
    visitor = Visitor("scaling", table.assign(label=list("ab" * 12)), k=19)
    stretch = [1 / table["size"].std(ddof=0), 2]
    query = np.multiply(visitor.part("neighbours-scaled", "handle"), stretch)
    expected = np.sort(plain.measure(table.to_numpy() * stretch, query))[:19]
    np.testing.assert_allclose(visitor.numbers("neighbours-scaled")["distance"], expected)


def test_no_setting_is_overridden_in_silence():
    visitor = Visitor("scaling", k=500, scaling="none", feature_weights={"proline": 0})
    for words in ("You chose k = 500,", "is unscaled", "not use your feature weights", "k = 99"):
        assert words in visitor.said
    assert (visitor.space.model.k, visitor.space.model.scaling) == (500, "none")


def test_a_row_that_cosine_cannot_measure_raw_leaves_the_scaled_scores():
    table = pd.DataFrame({"u": np.arange(12) * 1.5, "v": np.arange(12) ** 2 / 7})
    visitor = Visitor("scaling", table.assign(label=list("ab" * 6)), metric="cosine")
    assert "cannot be compared" in visitor.words("lead")
    assert "zero vector" in visitor.do(methods.OPEN.set, True).words("scores-key")
    assert "Standard" in visitor.numbers("score-by-scaling")
    assert "…" not in visitor.said


def test_changed_units_stay_with_their_feature_under_another_distance():
    assert "magnesium" in Visitor("scaling", metric="cosine").part("slider-units", "text")
    visitor = Visitor("scaling").click("units-shortcuts", -3).use("Distance metric", "cosine")
    assert visitor.part("slider-units", "text") == "Units: proline ÷ 1,000"


def test_a_k_at_which_every_row_votes_is_blamed_and_not_scaling():
    lead = Visitor("scaling", k=99).words("lead")
    assert score(TRAIN, 99) in lead and "smaller k" in lead and "does not help" not in lead


@pytest.mark.parametrize("name", ["diabetes", "digits"])
def test_the_first_query_is_in_view_and_does_not_cover_its_neighbours(name):
    visitor = Visitor("scaling", name)
    (dots,), query = (
        visitor.marks("neighbours-scaled", "dots", "points"),
        visitor.part("neighbours-scaled", "handle"),
    )
    points = np.column_stack([dots["x"], dots["y"]])
    gaps = (visitor.numbers("neighbours-scaled").iloc[:, 1:3] - query) / np.ptp(points, axis=0)
    assert np.linalg.norm(gaps, axis=1).max() > 0.06
    np.testing.assert_allclose(np.clip(query, points.min(0), points.max(0)), query)
