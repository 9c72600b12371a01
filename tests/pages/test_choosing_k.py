import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.scoring.scaler import Scaler
from pages.choosing_k.boundary import ONE_FEATURE, OPEN
from pages.shared.figures import plane
from pages.shared.widgets.classic import BY_TEST_SCORE
from tests.visitor import Visitor, pixels

X, Y = load_wine(return_X_y=True, as_frame=True)
TRAIN, TEST, KNOWN, ACTUAL = train_test_split(X, Y, test_size=0.3, random_state=0, stratify=Y)


def peer(k):
    return make_pipeline(StandardScaler(), KNeighborsClassifier(k))


def with_map(*args, **model):
    return Visitor("choosing_k", *args, **model).do(OPEN.set, True)


@pytest.mark.parametrize("k", [1, 22, 99])
def test_the_sentence_the_picture_and_its_caption_follow_k(k):
    visitor = with_map().point("score-by-k", (5, 0.9), (k + 0.3, 0.9))
    score = cross_val_score(peer(k), TRAIN, KNOWN).mean()
    assert f"k = {k} has a cross-validated accuracy of {score:.3f}" in visitor.words("lead")
    pair = TRAIN[["flavanoids", "proline"]].to_numpy()
    own = cross_val_score(peer(k), pair, KNOWN).mean()
    assert k == 1 or f"features, cross-validated accuracy is {own:.3f}" in visitor.words(
        "boundary-key"
    )

    drawn, scale = visitor.part("boundary", "map"), Scaler.fit(pair, "standard").transform
    xs, ys = plane.pixel_centres(drawn["ranges"], drawn["width"], drawn["height"])
    for row, column in np.random.default_rng(k).integers(0, 250, (40, 2)):
        query = scale(np.array([xs[column], ys[row]]))
        expected = plain.classify(scale(pair), KNOWN.to_numpy(), query, k)
        assert pixels(drawn)[row, column] // 8 == expected


def test_a_column_of_0_and_1_is_scaled_in_the_picture_as_it_is_in_the_score():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"size": random.normal(50, 9, 120), "flag": [0, 0, 0, 1] * 30})
    table["kind"] = np.where(table["flag"] ^ (random.random(120) < 0.2), "a", "b")
    visitor = with_map(table, k=9)
    drawn, points = visitor.part("boundary", "map"), visitor.numbers("boundary")
    assert list(points) == ["size", "flag", "kind"]
    spread, classes = np.array([points["size"].std(ddof=0), 0.5]), 1 * (points["kind"] == "b")
    known = points[["size", "flag"]].to_numpy() / spread
    xs, ys = plane.pixel_centres(drawn["ranges"], drawn["width"], drawn["height"])
    for row, column in random.integers(0, (len(ys), len(xs)), (100, 2)):
        expected = plain.classify(known, classes.to_numpy(), (xs[column], ys[row]) / spread, 9)
        assert pixels(drawn)[row, column] // 8 == expected


def test_the_test_rows_are_scored_only_for_a_committed_k_and_each_look_is_counted():
    visitor = Visitor("choosing_k").click("commit", "best")
    assert "Test accuracy" not in visitor.said
    score = peer(22).fit(TRAIN, KNOWN).score(TEST, ACTUAL)
    assert f"Test accuracy at k = 22 {score:.3f}" in visitor.click("commit", "test").said
    assert "Test accuracy" not in visitor.slide("k", 3).said
    visitor.use("Data", "iris").use("Data", "wine")
    assert "2 different settings" in visitor.click("commit", "test").said


def test_a_k_beyond_the_curve_is_said_and_kept():
    visitor = Visitor("choosing_k", k=500)
    assert "You chose k = 500," in visitor.said and "k = 99 has" in visitor.words("lead")
    assert visitor.space.model.k == 500


def test_one_feature_is_a_step_curve_of_the_plain_average():
    visitor = Visitor("choosing_k", "diabetes", k=7).do(OPEN.set, True).do(ONE_FEATURE.set, True)
    (dots,), steps = visitor.marks("boundary", "dots", "points"), visitor.numbers("boundary")
    xs, values = np.array(dots["x"])[:, None], np.array(dots["y"])
    middles = (steps["from"] + steps["to"]) / 2
    wide = (steps["to"] - steps["from"]) > 1e-6
    expected = [plain.regress(xs, values, np.array([x]), 7) for x in middles[wide]]
    assert np.isclose(steps["prediction"][wide], expected).all()


def test_choosing_by_test_score_fills_in_to_fifty_splits():
    visitor = Visitor("choosing_k").do(BY_TEST_SCORE.set, True)
    splits = visitor.numbers("choosing-by-test-score")
    assert len(splits) == 50 and "50 random splits" in visitor.said
    assert (splits.iloc[:, 4] >= splits.iloc[:, 2]).all()


def test_the_header_names_the_settings_that_are_not_the_default():
    def label(**model):
        return Visitor("choosing_k", **model).app.get("popover")[-1].proto.popover.label

    assert label() == "Model settings"
    assert label(metric="cosine", scaling="none") == "Model settings: **Cosine · Unscaled**"


def test_the_first_pair_on_penguins_tells_all_three_species_apart(shared_data):
    visitor = with_map((shared_data / "penguins.csv").read_bytes())
    points = visitor.numbers("boundary")
    assert cross_val_score(peer(5), points.iloc[:, :2], points.species).mean() > 0.93


def test_a_key_of_values_is_named_and_spans_the_rows_drawn():
    visitor = with_map("diabetes")
    (look, name, _), (_, least, _), *_, (_, most, _) = visitor.part("boundary", "legend")
    values = visitor.numbers("boundary").iloc[:, 2]
    assert (look, name) == (None, f"{values.name}:")
    assert (float(least), float(most)) == (values.min(), values.max())
