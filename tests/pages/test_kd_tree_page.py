"""The recorded search is the real one, and the page copes with any points."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

from knn_core import plain
from knn_core.datasets import Dataset
from knn_core.datasets.generated import Sample
from knn_core.distance import metric_code, prepare
from knn_core.experiments.tree_timing import Timing, time_searches
from knn_core.search.trace import cells_of, trace
from knn_core.search.tree import Tree
from pages.kd_tree import pictures, sentences, timings
from pages.kd_tree.cloud import Cloud, DrawnTree, data_cloud
from pages.shared.session import jobs, link
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import Drawing
from tests import oracle
from tests.visitor import Visitor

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
    drawn = DrawnTree.of(Cloud(points, ("x", "y"), "none", np.array([1.0, 2])), "euclidean", 3)
    walk = trace(drawn.tree, drawn.query_at(None), 1)
    lead = sentences.lead(drawn, walk)
    assert "KD-tree computes 2 distances" in lead and lead.endswith("Brute force computes 5.")
    said = [sentences.step_sentence(drawn, walk, number) for number in range(4)]
    assert "divided at “x” = 3.00" in said[1]
    assert said[2].startswith("The search computes 2 distances in a leaf.")
    assert "3.16, but the search radius is only 1.00" in said[3]  # √10, to the corner (4, 3)


def test_rows_with_missing_values_and_rows_left_undrawn_are_counted():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2500, 3)), columns=list("abc"))
    table.loc[:6, "a"] = np.nan
    cloud = data_cloud(Dataset.from_table(table, "c"), ("a", "b"), "standard")
    assert cloud.notes == (
        "The picture omits 7 rows with a missing value.",
        "The picture shows a random sample of 2,000 of 2,493 rows.",
    )
    np.testing.assert_allclose(cloud.points.std(axis=0), 1)


def test_the_tree_does_little_work_in_a_plane_and_all_of_it_in_many_dimensions():
    small, large, wide = time_searches([(1000, 2), (30_000, 2), (1000, 24)], 5, "euclidean")
    assert large.measured < 2 * small.measured < 1000
    assert wide.measured > 990


@pytest.mark.parametrize(
    ("tree_seconds", "said"),
    [([1, 1, 3], "up to 4 dimensions"), ([3, 3, 3], "slower"), ([1, 1, 1], "still faster")],
)
def test_the_sentence_on_dimensions_follows_the_timings(tree_seconds, said):
    measured = [
        Timing(100, d, 50, 1, time, 2) for d, time in zip([2, 4, 8], tree_seconds, strict=True)
    ]
    assert said in timings.dimensions_sentence(measured, is_time=True)


@pytest.fixture(autouse=True)
def short_timings(monkeypatch):
    monkeypatch.setattr(jobs, "_shared", {})  # or later tests would be given these short results
    monkeypatch.setattr(timings, "SIZES", ((100, 2), (200, 2), (400, 2)))
    monkeypatch.setattr(timings, "DIMENSIONS", ((200, 2), (200, 8)))


def visitor_with(points, **model):
    visitor = Visitor("kd_tree", **model)
    drawing = replace(Drawing(), points=points, targets=np.zeros(len(points)))
    return visitor.draw(drawing, (1.0, 1.0))


def press(visitor, *names):
    for name in names:
        visitor.click("kd-buttons", name)


def query_of(visitor):
    return np.array(visitor.part("kd-cells", "handle"))


def dots(visitor, colour):
    shown = visitor.marks("kd-cells", "dots")
    return [
        (x, y)
        for m in shown
        if m["looks"][0][0] == colour
        for x, y in zip(m["x"], m["y"], strict=True)
    ]


def listed(visitor):
    """The tree's neighbours and brute force's, each as (row, distance)."""
    found = re.findall(r"point ([\d,]+), distance (\S+)", visitor.words("kd-work"))
    pairs = [
        (int(row) - 1, float(distance.replace(",", "").replace("−", "-")))
        for row, distance in found
    ]
    return pairs[::2], pairs[1::2]


def test_it_opens_at_the_start_of_a_search_that_follows_k_and_the_query():
    visitor, points = Visitor("kd_tree"), OPENING.drawing.points
    assert visitor.part("slider-kd-step", "value") == 0 and not dots(visitor, pictures.MEASURED)
    visitor.slide("k", 3).point("kd-cells", (7, 5), (3, 4))
    assert query_of(visitor) == pytest.approx([3, 4], abs=0.01)
    (rings,) = visitor.marks("kd-cells", "rings")
    nearest = plain.measure(points, query_of(visitor)).argsort()[:3]
    assert np.c_[rings["x"], rings["y"]].tolist() == points[nearest].tolist()


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_playing_measures_what_it_says_and_ends_beside_brute_force(metric):
    visitor, leaves = Visitor("kd_tree", metric=metric), 0
    press(visitor, "Play")
    while visitor.part("kd-clock", "playing"):
        leaves += sum(
            map(
                int,
                re.findall(r"computes (\d+) distances? in a leaf", visitor.words("kd-sentence")),
            )
        )
        assert len(dots(visitor, pictures.MEASURED)) == leaves
        assert re.search(rf"\b{leaves} (of \d+ )?distance", visitor.words("kd-work"))
        visitor.send({"element": "kd-clock"})
    assert f"KD-tree computes {leaves} distances" in visitor.words("lead")
    assert visitor.numbers("kd-cells")["distances so far"].max() == leaves

    visitor.slide("k", 9).point("kd-cells", (0.9, 0.4))  # the end stays the end
    distances = plain.measure(OPENING.drawing.points, query_of(visitor), metric)
    tree, brute = listed(visitor)
    assert tree == brute
    assert [distance for _, distance in tree] == pytest.approx(np.sort(distances)[:9], rel=1e-3)
    assert distances[[row for row, _ in tree]] == pytest.approx(np.sort(distances)[:9])


def test_the_cuts_appear_level_by_level_and_are_linked_to_the_diagram():
    visitor = Visitor("kd_tree")
    press(visitor, "Build")
    for level in range(4):
        (nodes,) = visitor.marks("kd-diagram", "dots")
        ends = sum(x is not None for cuts in visitor.marks("kd-cells", "path") for x in cuts["x"])
        assert (len(nodes["x"]), ends / 2) == (2 ** (level + 1) - 1, 2**level - 1)
        press(visitor, "Next")

    node = nodes["x"][1], nodes["y"][1]
    visitor.point("kd-diagram", node)
    assert visitor.part("slider-kd-step", "value") == 1
    region = visitor.marks("kd-cells", "path")[-1]
    inside = (OPENING.drawing.points[:, 0] < max(region["x"][:4])).sum()
    assert visitor.words("kd-pointed").startswith(f"This cell has {inside} points")
    visitor.send({"element": "kd-cells", "op": "hover", "at": (9, 3)})
    assert visitor.words("kd-pointed").startswith(f"This cell has {100 - inside} points")
    (ring,) = visitor.marks("kd-diagram", "rings")
    assert ring["x"] == [nodes["x"][2]]


def test_the_zoomed_window_keeps_still_under_the_hand_and_then_follows_the_query():
    def across():
        return visitor.part("kd-cells", "chart")["layout"]["xaxis"]["range"]

    visitor = Visitor("kd_tree").point("kd-cells", (5.6, 2.4))
    whole = across()
    press(visitor, "Zoom")
    close = across()
    assert np.ptp(close) < np.ptp(whole) / 2
    move = {
        "element": "kd-cells",
        "at": (6.2, 2.4),
        "start": (5.6, 2.4),
        "pixel": (1, 1),
        "arrow": (0, 0),
    }
    visitor.send(move | {"op": "move"})
    assert across() == pytest.approx(close)
    visitor.send(move | {"op": "up"})
    assert np.mean(across()) == pytest.approx(6.2, abs=0.01)


def test_a_link_carries_the_drawing_the_query_and_the_step():
    sender = visitor_with(POINTS["grid"]).point("kd-cells", (3.3, 4.1)).slide("kd-step", 6)
    receiver = Visitor("kd_tree").do(link.open_link, sender.click("link", None).replies[-1]["link"])
    for part in ("points", "marks"):
        assert receiver.part("kd-cells", part) == sender.part("kd-cells", part)
    assert receiver.part("slider-kd-step", "value") == 6


def test_two_columns_of_the_data_are_searched_in_scaled_units():
    visitor = Visitor("kd_tree").use("Points", "Current data").use("Vertical axis", "proline")
    points = scale(load_wine().data[:, [0, 12]])
    nearest = plain.measure(points, query_of(visitor)).argsort()[:5]
    assert [row for row, _ in listed(visitor.slide("kd-step", 999))[0]] == nearest.tolist()


def test_only_the_open_timing_chart_is_measured(monkeypatch):
    measured = []

    def recorded(shapes, *rest, **options):
        measured.append(shapes)
        return time_searches(shapes, *rest, **options)

    monkeypatch.setattr(timings, "time_searches", recorded)
    visitor = Visitor("kd_tree")
    assert not measured
    visitor.do(timings.OPEN.set, True)
    assert measured == [timings.SIZES]
    for name, view in timings.VIEWS.items():
        elements = visitor.do(timings.VIEW.set, name).space.screen.elements
        assert elements.keys() & timings.VIEWS.keys() == {name}
        assert visitor.numbers(name).columns[0] == view.along
    assert measured == [timings.SIZES, timings.DIMENSIONS]


def test_the_diagrams_numbers_account_for_every_point():
    visitor = Visitor("kd_tree")
    cells = visitor.numbers("kd-diagram").set_index("cell")
    parents = cells.groupby("parent cell")["points"].sum()
    assert parents.tolist() == cells.loc[parents.index, "points"].tolist()
    points = cells.groupby("in the search")["points"].sum()
    assert points["distances computed"] + points["skipped"] == 100
    assert f"computes {points['distances computed']} distances" in visitor.words("lead")


def test_visitors_share_the_timings_until_one_asks_for_new_ones():
    first, second = Visitor("kd_tree", k=3), Visitor("kd_tree", k=7)
    for visitor in (first, second):
        visitor.do(timings.VIEW.set, "time-against-points").do(timings.OPEN.set, True)
    assert first.numbers("time-against-points").equals(second.numbers("time-against-points"))
    assert "queries and k = 5." in second.said
    assert "queries and k = 7." in second.click("time-again", None).said


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", POINTS)
def test_the_page_shows_a_search_of_any_points(kind, metric):
    visitor, k = visitor_with(POINTS[kind], k=70, metric=metric), min(70, len(POINTS[kind]))
    assert f"For k = {k}," in visitor.words("lead")
    assert ("You chose k = 70," in visitor.said) == (k < 70)
    press(visitor, "Next", "Zoom", "Build", "Next", "Search")
    tree, brute = listed(visitor.slide("kd-step", 999))
    assert tree == brute and len(tree) == k


@pytest.mark.parametrize(
    ("points", "metric", "reason"),
    [(np.empty((0, 2)), "euclidean", "has no points"), (np.zeros((3, 2)), "cosine", "zero")],
)
def test_the_page_says_why_it_cannot_draw(points, metric, reason):
    assert reason in visitor_with(points, metric=metric).app.info[0].value


def test_one_numeric_feature_is_too_few():
    table = pd.DataFrame({"a": np.linspace(0, 1, 30) ** 2, "kind": ["p", "q"] * 15})
    assert "needs two numeric" in Visitor("kd_tree", table).use("Points", "Current data").said


def test_an_uploads_column_names_stay_text():
    name = "<img src=x> **a**"
    table = pd.DataFrame({name: POINTS["smooth"][:, 0] ** 3, "b": POINTS["smooth"][:, 1]})
    visitor = Visitor("kd_tree", table.assign(kind=["p", "q"] * 200)).use("Points", "Current data")
    title = visitor.part("kd-cells", "chart")["layout"]["xaxis"]["title"]["text"]
    assert title == "&lt;img src=x&gt; **a** (standardised)"
    assert (
        visitor.numbers("kd-cells")["description"].str.contains(f"at “{name}” =", regex=False).any()
    )


def test_on_a_line_the_query_has_no_second_coordinate_even_when_dragged():
    visitor, line = Visitor("kd_tree", k=3), Drawing.line_of(Sample("Hills"))
    visitor.draw(line, (5.0, 3.5))
    for x in (5, 7):
        tree, _ = listed(visitor.slide("kd-step", 999))
        expected = np.sort(np.abs(line.points[:, 0] - x))[:3]
        assert [distance for _, distance in tree] == pytest.approx(expected, abs=1e-4)
        visitor.point("kd-cells", (5, 0), (7, 2))


def test_under_cosine_the_window_holds_only_the_quadrants_in_use_and_the_query_stays_in_it():
    visitor = visitor_with(POINTS["grid"], metric="cosine").point("kd-cells", (1, 1), (-0.2, 0.5))
    assert "Cosine distance compares only directions" in visitor.said
    assert np.ptp(visitor.part("kd-cells", "chart")["layout"]["yaxis"]["range"]) < 1.2
    assert visitor.part("kd-cells", "handle") == pytest.approx((0, 1))


def test_a_tree_is_repaid_when_the_time_saved_reaches_the_time_of_building():
    assert Timing(9, 2, 1, 3, tree_seconds=1, brute_seconds=5, queries=2000).break_even == 1500
    assert Timing(9, 2, 1, 3, tree_seconds=5, brute_seconds=1).break_even is None


def test_cuts_are_where_the_page_says_they_are():
    # Their mean is 15, their median 4.5, and the middle of their range 35.
    along = np.array([0.0, 1, 2, 4, 5, 8, 30, 70])
    points = np.column_stack([np.r_[along, along + 1000], np.zeros(16)])
    drawn = DrawnTree.of(Cloud(points, ("x", "y"), "none", np.zeros(2)), "euclidean", 7)
    low, high = (drawn.cells[child] for child in drawn.cells[1].children)
    assert points[low.rows, 0].max() < along.mean() < points[high.rows, 0].min()
    assert drawn.cells[1].cut == (8 + 30) / 2
    second = sentences.level_sentences(drawn)[2]
    assert "below the mean" in sentences.DETAILS[0] and "halfway between" in sentences.DETAILS[0]
    assert "mean" in second and "middle" not in second
