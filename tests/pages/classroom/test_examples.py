"""The example lists: they open, and their correct answers agree with their figures."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_core.datasets.generated import WORKED_LABELS, WORKED_POINTS
from pages.lesson import penguins
from pages.lesson.choosing import NOISY
from pages.lesson.method import THREE
from pages.lesson.theory.line import START
from pages.shared.classroom import list_file, list_panel, previews
from pages.shared.classroom.viewer import Embedded
from pages.shared.session.questions import KINDS, AnswerKey
from tests.live_text import plain_text
from tests.viewers import Tab
from tests.visitor import Visitor


def example(name):
    return list_file.read((list_panel.FOLDER / f"{name}.json").read_bytes())


class Asked:
    """The scene with this number in an example."""

    def __init__(self, name, number):
        self.slide = example(name).slides[number - 1]
        self.text = " ".join(self.slide.question.text.split())
        preview = previews.request(self.slide.page, self.slide.link).result(120)
        self.key = AnswerKey.of(self.slide.question, preview.prediction)

    @property
    def result(self):
        """The words that are shown with the answer."""
        stage = Tab(Embedded(self.slide.page, self.slide.link)).stage
        words = " ".join(plain_text(parts.get("content")) for parts in stage.values())
        return " ".join(words.split())

    @property
    def places(self):
        """The coordinates that the question gives."""
        return np.array(re.findall(r"\(([\d.]+), ([\d.]+)\)", self.text), float)

    def setting(self, name):
        scene = previews.scene_of(self.slide.page, self.slide.link)
        return scene.state.settings[self.slide.page, name]


@pytest.mark.parametrize("name", list_panel.EXAMPLES)
def test_an_example_opens_from_the_panel_and_is_saved_unchanged(name):
    visitor = Visitor("lesson").click("teach", ["example", name])
    saved = visitor.click("teach", ["save"]).saved()
    assert saved.decode() == (list_panel.FOLDER / f"{name}.json").read_text(encoding="utf-8")
    assert {slide.question.kind for slide in example(name).slides if slide.question} == {*KINDS}


@pytest.mark.parametrize("name", list_panel.EXAMPLES)
def test_every_scene_is_drawn_and_every_open_question_has_its_figure(name):
    for slide in example(name).slides:
        preview = previews.request(slide.page, slide.link).result(120)
        assert preview.whole and not preview.has_failed, slide.title
        if slide.question:
            assert not slide.question.fault, slide.title
            shown = preview.without_words if slide.question.shows_figure else preview.data_only
            assert shown[0]["name"] == preview.whole[0]["name"], slide.title


def test_the_votes_agree_with_scikit_learn():
    bills = penguins.KNOWN[[penguins.LENGTH, penguins.DEPTH]].to_numpy(), penguins.KNOWN["species"]
    for asked, known, query in (
        (Asked("lecture", 3), bills, "lesson-penguin-query"),
        (Asked("homework", 1), (WORKED_POINTS, WORKED_LABELS), "lesson-worked-query"),
    ):
        at = [asked.setting(query)]
        nearest, voted = (KNeighborsClassifier(k).fit(*known).predict(at)[0] for k in (1, 5))
        assert asked.key.correct == voted != nearest
        assert "5 nearest neighbours" in asked.result


def test_the_accuracies_are_those_of_the_figures():
    asked = Asked("lecture", 6)
    assert f"training accuracy is {asked.key.correct:.3f}" in asked.result
    asked = Asked("homework", 5)
    training, left_out = map(float, re.findall(r"accuracy ([\d.]+)", asked.result))
    assert training == 1 and asked.key.correct == f"About {left_out:.1f}"
    asked = Asked("homework", 7)
    assert f"At k = 49, the model finds {asked.key.correct:.0f} of the 100 ill" in asked.result


def test_a_large_k_gives_a_shorter_boundary():
    asked = Asked("lecture", 9)
    grid = np.mgrid[0:10:0.1, 0:7:0.1].reshape(2, -1).T

    def boundary_length(k):
        model = KNeighborsClassifier(k).fit(NOISY.points, NOISY.numbers)
        predicted = model.predict(grid).reshape(100, 70)
        return sum(np.count_nonzero(np.diff(predicted, axis=axis)) for axis in (0, 1))

    assert boundary_length(asked.setting("lesson-noisy-k")) < boundary_length(1) / 2
    assert asked.key.correct == "It becomes simpler"


def test_the_largest_k_has_the_accuracy_of_the_most_common_class():
    asked = Asked("lecture", 14)
    curve = Visitor("choosing_k").open_link(asked.slide.link).numbers("score-by-k")
    last = curve.filter(regex="(?i)cross-validated").iloc[-1, 0]
    classes = load_wine().target
    assert last == pytest.approx(np.bincount(classes).max() / len(classes), abs=0.01)
    assert asked.key.correct == "The most common class"


def test_body_mass_decides_the_unscaled_distance():
    length, mass = penguins.KNOWN[[penguins.LENGTH, penguins.MASS]].std()
    assert mass > 100 * length and Asked("lecture", 11).key.correct == "Body mass"
    asked = Asked("homework", 6)
    p, q = np.hypot(*np.array(re.findall(r"(\d+) mm and (\d+) g", asked.text), float).T)
    assert p < q and asked.key.correct == "Penguin P"


def test_the_manhattan_distance():
    asked = Asked("homework", 2)
    query, *points = asked.places
    assert np.array_equal(points, THREE.points)
    assert asked.key.correct == pairwise_distances([query], points, metric="manhattan").min()


def test_the_weighted_vote():
    asked = Asked("homework", 3)
    query, *points = asked.places
    weights = 1 / pairwise_distances([query], points)[0] ** 2
    assert asked.key.is_correct(str(100 * weights[0] / weights.sum()))
    assert f"give A {asked.key.correct:.0f}%" in asked.result


def test_the_regression_outside_the_data():
    asked = Asked("homework", 4)
    x, y = np.transpose(START)
    (expected,) = KNeighborsRegressor(3).fit(x[:, None], y).predict([[9.5]])
    assert asked.key.correct == round(expected, 2)
    assert f"For x = 9.5, KNN predicts {expected:.3f}" in asked.result
