"""The headline, the confusion matrix, the test rows, and what was done by default."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.metrics import confusion_matrix, precision_score
from sklearn.model_selection import cross_val_predict, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pages.your_data.score import DETAILS
from pages.your_data.state import OTHER_MODELS, THRESHOLDS
from tests.pages.your_data.analyst import Analyst, labelled

X, Y = load_wine(return_X_y=True)
TRAIN, TEST, KNOWN, ACTUAL = train_test_split(X, Y, test_size=0.3, random_state=0, stratify=Y)


def peer(k, kind=KNeighborsClassifier):
    return make_pipeline(StandardScaler(), kind(k))


def test_the_headline_and_the_confusion_matrix_follow_k():
    analyst = Analyst().do(DETAILS.set, True)
    for k in (1, 30):
        analyst.slide("k", k)
        scores = cross_val_score(peer(k), TRAIN, KNOWN)
        predicted = cross_val_predict(peer(k), TRAIN, KNOWN)
        assert analyst.score == round(scores.mean(), 3)
        assert ", ".join(f"{score:.3f}" for score in scores) in analyst.words("folds")
        saved, counts = analyst.numbers("confusion-matrix"), confusion_matrix(KNOWN, predicted)
        np.testing.assert_array_equal(saved.iloc[:, 1:4], counts)
        assert np.allclose(saved["precision"], precision_score(KNOWN, predicted, average=None))
        drawn = analyst.marks("confusion-matrix", "text")[0]
        assert drawn["words"] == [str(count) for count in counts[drawn["y"], drawn["x"]]]


def test_the_score_of_the_best_k_is_said_to_be_optimistic():
    scores = {k: cross_val_score(peer(k), TRAIN, KNOWN).mean() for k in range(1, 51)}
    best, worst = max(scores, key=scores.get), min(scores, key=scores.get)
    analyst = Analyst()
    for k in (5, best, worst):
        assert ("may be too high" in analyst.slide("k", k).words("lead")) == (k == best)


def test_a_regression_is_drawn_against_its_actual_values():
    rows, values = load_diabetes(return_X_y=True, scaled=False)
    rows, _, values, _ = train_test_split(rows, values, test_size=0.3, random_state=0)
    (dots,) = Analyst("diabetes").slide("k", 12).marks("predicted-against-actual", "dots")
    expected = cross_val_predict(peer(12, KNeighborsRegressor), rows, values)
    drawn, known = (
        sorted(zip(*xy, strict=True)) for xy in ((dots["x"], dots["y"]), (values, expected))
    )
    np.testing.assert_allclose(drawn, known, atol=0.01)


def test_a_k_from_another_page_is_used_if_there_are_rows_for_it():
    assert Analyst(k=80).score == round(cross_val_score(peer(80), TRAIN, KNOWN).mean(), 3)
    said = Analyst(k=500).said
    assert "With k = 99," in said and "You chose k = 500, but the training folds" in said


def test_the_test_rows_stay_unscored_until_asked_for_and_each_look_is_counted():
    analyst = Analyst()
    assert "Test accuracy" not in analyst.said
    score = peer(5).fit(TRAIN, KNOWN).score(TEST, ACTUAL)
    assert f"Test accuracy at k = 5 {score:.3f}" in analyst.press("test", "Show").said
    assert "Test accuracy" not in analyst.slide("k", 7).said
    assert "already scored the test rows" in analyst.words("test")
    analyst.use("Data", "iris").use("Data", "wine")
    assert "2 different settings" in analyst.press("test", "Show").said


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (labelled("aaaaabbbbbc"), "only one training row: c"),
        (labelled("aaabbb"), "3 folds are used instead of 5"),
        ("x,y,kind / 1,1,A / 2,,A / 8,9,B / 9,7,B", "The features have 1 missing value."),
        (labelled(["Cat"] * 20 + ["Dog"] * 20 + ["cat ", "DOG"]), "“DOG” to “Dog” and “cat” to"),
        (
            labelled("aaabbb").replace("kind", "kind / cm,") + " / 22.5,Total",
            "Line 9 was skipped (a total",
        ),
        (labelled(["a", "a", "a", "", "b", "b", "b"]), "“kind” is missing in 1 row"),
        (labelled("ab" * 40), "no better than the baseline"),
        ("x,kind" + " / 0,A / 1,B / 3,A / 7,B" * 2, "has 4 copies"),
    ],
)
def test_small_tables_get_a_score_and_a_word_on_what_was_done(text, sentence):
    said = Analyst(text).said
    assert "cross-validated accuracy of" in said and sentence in said


@pytest.mark.parametrize(
    ("name", "right", "undo", "careless"),
    [
        ("sensors.csv", 0.5, "Split at random instead", 0.948),
        ("subjects_text.csv", 0.55, "Split at random instead", 0.98),
        ("frost.csv", 0.933, "Keep −9999 as a number", 0.661),
        ("towns_one_hot.csv", 0.895, "Scale as numbers", 0.619),
        ("ratings.csv", 0.9, "Ignore the order", 0.751),
        ("flowers.csv", 0.88, "Treat as classes", 0.3),
    ],
)
def test_one_click_undoes_a_default_and_another_restores_it(
    shared_data, name, right, undo, careless
):
    analyst = Analyst(shared_data / "faults" / name)
    assert (before := analyst.score) == pytest.approx(right, abs=0.1)
    assert analyst.press("defaults", undo).score == pytest.approx(careless, abs=0.07)
    assert analyst.undo().score == before


def test_a_files_own_split_gives_the_published_test_score(shared_data):
    analyst = Analyst(shared_data / "Vowel.txt", k=1, scaling="none")
    assert "For a new block of consecutive rows" in analyst.words("lead")
    assert f"at k = 1 {260 / 462:.3f}" in analyst.press("test", "Show").said


def test_a_change_that_cannot_work_springs_back():
    analyst = Analyst().use("Task", "regression")
    assert "holds no numbers" in analyst.said and analyst.score == 0.944
    assert "“alcohol” with a typical error" in analyst.use("Target", "alcohol").said
    assert "predicts “cultivar”" in Analyst().said


def test_of_very_many_classes_the_commonest_are_drawn():
    labels = [f"c{n}" for n in range(60) for _ in range(5 if n < 20 else 9)]
    analyst = Analyst(labelled(labels, "x,label"))
    drawn = analyst.part("confusion-matrix", "chart")["layout"]["yaxis"]["ticktext"]
    assert drawn == [f"c{n}" for n in range(20, 60)]
    assert len(analyst.numbers("confusion-matrix")) == 60


def test_a_screen_reader_gets_the_matrix_as_a_table_with_no_click():
    analyst = Analyst()
    for k in (1, 30):
        counts = confusion_matrix(KNOWN, cross_val_predict(peer(k), TRAIN, KNOWN))
        lines = analyst.slide("k", k).table("confusion-table")
        assert [[int(cell) for cell in line[1:4]] for line in lines] == counts.tolist()
        assert [line[4] for line in lines] == [
            f"{r:.0%}" for r in counts.diagonal() / counts.sum(1)
        ]
        assert f"{analyst.score:.3f}" in analyst.words("score-summary")


@pytest.mark.parametrize(
    ("tab", "element"),
    [
        ("Score", "lead"),
        (THRESHOLDS, "threshold"),
        ("Neighbours", "answer"),
        (OTHER_MODELS, "comparison"),
    ],
)
def test_each_tab_has_one_figure_and_announces_its_result(tab, element):
    analyst = Analyst(labelled("ab" * 20), tab)
    assert sum("chart" in each.parts for each in analyst.space.screen.elements.values()) == 1
    assert analyst.part(element, "announced")


def test_a_negative_score_has_a_minus_sign():
    values = np.random.default_rng(1).normal(size=60).round(3)
    analyst = Analyst(labelled(values, "x,target"), k=1).do(DETAILS.set, True).press("test", "Show")
    for element in ("folds", "test", "score-summary"):
        assert re.search(r"−\d\.\d{3}", analyst.words(element))
