from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Model
from knn_core.datasets.generated import Sample
from pages.shared.figures import overlays
from pages.shared.session.drawing import BLANKS, Drawing
from pages.shared.session.workspace import Workspace

RANGES = [[0, 10], [0, 7]]


@pytest.fixture(autouse=True)
def space():
    with (space := Workspace()).commanded():
        yield space


def drawn(name):
    """Off the grid of hundredths, where scikit-learn would settle ties in its own way."""
    drawing = Drawing.of_sample(Sample(name, 90))
    jitter = np.random.default_rng(0).normal(0, 1e-3, (90, 2))
    return replace(drawing, points=drawing.points + jitter, scaling="standard")


def rivals(drawing, k):
    if drawing.labels:
        models = LogisticRegression(), KNeighborsClassifier(k)
    else:
        models = LinearRegression(), KNeighborsRegressor(k)
    return [make_pipeline(StandardScaler(), model) for model in models]


def pieces(mark):
    return np.column_stack([mark["x"], mark["y"]]).reshape(-1, 3, 2)[:, :2]


def test_cells_are_scaled_as_the_drawing_is():
    drawing = drawn("Moons")
    middles = pieces(overlays.cells(drawing, "manhattan", RANGES)[0]).mean(axis=1)
    scale = StandardScaler().fit(drawing.points).transform
    two = np.sort(cdist(scale(middles), scale(drawing.points), "cityblock"))[:, :2]
    np.testing.assert_allclose(two[:, 0], two[:, 1], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "features"), [("Moons", 2), ("Blobs", 2), ("Hills", 2), ("Slope", 1)]
)
def test_both_errors_are_scikit_learns(space, name, features):
    drawing, folds = drawn(name), KFold(10, shuffle=True, random_state=0)
    drawing = drawing.along_x() if features == 1 else drawing
    overlays.linear_sentence(drawing, Model(k=7))
    assert all(job.over.wait(60) for job in space.jobs.values())
    X, y = drawing.points[:, :features], drawing.targets
    guesses = [cross_val_predict(model, X, y, cv=folds) for model in rivals(drawing, 7)]
    line, knn = (
        np.mean(g != y) if drawing.labels else np.mean((g - y) ** 2) ** 0.5 for g in guesses
    )
    errors = overlays.linear_errors(drawing, Model(k=7))
    assert (errors.line, errors.knn[6]) == pytest.approx((line, knn))
    said = overlays.linear_sentence(drawing, Model(k=7))
    assert said.startswith("KNN is better") == (knn < line)


@pytest.mark.parametrize(("name", "borders"), [("Moons", 1), ("Blobs", 3)])
def test_borders_lie_where_logistic_regression_changes_its_mind(name, borders):
    drawing = drawn(name)
    ends = pieces(overlays.linear_model(drawing, RANGES)[1])
    chances = rivals(drawing, 1)[0].fit(drawing.points, drawing.targets).predict_proba
    top = np.sort(chances(ends.reshape(-1, 2)))
    assert len(ends) == borders
    np.testing.assert_allclose(top[:, -1], top[:, -2], atol=1e-3)


def test_contours_and_the_line_are_linear_regressions():
    drawing = drawn("Slope")
    _, contours, _, labels = overlays.linear_model(drawing, RANGES)
    fitted = LinearRegression().fit(drawing.points, drawing.targets)
    heights = fitted.predict(pieces(contours).reshape(-1, 2))
    np.testing.assert_allclose(heights, np.repeat(np.array(labels["words"], float), 2), atol=0.01)

    (ends,) = pieces(overlays.linear_model(drawing.along_x(), RANGES)[1])
    fitted.fit(drawing.points[:, :1], drawing.targets)
    np.testing.assert_allclose(fitted.predict(ends[:, :1]), ends[:, 1], atol=1e-3)


def test_too_little_to_draw_gives_a_reason():
    one_class = Drawing(np.eye(3)[:, :2], np.zeros(3))
    assert (
        overlays.linear_model(one_class, RANGES)
        == overlays.cells(Drawing(), "cosine", RANGES)
        == []
    )
    assert "two classes" in overlays.linear_sentence(one_class, Model())
    assert "three points" in overlays.linear_sentence(BLANKS["values"], Model())
