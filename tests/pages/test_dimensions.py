import threading

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.datasets.builtin import builtin
from knn_core.experiments.concentration import DIMENSIONS
from knn_core.experiments.dimensions import DRAWS, NOISE_COLUMNS, add_noise
from knn_core.scoring.study import Study
from pages.dimensions import concentration, neighbours, noise, remedies
from pages.dimensions.remedies import KEEP
from pages.shared.figures import html
from pages.shared.session import memory
from tests.visitor import Visitor

SPLIT = Study.of(builtin("wine")).split
X, Y = (part[SPLIT.train] for part in load_wine(return_X_y=True))
FOLDS = [tuple(SPLIT.train.searchsorted(rows) for rows in fold) for fold in SPLIT.folds()]


def noisy(count, draw):
    return np.hstack([X, np.random.default_rng(draw).standard_normal((len(X), 500))[:, :count]])


def score(model, count, draws=DRAWS):
    peer = make_pipeline(StandardScaler(), model)
    means = [cross_val_score(peer, noisy(count, n), Y, cv=FOLDS).mean() for n in range(draws)]
    return f"{np.mean(means):.3f}"


@pytest.mark.parametrize(("k", "count"), [(1, 20), (15, 500)])
def test_the_sentence_follows_both_sliders_and_starts_no_work(k, count):
    visitor = Visitor("dimensions")
    jobs = dict(visitor.space.jobs)
    visitor.slide("k", k).point("score-by-noise", (NOISE_COLUMNS.index(count) - 0.3, 0.8))
    knn, line = KNeighborsClassifier(k), LogisticRegression(max_iter=1000)
    assert f"with k = {k}," in visitor.words("lead")
    assert visitor.words("lead").endswith(f"from {score(knn, 0)} to {score(knn, count)}.")
    assert f", and {score(line, count)} with" in visitor.words("score-key")
    assert visitor.space.jobs == jobs


def test_the_headline_comes_before_the_curves_and_says_that_it_may_change(monkeypatch):
    leads, shown, show = [], threading.Event(), html.lead

    def lead(content):
        leads.append(content())
        shown.set()
        show(content)

    def after_the_lead(*args, progress):
        assert shown.wait(60)
        return add_noise(*args, progress=progress)

    after_the_lead.__qualname__ = "after_the_lead"  # or it is refused as a closure
    monkeypatch.setattr(html, "lead", lead)
    monkeypatch.setattr(noise, "add_noise", after_the_lead)
    final, knn = Visitor("dimensions", k=3).words("lead"), KNeighborsClassifier(3)
    assert f"from {score(knn, 0)} to {score(knn, 100, draws=1)}. These scores are not" in leads[0]
    assert f"to {score(knn, 100)}." in final and "not final" not in final


@pytest.mark.parametrize(("which", "count"), [(0, 0), (0, 100), (1, 5)])
def test_the_picture_rings_the_neighbours_that_were_not_nearest_without_noise(which, count):
    visitor = Visitor("dimensions", k=7).slide("noise", NOISE_COLUMNS.index(count))
    visitor.do(neighbours.OPEN.set, True)
    if which:
        visitor.click("row-key", "next")
    train, scored = FOLDS[0]
    row = np.random.default_rng(0).permutation(scored)[which]

    def distances(table):
        scaled = StandardScaler().fit(table[train]).transform(table)
        return plain.measure(scaled[train], scaled[row])

    true, now = distances(X).argsort()[:7], distances(noisy(count, 0)).argsort()[:7]
    new = [each for each in now if each not in true]
    assert f"{len(new)} of its 7 neighbours" in visitor.words("row-key")
    shown = visitor.numbers("row-neighbours")["Distance with noise"]
    np.testing.assert_allclose(shown, distances(noisy(count, 0))[now])

    (dots,), (rings,) = (
        visitor.marks("row-neighbours", "dots", "points"),
        visitor.marks("row-neighbours", "rings"),
    )
    assert rings["x"] == [dots["x"][each] for each in new]
    (outline,) = visitor.marks("row-neighbours", "ellipse")
    inside = np.hypot(*(np.transpose([dots["x"], dots["y"]]) / outline["high"]).T) < 1
    assert set(np.flatnonzero(inside)) == set(true)


def test_the_rows_of_a_regression_are_drawn_where_the_spokes_end():
    visitor = Visitor("dimensions", "diabetes").do(neighbours.OPEN.set, True)
    (dots,), (spokes,) = (
        visitor.marks("row-neighbours", "dots", "points"),
        visitor.marks("row-neighbours", "spokes"),
    )
    rows, ends = (set(zip(mark["x"], mark["y"], strict=True)) for mark in (dots, spokes))
    assert len(ends) == 5 and ends < rows


def test_keeping_every_column_is_no_remedy():
    visitor = Visitor("dimensions").do(remedies.OPEN.set, True).do(KEEP.set, 33)
    scores = visitor.numbers("remedies").set_index("Noise features")
    np.testing.assert_allclose(
        scores["Feature selection"].loc[:20], scores["All features"].loc[:20]
    )
    assert scores["Feature selection"][500] > scores["All features"][500] + 0.2


def test_distances_concentrate_as_the_slider_moves():
    visitor = Visitor("dimensions").do(concentration.OPEN.set, True)
    words = visitor.do(concentration.TAB.set, "cube").words("concentration")
    assert "0.63 to contain 1% of the points. For 10%, it needs 0.79" in words
    for dimensions, fewest, most in ((1, 60, 77), (1000, 1, 5)):
        visitor.do(concentration.TAB.set, "ratio").point("nearest-to-farthest", (dimensions, 0.5))
        visitor.do(concentration.TAB.set, "distances")
        assert visitor.part("slider-dimensions", "value") == DIMENSIONS.index(dimensions)
        (bars,) = visitor.marks("distance-histogram", "boxes")
        assert fewest <= np.count_nonzero(np.array(bars["high"])[:, 1]) <= most


def test_visitors_share_every_result():
    first, second = Visitor("dimensions"), Visitor("dimensions", k=9)
    assert len(first.space.jobs) > 2 and first.space.jobs == second.space.jobs


def test_no_setting_is_overridden_in_silence():
    visitor = Visitor("dimensions", k=500, threshold=0.3)
    for words in ("You chose k = 500,", "k = 99", "not use your threshold"):
        assert words in visitor.said


def test_a_refusal_for_want_of_memory_is_given_once(monkeypatch):
    has_headline, lead = threading.Event(), html.lead

    def refuse(*_):
        has_headline.wait(30)
        raise memory.NoRoom.for_work(noise.ADDING)

    refuse.__qualname__ = "refuse"  # a job must seem to be from the top level of a module
    monkeypatch.setattr(noise, "add_noise", refuse)
    monkeypatch.setattr(html, "lead", lambda words: (lead(words), has_headline.set()))
    visitor = Visitor("dimensions", "iris")
    parts = [part for one in visitor.space.screen.elements.values() for part in one.parts.values()]
    for part in parts:
        part.refresh()
    boxes = [box.value for box in (*visitor.app.info, *visitor.app.warning)]
    boxes += [part.fault for part in parts if part.fault]
    assert len(boxes) == 1 and "needs more memory" in boxes[0]
