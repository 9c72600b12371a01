import inspect
import re
import runpy

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import LeaveOneOut, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from pages.lesson import problems
from pages.lesson.listings.weighted_vote import weighted_vote
from pages.shared.session import link
from pages.shared.session.settings import Setting
from tests import oracle
from tests.visitor import Visitor


def reading(chapter, **model):
    return Visitor("lesson", **model).do(Setting("lesson-chapter", "").set, chapter)


def shown(visitor, figure):
    """The points, their labels and the query, as the figure draws them."""
    (dots,), (query,) = visitor.marks(figure, "dots", "points"), visitor.marks(figure, "query")
    labels = np.array(list("ABC"))[dots["which"]]
    return np.c_[dots["x"], dots["y"]], labels, np.array(query["at"])


def test_it_opens_on_a_vote_that_follows_k_and_the_query_and_shows_the_plain_source():
    visitor = Visitor("lesson")
    for k, place in [(1, (5.7, 3.4)), (9, (5.7, 3.4)), (25, (3, 5))]:
        points, labels, query = shown(visitor.slide("k", k).point("idea", place), "idea")
        assert query == pytest.approx(place)
        assert len(visitor.marks("idea", "spokes")[0]["x"]) == k
        assert f"query is {plain.classify(points, labels, query, k)}" in visitor.words("lead")
    assert visitor.app.code[0].value == inspect.getsource(plain).strip()


def test_each_distance_is_worked_out_for_the_points_in_the_picture():
    visitor, winners = Visitor("lesson"), ""
    for metric in ("euclidean", "manhattan", "chebyshev"):
        visitor.use("Distance", metric)
        for place in [(1.23, 6.08), (5, 3.5)]:
            points, _, query = shown(visitor.point("distance", place), "distance")
            said = re.findall(r"\d+\.\d{3}\b", visitor.words("distance-working"))
            assert said == [f"{d:.3f}" for d in np.sort(plain.measure(points, query, metric))]
        winners += visitor.words("distance-answer").removeprefix("The query is ")[0]
    assert winners == "ABC" and "max(|1.8|, |1.8|)" in visitor.words("distance-working")


def test_the_worked_example_at_k_1_is_a_tie_and_weights_overturn_a_majority():
    visitor = Visitor("lesson").slide("lesson-worked-k", 1)
    assert "(2, 3) A 1.000 0.5 (4, 3) B 1.000 0.5 (4, 4) B 1.414 (1, 1)" in " ".join(
        visitor.words("worked-working").split()
    )
    assert visitor.words("worked-answer").startswith("A tie between A and B")
    for weights, winner in [("uniform", "B"), ("distance_squared", "A")]:
        visitor.use("Weights", weights)
        assert plain.classify(*shown(visitor, "weights"), 3, weights=weights) == winner
        assert f"query is {winner}" in visitor.words("weights-answer")


@pytest.mark.parametrize("k", [1, 2, 15])
@pytest.mark.slow
def test_the_noisy_points_are_scored_as_they_are_shown(k):
    visitor = reading("Why k matters").slide("lesson-noisy-k", k)
    points, labels, _ = shown(visitor, "noisy")
    stored = sum(
        plain.classify(points, labels, points[row], k) == labels[row] for row in range(100)
    )
    hidden = sum(
        plain.classify(points[rest], labels[rest], points[row], k) == labels[row]
        for rest, (row,) in LeaveOneOut().split(points)
    )
    assert re.findall(r"(\d+) of 100", visitor.words("noisy-scores")) == [str(stored), str(hidden)]
    assert ("no stripes" in visitor.words("noisy-ties")) == bool(k % 2)


def test_what_near_means_agrees_with_scikit_learn():
    visitor = reading("What near means")
    assert "99.999%" in visitor.words("units-scores")
    raw = visitor.words("units-answer")
    points, labels, _ = shown(visitor.use("Scaling", "standard"), "units")
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    right = cross_val_score(model, points, labels, cv=LeaveOneOut()).sum()
    assert f"{right:.0f} of 124" in visitor.words("units-scores")
    assert "class_1" in raw and "class_2" in visitor.words("units-answer")

    (dots,) = visitor.slide("lesson-features", 99).marks("curse", "dots")
    radii = np.hypot(dots["x"], dots["y"])
    assert f"1,000 features, the nearest point is {radii.min():.0%}" in visitor.words(
        "curse-answer"
    )
    # A gap's mean square is 1/3.
    assert visitor.numbers("curse").distance.mean() == pytest.approx((1000 / 3) ** 0.5, rel=0.01)


def test_the_mistakes_show_the_classic_figures():
    visitor = reading("Three mistakes")
    assert re.findall(r"0\.\d+", visitor.words("not-scaling-answer")) == ["0.722", "0.963"]
    X, y = load_wine(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)
    raw = visitor.slide("lesson-unscaled-k", 1).numbers("not-scaling").iloc[0, 1]
    assert raw == pytest.approx(KNeighborsClassifier(1).fit(X, y).score(X_test, y_test))
    peeked, honest = visitor.numbers("peeking").iloc[:, 1]
    assert peeked > honest and f"by {peeked - honest:.3f}" in visitor.words("peeking-answer")
    assert "measures 1,000,000 distances" in visitor.slide("lesson-rows", 3).words("race-answer")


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
    visitor = reading("Five problems")
    assert "answer is" not in visitor.said and len(visitor.app.code) == 1
    for number in range(1, 6):
        visitor.click(f"problem-{number}", ["reveal", True])
    answers = re.findall(r"The answer is (.+?)\. ", visitor.said)
    assert answers == ["A", "5", "A", "83%", "about 0.3"]
    assert visitor.words("memorise-working").count("0.000 0.5") == 2

    for name in ("wine", "diabetes"):
        runpy.run_module(f"pages.lesson.listings.{name}")
    wine, diabetes = capsys.readouterr().out.splitlines()
    assert (wine, diabetes) == ("k = 25, test accuracy 0.981", "k = 9, test R² 0.276")
    assert all(words in visitor.said for words in (diabetes, "k = 25", "0.981"))


@pytest.mark.parametrize(
    ("number", "wrong", "right"),
    [
        (1, "B", "A"),
        (2, "five", " 5,0"),
        (3, "B", "A"),
        (4, "100%", "83%"),
        (5, "about 0", "about 0.3"),
    ],
)
def test_every_problem_can_be_tried_again(number, wrong, right):
    visitor, name = reading("Five problems"), f"problem-{number}"
    assert "Not quite" in visitor.click(name, ["guess", wrong]).click(name, ["reveal", True]).said
    assert "answer is" not in visitor.click(name, ["reveal", False]).said
    assert "Right:" in visitor.click(name, ["guess", right]).click(name, ["reveal", True]).said
    assert "Right:" not in visitor.click(name, ["redraw", None]).said


def test_next_leads_through_every_chapter_and_a_link_restores_the_last():
    visitor = Visitor("lesson")
    for chapter in [tab.label for tab in visitor.app.tabs][1:]:
        visitor.use(f"Next: {chapter}")
    visitor.click("problem-2", ["redraw", None])
    other = Visitor("lesson").do(link.open_link, visitor.click("link", None).replies[-1]["link"])
    assert other.said == visitor.said and "Measure a distance" in other.said
