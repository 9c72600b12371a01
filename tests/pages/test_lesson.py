import runpy

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_core import KNNClassifier
from pages.lesson import problems
from pages.lesson.listings.from_scratch import classify
from pages.lesson.listings.weighted_vote import weighted_vote
from tests import oracle


def test_the_listings_give_knn_cores_answers_ties_included():
    random = np.random.default_rng(0)
    points, queries = random.integers(0, 8, (50, 2)), random.integers(0, 8, (60, 2))
    labels = random.choice(list("ABC"), 50)
    for k in (1, 2, 5):
        ours = KNNClassifier(k).fit(points, labels).predict(queries)
        assert [classify(points, labels, query, k) for query in queries] == list(ours)
        ours = KNNClassifier(k, weights="distance_squared").fit(points, labels).predict(queries)
        near = zip(*oracle.neighbours(points, queries, k), strict=True)
        assert [weighted_vote(distances, labels[rows]) for distances, rows in near] == list(ours)


@pytest.mark.parametrize("draw", range(8))
def test_drawn_problems_have_the_property_that_they_teach(draw):
    drawing, query = problems.to_overturn(draw)
    votes = [
        KNeighborsClassifier(3, weights=weights)
        .fit(drawing.points, drawing.numbers)
        .predict([query])
        for weights in ("uniform", lambda d: 1 / d**2)
    ]
    assert votes[0] != votes[1]
    assert np.linalg.norm(np.subtract(*problems.to_measure(draw))) % 1 == 0
    drawing, query = problems.to_classify(draw)
    (distances,), _ = oracle.neighbours(drawing.points, [query], 4)
    assert distances[2] < distances[3]


def tab(page_test, name):
    page = page_test("lesson")

    def run():
        page.session_state["lesson-tab"] = name
        assert not page.run().exception

    run()
    return page, run


def test_answers_stay_hidden_until_revealed_and_match_the_programs(page_test, capsys):
    page, run = tab(page_test, "Five problems")
    assert not page.info and not page.success
    page.number_input(key="guess-2-0").set_value(5)
    for number in range(1, 6):
        page.button(key=f"reveal-{number}").click()
        run()
    assert [box.value for box in page.success] == ["Right: 5."]
    answers = [box.value.removeprefix("The answer is ") for box in page.info]
    assert (answers[0], answers[2]) == ("A.", "83%.")

    words = " ".join(text.value for text in page.markdown)
    for name in ("wine", "diabetes"):
        runpy.run_module(f"pages.lesson.listings.{name}")
    wine, diabetes = capsys.readouterr().out.splitlines()
    assert (wine, diabetes) == ("k = 25, test accuracy 0.981", "k = 9, test R² 0.276")
    assert diabetes in words and "k = 25" in words and "0.981" in words

    page.button(key="redraw-1").click()
    run()
    assert len(page.info) == 3


def test_the_mistakes_show_the_classic_figures(page_test):
    page, _ = tab(page_test, "Three mistakes")
    assert "**0.722**" in page.markdown[0].value and "**0.963**" in page.markdown[0].value
