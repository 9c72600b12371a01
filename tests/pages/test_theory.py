"""The lesson's steps on theory, each on a page by itself."""

import numpy as np
import pytest

from knn_core import plain
from knn_core.experiments import images
from pages.lesson.theory import cells, line, linear, more_data
from pages.lesson.theory.images import DIGIT
from pages.shared.figures.marks import SHADES
from pages.shared.session.settings import Setting
from tests.visitor import Visitor, pixels


@pytest.fixture
def step(tmp_path):
    def open_step(name):
        (tmp_path / "page.py").write_text(f"from pages.lesson.theory import {name}\n{name}.show()")
        return Visitor(str(tmp_path))

    return open_step


def test_the_boundaries_agree_as_k_grows_and_the_test_error_is_lowest_in_between(step):
    visitor = step("bias_variance").do(Setting("bias-variance-measured", False).set, True)
    crossed = np.count_nonzero(pixels(visitor.part("twenty-models", "map")))
    assert "variance is too high" in visitor.words("bias-variance-words")
    visitor.slide("bias-variance-k", 90)
    assert np.count_nonzero(pixels(visitor.part("twenty-models", "map"))) < crossed / 2
    table = visitor.numbers("error-by-k").set_index("k")
    test = table["Test error"]
    assert (test > table[["Training error", "Bayes error"]].max(axis=1)).all()
    assert min(test[1], test[90]) > 1.3 * test.min()
    assert f"test error is {test[90]:.1%}" in visitor.words("bias-variance-words")

    row = visitor.click("choice-bias-variance-task", "Numbers").numbers("error-by-k").iloc[89]
    assert row[["Bias²", "Variance", "Noise"]].sum() == pytest.approx(row["Test error"], rel=0.02)
    assert f"bias² is {row['Bias²']:.2f}" in visitor.words("bias-variance-words")


def test_three_training_sets_give_more_similar_maps_at_a_large_k(step):
    visitor = step("bias_variance")

    def disagreement(k):
        maps = [
            pixels(visitor.part(f"training-set-{n}-at-{k}", "map")) // SHADES for n in (1, 2, 3)
        ]
        return np.ptp(maps, axis=0).astype(bool).mean()

    assert 0 < disagreement(99) < disagreement(1)


def test_a_stored_k_opens_the_optional_section_that_holds_its_slider(step):
    visitor = step("bias_variance")
    assert "purple" not in visitor.said
    assert "At k = 40" in visitor.do(Setting("bias-variance-k", 1).set, 40).said


def test_dragging_along_the_curves_changes_the_number_of_points(step):
    visitor = (
        step("more_data")
        .do(more_data.THEORY.set, True)
        .point("error-by-size", (20, 0.1), (480, 0.1))
    )
    row = visitor.numbers("error-by-size").set_index("Training points").loc[500]
    error = row["Test error at k = 1"]
    assert f"500 points, the test error is {error:.1%} at k = 1" in visitor.words("more-data-words")
    assert len(visitor.marks("map-of-growing-k", "dots", "points")[0]["x"]) == 500


@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
def test_the_cells_follow_a_dragged_point(step, metric):
    visitor = step("cells").click("choice-cells-metric", metric).point("cells", (8.6, 5.8), (0, 0))
    points = visitor.numbers("cells")[["x", "y"]].to_numpy()
    assert points.tolist() == [[0.1, 0.1] if at == (8.7, 5.9) else [*at] for at in cells.START]
    (borders,) = visitor.marks("cells", "path", "points")
    for middle in np.array([borders["x"], borders["y"]], float).T.reshape(-1, 3, 2)[:, :2].mean(1):
        first, second = np.sort(plain.measure(points, middle, metric))[:2]
        assert first == pytest.approx(second, abs=1e-3)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_a_click_adds_or_removes_a_point_and_a_drag_moves_the_query(step, weights):
    visitor = step("line").click("choice-line-weights", weights).slide("line-k", 4)
    visitor.point("regression-line", (8.5, 2)).point("regression-line", line.START[-1])
    visitor.point("regression-line", (9, 9), (5, 9), (9, 9))  # there and back is no click
    xs, ys = np.transpose([*line.START[:-1], (8.5, 2)])
    assert visitor.marks("regression-line", "dots", "points")[0]["x"] == xs.tolist()
    answer = plain.regress(xs[:, None], ys, np.array([9.0]), 4, weights=weights)
    assert f"x = 9, KNN predicts {answer:.3f}" in visitor.words("line-words")
    assert "Outside the data" in visitor.words("line-words")


def test_the_last_point_stays_and_a_note_gives_the_k_that_is_used(step):
    visitor = step("line").do(line.POINTS.set, [[5, 5]]).point("regression-line", (5, 5))
    assert "KNN predicts 5.000" in visitor.said and "uses k = 1" in visitor.said


def test_knn_is_better_on_curved_patterns_and_the_linear_model_on_straight_ones(step):
    visitor, knn_is_better = step("linear"), []
    for name in linear.SETS:
        _, knn, other = visitor.click("choice-rival-set", name).numbers("linear-errors").iloc[4]
        knn_is_better.append(knn < other)
        assert visitor.words("linear-words").startswith("KNN") == (knn < other)
        assert visitor.marks("linear", "path", "points")[1]["x"], "the linear model is drawn"
    assert knn_is_better == [True, False] * 3


def test_the_lessons_digit_is_misread_once_it_is_moved(step):
    visitor, (known, held_out) = step("images"), images.digits()
    assert f"KNN predicts {held_out.labels[DIGIT]}" in visitor.words("lesson-images-words")
    moved = np.pad(held_out.images[DIGIT][:, :-2], ((0, 0), (2, 0))).ravel()
    wrong = plain.classify(known.images.reshape(-1, 64), known.labels, moved, 5)
    assert wrong != held_out.labels[DIGIT]
    assert f"KNN predicts {wrong}" in visitor.slide("lesson-images-shift", 2).words(
        "lesson-images-words"
    )
