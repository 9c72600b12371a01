import base64
import inspect
import json
import re
import zlib
from collections import Counter

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.datasets.penguins import CREDIT, penguin_table
from pages.lesson.listings import ten_lines
from pages.shared import glossary
from pages.shared.classroom import previews
from pages.shared.figures import palette
from pages.shared.session import link
from pages.shared.session.canvas import OPENING
from pages.shared.session.settings import Setting
from tests.stored import VERSION_2
from tests.visitor import Visitor

SPECIES = ("Adélie", "Chinstrap", "Gentoo")
BILL = ["bill length (mm)", "bill depth (mm)"]


def reading(chapter, **model):
    return Visitor("lesson", **model).do(Setting("lesson-chapter", "").set, chapter)


def first_class(sentence):
    return re.search(r"\b[ABC]\b", sentence)[0]


def shown(visitor, figure, classes="ABC"):
    """The points, their labels and the query, as the figure draws them."""
    (dots,), (query,) = visitor.marks(figure, "dots", "points"), visitor.marks(figure, "query")
    labels = np.array(list(classes))[dots["which"]]
    return np.c_[dots["x"], dots["y"]], labels, np.array(query["at"])


def next_step(visitor, name):
    return visitor.click(f"{name}-buttons", "next")


def test_the_first_figure_adds_one_thing_at_each_step():
    visitor = Visitor("lesson").click("penguin-buttons", "back")
    assert CREDIT in visitor.said and "find a penguin's species?" in visitor.said
    seen = []
    for _ in range(6):
        drawn = {mark["type"] for mark in visitor.part("penguin", "marks")} & {"query", "spokes"}
        if any(":" in name for _, name, _ in visitor.part("penguin", "legend")):
            drawn.add("votes")
        if visitor.part("penguin", "map"):
            drawn.add("map")
        seen.append(drawn)
        assert visitor.slide("k", 1).words("lead") != visitor.slide("k", 4).words("lead")
        next_step(visitor, "penguin")
    layers = ["query", "spokes", "votes", "map"]
    assert seen == [set(layers[:count]) for count in (0, 1, 2, 3, 4, 4)]
    assert "Step 4 of 5" in visitor.click("penguin-buttons", "back").words("penguin-buttons")


def test_the_penguins_are_real_and_their_vote_is_scikit_learns():
    visitor = next_step(next_step(Visitor("lesson"), "penguin"), "penguin")
    points, labels, query = shown(visitor, "penguin", SPECIES)
    real = set(penguin_table()[[*BILL, "species"]].itertuples(index=False, name=None))
    assert {(*point, label) for point, label in zip(points, labels, strict=True)} <= real
    assert (*query, "Chinstrap") in real and not (points == query).all(axis=1).any()
    assert visitor.part("penguin", "chart")["layout"]["yaxis"]["scaleratio"] == pytest.approx(1)
    worked = re.search(r"√\((.+)² \+ (.+)²\) = (\S+)", visitor.words("penguin-details"))
    across, up, distance = map(float, worked.groups())
    fifth = np.sort(np.hypot(*(points - query).T))[4]
    assert np.hypot(across, up) == pytest.approx(fifth) == pytest.approx(distance, abs=0.005)

    next_step(visitor, "penguin")
    assert "is wrong" in visitor.slide("k", 1).words("penguin-details")
    assert "is correct" in visitor.slide("k", 5).words("penguin-details")
    for k, place in [(1, query), (5, query), (9, (47.33, 16.42))]:
        visitor.slide("k", k).point("penguin", tuple(place))
        model = KNeighborsClassifier(k).fit(points, labels)
        votes = Counter(labels[model.kneighbors([place])[1][0]])
        legend = [name for _, name, _ in visitor.part("penguin", "legend")]
        assert legend == [f"{name}: {votes[name]}" for name in SPECIES]
        assert model.predict([place])[0] in visitor.words("lead")
    assert "really" not in visitor.words("penguin-details")


def test_the_ten_lines_predict_as_scikit_learn_does_and_the_full_program_is_behind_a_click():
    visitor = Visitor("lesson")
    (listing,) = visitor.app.code
    assert listing.value == inspect.getsource(ten_lines).strip()
    assert len(listing.value.splitlines()) == 10
    visitor.do(Setting("lesson-full-program", False).set, True)
    assert visitor.app.code[1].value == inspect.getsource(plain).strip()

    random = np.random.default_rng(0)
    X, y, queries = random.random((80, 3)), random.choice(SPECIES, 80), random.random((50, 3))
    for k in (1, 4, 9):
        expected = KNeighborsClassifier(k).fit(X, y).predict(queries)
        assert [ten_lines.predict(X, y, query, k) for query in queries] == list(expected)


def test_grams_give_the_wrong_species_until_the_features_are_scaled():
    visitor = reading("Scaling")
    points, labels, query = shown(visitor, "mass", SPECIES)
    scaler = StandardScaler().fit(points)
    for scaling, X, (at,), verdict in [
        ("none", points, [query], "wrong"),
        ("standard", scaler.transform(points), scaler.transform([query]), "correct"),
    ]:
        model = KNeighborsClassifier().fit(X, labels)
        assert model.predict([at])[0] in visitor.click(
            "choice-lesson-penguin-scaling", scaling
        ).words("mass-answer")
        squares = (X[model.kneighbors([at])[1][0]] - at) ** 2
        details = visitor.words("mass-details")
        assert f"{squares[:, 1].sum() / squares.sum():.1%}" in details and verdict in details
    numbers = re.findall(r"-?[\d.]+", visitor.words("mass-working").replace("−", "-"))
    expected = [query, scaler.mean_, query - scaler.mean_, scaler.scale_, at]
    assert np.array(numbers, float) == pytest.approx(np.ravel(expected), abs=0.0051)
    *_, differences, deviations, scaled = np.array(numbers, float).reshape(-1, 2)
    assert list((differences / deviations).round(2)) == list(scaled), "as on a calculator"


def test_a_small_contribution_of_unscaled_mass_is_explained():
    visitor = reading("Scaling").slide("lesson-penguin-scaling-k", 1)
    points, _, _ = shown(visitor, "mass", SPECIES)
    said = visitor.point("mass", tuple(points[0] + (1, 0))).words("mass-details")
    assert "gives 0.0%" in said and "almost exactly the mass of the query" in said
    assert "almost exactly" not in visitor.slide("lesson-penguin-scaling-k", 15).said


def test_a_link_with_a_setting_that_is_no_longer_read_still_opens():
    sender = reading("Why k matters").slide("lesson-noisy-k", 9)
    text = sender.do(Setting("lesson-noisy-query", (0, 0)).set, (3.0, 2.0)).link()
    assert "at k = 9" in Visitor("lesson").open_link(text).part("noisy", "alt")


@pytest.mark.parametrize("k", [1, 7])
def test_the_rings_mark_the_wrong_predictions_of_each_kind_of_accuracy(k):
    visitor = reading("Cross-validation").slide("lesson-accuracy-k", k)
    table = visitor.numbers("accuracy")
    X, y = table[BILL].to_numpy(), table.species.to_numpy(str)
    for measure, voters in [
        ("training", [np.arange(len(y))] * len(y)),
        ("left_out", [rest for rest, _ in LeaveOneOut().split(X)]),
    ]:
        predicted = [plain.classify(X[rows], y[rows], X[n], k) for n, rows in enumerate(voters)]
        wrong = y != predicted
        rings = visitor.click("choice-lesson-accuracy", measure).marks("accuracy", "rings")
        assert [x for mark in rings for x in mark["x"]] == list(X[wrong, 0])
        assert f"is {1 - wrong.mean():.3f}" in visitor.words("accuracy-result")


def test_the_folds_take_turns_with_scikit_learns_split_and_scores():
    table = penguin_table()
    X, y = table[BILL].to_numpy(), table.species.to_numpy(str)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)
    models = {k: make_pipeline(StandardScaler(), KNeighborsClassifier(k)) for k in range(1, 26)}
    scores = {k: cross_val_score(model, X, y) for k, model in models.items()}

    def drawn():
        words = [word for mark in visitor.marks("folds", "text") for word in mark["words"]]
        return re.findall(r"\d\.\d{3}", " ".join(words))

    visitor = reading("Cross-validation")
    assert re.findall(r"\d{3}", visitor.words("folds-result")) == [str(len(y)), str(len(y_test))]
    assert next_step(visitor, "folds") and not drawn()
    for turn, score in enumerate(scores[5], 1):
        assert f"is {score:.3f}" in next_step(visitor, "folds").words("folds-result")
        assert drawn() == [f"{score:.3f}" for score in scores[5][:turn]]
    next_step(visitor, "folds")
    for k in (1, 5, 25):
        assert visitor.slide("lesson-folds-k", k).numbers("folds").accuracy.to_numpy() == (
            pytest.approx(scores[k])
        )
        assert drawn()[5:] == [f"{scores[k].mean():.3f}"]

    best = max(scores, key=lambda k: scores[k].mean())
    tested = f"{models[best].fit(X, y).score(X_test, y_test):.3f}"
    next_step(visitor, "folds")
    for k in (1, 25):  # the slider cannot try other values of k on the test rows
        said = visitor.slide("lesson-folds-k", k).words("folds-result")
        assert f"best k is {best}. Its test accuracy is {tested}" in said and drawn()[-1] == tested


def asked_about(visitor, figure):
    """The figure's parts while a question is open, and its prediction."""
    text = visitor.send({"element": figure, "op": "share", "how": "link"}).replies.pop()["link"]
    preview = previews.request("lesson", text).result()
    parts = preview.data_only[0]["frame"]["parts"]
    return {name: json.loads(part) for name, part in parts.items()}, preview.prediction


def test_a_question_on_the_penguins_gives_the_settings_and_hides_the_votes():
    visitor = Visitor("lesson").slide("k", 3)
    for _ in range(4):
        next_step(visitor, "penguin")
    parts, prediction = asked_about(visitor, "penguin")
    points, labels, query = shown(visitor, "penguin", SPECIES)
    assert prediction.value == KNeighborsClassifier(3).fit(points, labels).predict([query])[0]
    assert "k = 3, Euclidean distance" in parts["title"] and not parts["map"]
    assert [name for _, name, _ in parts["legend"]] == list(SPECIES)
    assert parts["marks"] == [{"type": "query", "at": list(query), "colour": palette.NEUTRAL}]


def test_a_question_on_the_regression_gives_the_query_no_height():
    visitor = reading("What the model is")
    parts, prediction = asked_about(visitor, "regression-line")
    assert prediction.value == pytest.approx((2.6 + 4.9 + 5.8) / 3)
    assert parts["handle"] is None and "x = 3.3" in parts["title"]
    assert asked_about(visitor.slide("line-k", 9), "regression-line")[0]["marks"] == parts["marks"]


def test_the_glossary_lists_every_term():
    said = reading("Glossary").said
    assert all(f"{term.name}  \n{term.definition}" in said for term in glossary.TERMS)


@pytest.mark.parametrize("names_its_chapter", [True, False])
def test_a_stored_link_opens_on_the_picture_that_it_showed(names_its_chapter):
    text = VERSION_2["lesson"].text
    if not names_its_chapter:  # as when its author never pressed a tab
        record = json.loads(zlib.decompress(base64.urlsafe_b64decode(text[2:] + "==")))
        del record["pages"]["lesson-chapter"]
        text = "2." + base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()
    visitor = Visitor("lesson").open_link(text)
    points, _, query = shown(visitor, "idea")
    assert points == pytest.approx(OPENING.drawing.points) and list(query) == [3, 2]
    assert len(visitor.marks("idea", "spokes")[0]["x"]) == 3
    assert visitor.part("slider-lesson-worked-k", "value") == 1


def test_the_summary_is_a_vote_that_follows_k_and_the_query():
    visitor = reading("The method")
    for k, place in [(1, (5.7, 3.4)), (9, (5.7, 3.4)), (25, (3, 5))]:
        points, labels, query = shown(visitor.slide("k", k).point("idea", place), "idea")
        assert query == pytest.approx(place)
        assert len(visitor.marks("idea", "spokes")[0]["x"]) == k
        assert first_class(visitor.words("lead")) == plain.classify(points, labels, query, k)


def test_each_distance_is_worked_out_for_the_points_in_the_picture():
    visitor, winners = reading("The method"), ""
    for metric in ("euclidean", "manhattan", "chebyshev"):
        visitor.click("choice-lesson-metric", metric)
        for place in [(1.23, 6.08), (5, 3.5)]:
            points, _, query = shown(visitor.point("distance", place), "distance")
            said = re.findall(r"\d+\.\d{3}\b", visitor.words("distance-working"))
            assert said == [f"{d:.3f}" for d in np.sort(plain.measure(points, query, metric))]
        winners += first_class(visitor.words("distance-answer"))
    assert winners == "ABC" and "max(|1.8|, |1.8|)" in visitor.words("distance-working")


def test_equally_near_points_share_a_vote_and_weights_overturn_a_majority():
    visitor = reading("The method")
    assert "(2, 3) A 1.000 0.5 (4, 3) B 1.000 0.5 (4, 4) B 1.414 (1, 1)" in " ".join(
        visitor.words("ties-working").split()
    )
    assert "A and B" in visitor.words("ties-answer") and "tie" not in visitor.words("worked-answer")
    for weights, winner in [("uniform", "B"), ("distance_squared", "A")]:
        visitor.click("choice-lesson-weights", weights)
        assert plain.classify(*shown(visitor, "weights"), 3, weights=weights) == winner
        assert first_class(visitor.words("weights-answer")) == winner
    # The squared distances are 0.5 for A, and 2.5 for each B.
    assert " ".join(visitor.words("weights-totals").split()).endswith("1/d² 2 0.8 A")


@pytest.mark.parametrize("k", [1, 2, 15])
@pytest.mark.slow
def test_the_noisy_points_are_scored_as_they_are_shown(k):
    visitor = reading("Why k matters").slide("lesson-noisy-k", k)
    table = visitor.numbers("noisy")
    points, labels = table.iloc[:, :2].to_numpy(), table.iloc[:, 2].to_numpy()
    training = sum(
        plain.classify(points, labels, points[row], k) == labels[row] for row in range(100)
    )
    left_out = sum(
        plain.classify(points[rest], labels[rest], points[row], k) == labels[row]
        for rest, (row,) in LeaveOneOut().split(points)
    )
    said = re.findall(r"\d\.\d{3}", visitor.words("noisy-scores"))
    assert said == [f"{training / 100:.3f}", f"{left_out / 100:.3f}"]
    assert ("Stripes show ties" in visitor.words("noisy-ties")) == (k % 2 == 0)


def test_what_near_means_agrees_with_scikit_learn():
    visitor = reading("What near means")
    assert "Unscaled 0.694" in visitor.words("units-scores")
    unscaled = visitor.words("units-answer")
    classes = [name for look, _, name in visitor.part("units", "legend") if look]
    points, labels, query = shown(
        visitor.click("choice-lesson-scaling", "standard"), "units", classes
    )
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    accuracy = cross_val_score(model, points, labels, cv=LeaveOneOut()).mean()
    assert f"{accuracy:.3f}" in visitor.words("units-scores")
    before, after = (each.fit(points, labels).predict([query])[0] for each in (model[-1], model))
    assert before != after and before in unscaled and after in visitor.words("units-answer")

    every, marked = visitor.slide("lesson-features", 99).marks("curse", "dots")
    radii = np.hypot(every["x"], every["y"])
    assert np.allclose(np.hypot(marked["x"], marked["y"]), [radii.min(), radii.max()])
    assert f"1,000 features, the smallest distance is {radii.min():.0%}" in visitor.words(
        "curse-answer"
    )
    # The mean squared difference in one feature is 1/3.
    assert visitor.numbers("curse").distance.mean() == pytest.approx((1000 / 3) ** 0.5, rel=0.01)


def test_next_leads_through_every_chapter_and_a_link_restores_the_chapter_and_the_step():
    visitor = Visitor("lesson")
    for chapter in [tab.label for tab in visitor.app.tabs][1:]:
        visitor.use(f"Next chapter: {chapter}")
    assert not visitor.app.button and "Glossary" in visitor.said
    next_step(visitor.do(Setting("lesson-chapter", "").set, "Cross-validation"), "folds")
    other = Visitor("lesson").do(link.open_link, visitor.link())
    assert other.said == visitor.said and "Step 2 of 9" in other.said
