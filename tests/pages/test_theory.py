"""The lesson's steps on theory, each on a page by itself."""

import numpy as np
import pytest

from knn_core import plain
from knn_core.experiments import images
from pages.lesson.theory import cells, line, rival
from pages.lesson.theory.images import DIGIT
from tests.visitor import Visitor, pixels


@pytest.fixture
def step(tmp_path):
    def open_step(name):
        (tmp_path / "page.py").write_text(f"from pages.lesson.theory import {name}\n{name}.show()")
        return Visitor(str(tmp_path))

    return open_step


def test_the_tangle_thins_as_k_grows_and_the_error_makes_a_u_above_the_floor(step):
    visitor = step("bias_variance")
    tangle = np.count_nonzero(pixels(visitor.part("twenty-models", "map")))
    assert "variance" in visitor.words("bias-variance-words")
    visitor.slide("bias-variance-k", 90)
    assert np.count_nonzero(pixels(visitor.part("twenty-models", "map"))) < tangle / 2
    table = visitor.numbers("error-by-k").set_index("k")
    fresh = table["Fresh points"]
    assert (fresh > table[["Training", "Bayes error"]].max(axis=1)).all()
    assert min(fresh[1], fresh[90]) > 1.3 * fresh.min()
    assert f"get {fresh[90]:.1%} of fresh" in visitor.words("bias-variance-words")

    row = visitor.use("What is predicted", "Numbers").numbers("error-by-k").iloc[89]
    assert row[["Bias²", "Variance", "Noise"]].sum() == pytest.approx(row["Fresh points"], rel=0.02)
    assert f"bias² {row['Bias²']:.2f}" in visitor.words("bias-variance-words")


def test_dragging_along_the_curves_changes_the_number_of_points(step):
    visitor = step("more_data").point("error-by-size", (20, 0.1), (480, 0.1))
    row = visitor.numbers("error-by-size").set_index("Points").loc[500]
    assert f"500 points, k = 1 gets {row['k = 1']:.1%}" in visitor.words("more-data-words")
    assert len(visitor.marks("map-of-growing-k", "dots", "points")[0]["x"]) == 500


@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
def test_the_cells_follow_a_dragged_point(step, metric):
    visitor = step("cells").use("Distance", metric).point("cells", (8.6, 5.8), (0, 0))
    points = visitor.numbers("cells")[["x", "y"]].to_numpy()
    assert points.tolist() == [[0.1, 0.1] if at == (8.7, 5.9) else [*at] for at in cells.START]
    (borders,) = visitor.marks("cells", "path", "points")
    for middle in np.array([borders["x"], borders["y"]], float).T.reshape(-1, 3, 2)[:, :2].mean(1):
        first, second = np.sort(plain.measure(points, middle, metric))[:2]
        assert first == pytest.approx(second, abs=1e-3)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_a_click_adds_or_removes_a_point_and_a_drag_moves_the_query(step, weights):
    visitor = step("line").use("Weights", weights).slide("line-k", 4)
    visitor.point("regression-line", (8.5, 2)).point("regression-line", line.START[-1])
    visitor.point("regression-line", (9, 9), (5, 9), (9, 9))  # there and back is no click
    xs, ys = np.transpose([*line.START[:-1], (8.5, 2)])
    assert visitor.marks("regression-line", "dots", "points")[0]["x"] == xs.tolist()
    answer = plain.regress(xs[:, None], ys, np.array([9.0]), 4, weights=weights)
    assert f"x = 9, y is predicted to be {answer:.3f}" in visitor.words("line-words")
    assert "Beyond the data" in visitor.words("line-words")


def test_the_last_point_stays_and_k_says_that_it_has_no_room(step):
    visitor = step("line").do(line.POINTS.set, [[5, 5]]).point("regression-line", (5, 5))
    assert "predicted to be 5.000" in visitor.said and "only k = 1" in visitor.said


def test_each_rival_wins_on_its_own_ground(step):
    visitor, winners = step("rival"), []
    for name in rival.SETS:
        row = visitor.use("Set of points", name).numbers("rival-errors").iloc[4]
        winners.append(visitor.words("rival-words").split(" wins")[0])
        assert (winners[-1] == "KNN") == (row["KNN"] < row["Straight line"])
        assert visitor.marks("rival", "path", "points")[1]["x"], "the line is drawn"
    assert winners == ["KNN", "The straight line"] * 3


def test_the_lessons_digit_is_misread_once_it_is_moved(step):
    visitor, (known, held_out) = step("images"), images.digits()
    assert f"is class {held_out.labels[DIGIT]}" in visitor.words("lesson-images-words")
    moved = np.pad(held_out.images[DIGIT][:, :-2], ((0, 0), (2, 0))).ravel()
    wrong = plain.classify(known.images.reshape(-1, 64), known.labels, moved, 5)
    assert wrong != held_out.labels[DIGIT]
    assert f"is class {wrong}" in visitor.slide("lesson-images-shift", 2).words(
        "lesson-images-words"
    )
