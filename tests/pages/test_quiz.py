import re
import runpy

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_core import plain
from pages.lesson import problems
from pages.lesson.listings.weighted_vote import weighted_vote
from pages.shared.session.settings import Setting
from tests import oracle
from tests.visitor import Visitor


def five_problems():
    visitor = Visitor("lesson").do(Setting("lesson-chapter", "").set, "Five problems")
    return visitor.do(Setting("problem-5-shown", False).set, True)


def test_the_weighted_listing_votes_as_the_plain_method_does():
    random = np.random.default_rng(0)
    points, labels = random.random((50, 2)), random.choice(list("ABC"), 50)
    for query in [*random.random((40, 2)), *points[:5]]:
        (distances,), (rows,) = oracle.neighbours(points, [query], 5)
        ours = plain.classify(points, labels, query, 5, weights="distance_squared")
        assert weighted_vote(distances, labels[rows]) == ours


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


def test_answers_stay_hidden_until_revealed_and_match_the_programs(capsys):
    visitor = five_problems()
    assert "answer is" not in visitor.said and len(visitor.app.code) == 1
    for number in (1, 2, 3, 4, "rent", 5):
        visitor.click(f"problem-{number}", ["reveal", True])
    answers = re.findall(r"The answer is (.+?)\. ", visitor.said)
    assert answers == ["A", "5", "A", "83%", "580", "about 0.3"]
    assert visitor.words("memorise-working").count("0.000 0.5") == 2

    for name in ("wine", "diabetes"):
        runpy.run_module(f"pages.lesson.listings.{name}")
    wine, diabetes = capsys.readouterr().out.splitlines()
    assert (wine, diabetes) == ("k = 25, test accuracy 0.981", "k = 9, test R² 0.276")
    assert all(words in visitor.said for words in (diabetes, "k = 25", "0.981"))


@pytest.mark.parametrize(
    ("number", "wrong", "correct"),
    [
        (1, "B", "A"),
        (2, "five", " 5,0"),
        (3, "B", "A"),
        (4, "100%", "83%"),
        (5, "about 0", "about 0.3"),
    ],
)
def test_every_problem_can_be_tried_again(number, wrong, correct):
    visitor, name = five_problems(), f"problem-{number}"
    assert "not correct" in visitor.click(name, ["guess", wrong]).click(name, ["reveal", True]).said
    assert "answer is" not in visitor.click(name, ["reveal", False]).said
    assert "Correct:" in visitor.click(name, ["guess", correct]).click(name, ["reveal", True]).said
    assert "Correct:" not in visitor.click(name, ["redraw", None]).said


@pytest.mark.parametrize(("number", "weights"), [(1, "uniform"), (3, lambda d: 1 / d**2)])
def test_a_problem_can_be_solved_from_its_words_alone(number, weights):
    visitor = five_problems().do(Setting(f"problem-{number}-draw", 0).set, 7)
    statements = [each.value for each in visitor.app.markdown if "for the" in each.value]
    statement = statements[number // 2]
    lines = re.findall(r"([AB]): (.+)", statement)
    rows = [(*at, label) for label, line in lines for at in re.findall(r"(\d), (\d)", line)]
    points, labels = np.array(rows)[:, :2].astype(int), np.array(rows)[:, 2]
    query = np.array(re.findall(r"\*\*\((\d), (\d)\)", statement), int)
    (answer,) = KNeighborsClassifier(3, weights=weights).fit(points, labels).predict(query)
    visitor.click(f"problem-{number}", ["guess", answer])
    assert "Correct:" in visitor.click(f"problem-{number}", ["reveal", True]).said
