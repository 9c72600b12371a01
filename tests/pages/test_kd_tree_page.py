"""The recorded search is the real one, and the page copes with any points."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from knn_core.datasets import Dataset
from knn_core.distance import metric_code, prepare
from knn_core.experiments.tree_timing import Timing, race
from knn_core.model import Model
from knn_core.search.trace import cells_of, trace
from knn_core.search.tree import Tree
from pages.kd_tree import races, story
from pages.kd_tree.scene import Scene, Sheet, data_sheet
from pages.shared.session.drawing import Drawing
from pages.shared.session.workspace import Workspace
from tests import oracle

random = np.random.default_rng(0)
POINTS = {
    "smooth": random.normal(size=(400, 2)),
    "grid": random.integers(1, 7, (400, 2)).astype(float),
    "copies": np.ones((100, 2)),
    "a line": np.column_stack([np.arange(1.0, 60), np.ones(59)]),
    "far off": 1e8 + random.normal(size=(200, 2)) * [1, 1000],
    "one": np.array([[2.0, 3]]),
}


@pytest.mark.parametrize("k", [1, 6, 40])
@pytest.mark.parametrize("metric", oracle.METRICS)
@pytest.mark.parametrize("kind", ["smooth", "grid", "copies"])
def test_the_steps_account_for_every_point_and_for_the_answer(kind, metric, k):
    points, query, code = POINTS[kind], np.array([1.0, 2]), metric_code(metric)
    tree = Tree(prepare(points, code), code, leaf_size=5)
    cells, walk = cells_of(tree), trace(tree, prepare(query, code), k)
    distances, order = (
        found[0] for found in oracle.neighbours(points, [query], len(points), metric)
    )
    distance_of = distances[np.argsort(order)]

    unrecorded = tree.search(prepare(query, code)[None], k)
    assert walk.search.rows[0].tolist() == order[:k].tolist()
    assert walk.steps[-1].measured == unrecorded.measured
    assert len(walk.steps) == 1 + 2 * unrecorded.opened

    seen, skipped = [], []
    for step in walk.steps:
        rows = cells[step.cell].rows.tolist()
        assert step.gap <= distance_of[rows].min()
        if step.action == "skipped":
            assert step.gap >= step.reach
            skipped += rows
        elif step.action == "measured":
            seen += rows
        assert step.measured == len(seen)
        if len(seen) >= k and not step.unsorted:
            best = sorted(seen, key=lambda row: (distance_of[row], row))[:k]
            assert step.reach == distance_of[best[-1]]
    assert sorted(seen + skipped) == list(range(len(points)))
    assert all(later.reach <= earlier.reach for earlier, later in pairwise(walk.steps))


@pytest.mark.parametrize("kind", POINTS)
def test_each_cell_holds_its_points_and_is_parted_at_its_cut(kind):
    points = POINTS[kind]
    cells = cells_of(Tree(points, 0, leaf_size=4))
    for cell in cells:
        own = points[cell.rows]
        assert cell.box.tolist() == [own.min(axis=0).tolist(), own.max(axis=0).tolist()]
        assert (cell.region[0] <= own).all() and (own <= cell.region[1]).all()
        assert bool(cell.children) == (len(own) > 4)
        if cell.axis is not None:
            left, right = (points[cells[child].rows, cell.axis] for child in cell.children)
            assert left.max() < cell.cut < right.min()


def test_the_worked_example_is_told_step_by_step():
    points = np.array([(1.0, 1), (2, 3), (4, 3), (5, 5), (4, 4)])
    scene = Scene.of(Sheet(points, ("x", "y"), "none", np.array([1.0, 2])), "euclidean", 3)
    walk = trace(scene.tree, scene.query_at(None), 1)
    assert story.lead(scene, walk).endswith("computes 2 distances; brute force computes 5.")
    said = story.step_sentences(scene, walk)
    assert "cut at x = 3.00" in said[1]
    assert said[2].startswith("Measure a leaf of 2 points.")
    assert "is 3.16 away, and the circle reaches only 1.00" in said[3]  # √10, to the corner (4, 3)


def test_rows_with_gaps_and_rows_left_undrawn_are_counted():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2500, 3)), columns=list("abc"))
    table.loc[:6, "a"] = np.nan
    sheet = data_sheet(Dataset.from_table(table, "c"), ("a", "b"), "standard")
    assert sheet.notes == (
        "Left out for a missing value: 7 rows.",
        "A random 2,000 of the 2,493 rows are drawn.",
    )
    np.testing.assert_allclose(sheet.points.std(axis=0), 1)


def test_the_tree_does_little_work_in_a_plane_and_all_of_it_in_many_dimensions():
    small, large, wide = race([(1000, 2), (30_000, 2), (1000, 24)], 5, "euclidean")
    assert large.measured < 2 * small.measured < 1000
    assert wide.measured > 990


@pytest.mark.parametrize(
    ("tree_seconds", "said"),
    [([1, 1, 3], "after 4 dimensions"), ([3, 3, 3], "more slowly"), ([1, 1, 1], "faster at 8")],
)
def test_the_sentence_on_dimensions_follows_the_timings(tree_seconds, said):
    timings = [
        Timing(100, d, 50, 1, time, 2) for d, time in zip([2, 4, 8], tree_seconds, strict=True)
    ]
    assert said in races.dimensions_sentence(timings)


@pytest.fixture
def page_with(page_test, monkeypatch):
    monkeypatch.setattr(races, "show", lambda k, metric: None)

    def run(points, **model):
        space = Workspace(model=Model(**model))
        drawing = replace(Drawing(), points=points, targets=np.zeros(len(points)))
        space.canvas.show(drawing, (1.0, 1.0))
        page = page_test("kd_tree")
        page.session_state["workspace"] = space
        assert not page.run().exception
        return page

    return run


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", POINTS)
def test_the_page_shows_a_search_of_any_points(page_with, kind, metric):
    page = page_with(POINTS[kind], k=70, metric=metric)
    k = min(70, len(POINTS[kind]))
    assert ("the nearest point" if k == 1 else f"the {k} nearest") in page.subheader[0].value


@pytest.mark.parametrize(
    ("points", "metric", "reason"),
    [(np.empty((0, 2)), "euclidean", "no drawn points"), (np.zeros((3, 2)), "cosine", "zero")],
)
def test_the_page_says_why_it_cannot_draw(page_with, points, metric, reason):
    assert reason in page_with(points, metric=metric).info[0].value
