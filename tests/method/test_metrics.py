"""Each metric's description agrees with scikit-learn, and the recipe for a new metric works."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from knn_core import InputError, distance, plain, value_maps, vote_maps
from knn_core.distance import finish, prepare, total_for
from knn_core.maps.voronoi import cell_edges, has_straight_edges
from knn_core.metrics import MANHATTAN, METRICS, Metric
from knn_core.search.sift import Sift
from tests import oracle

ROOT = Path(__file__).parents[2]
A, B = np.array([2.0, 1]), np.array([-0.5, 4])
each_metric = pytest.mark.parametrize("metric", METRICS)

# The recipe in docs/architecture.md, for Minkowski distance with p = 3: (file, before what, text).
RECIPE = [
    (
        "knn_core/metrics.py",
        '    "cosine": Metric(',
        '    "minkowski": Metric(3, "∛(|{}|³ + |{}|³)"),\n',
    ),
    (
        "knn_core/plain.py",
        "    raise ValueError(",
        '    if metric == "minkowski":\n        return (differences**3).sum(axis=1) ** (1 / 3)\n',
    ),
]


def expected_distance(metric):
    return pytest.approx(oracle.their_distances([A], [B], metric).item())


@each_metric
def test_the_kernel_and_the_plain_formula_give_scikit_learns_distance(metric):
    assert distance(A, B, metric) == expected_distance(metric)
    assert plain.measure(B[None], A, metric).item() == expected_distance(metric)


@each_metric
def test_the_written_formula_and_the_features_contributions_give_the_distance(metric):
    kind = METRICS[metric]
    differences = prepare(A, kind.code) - prepare(B, kind.code)
    text = re.sub(r"\|(.*?)\|", r"abs(\1)", kind.formula.format(*differences))
    for sign, python in {"²": "**2", "³": "**3", "^": "**", "√": "sqrt", "∛": "cbrt"}.items():
        text = text.replace(sign, python)
    assert eval(text, {"sqrt": np.sqrt, "cbrt": np.cbrt}) == expected_distance(metric)
    total = kind.parts(differences).sum()
    assert finish(total, kind.code) == expected_distance(metric)
    assert total_for(distance(A, B, metric), kind.code) == pytest.approx(total)


@each_metric
def test_a_neighbourhoods_outline_lies_at_its_radius(metric):
    corners = METRICS[metric].outline(A, 0.3, reach=9)
    edge = corners[[1, -2]] if METRICS[metric].of_directions else corners
    np.testing.assert_allclose(oracle.their_distances([A], edge, metric), 0.3)


@each_metric
@pytest.mark.parametrize("weights", oracle.POWERS)
def test_the_map_of_one_k_equals_the_plain_vote(metric, weights):
    random = np.random.default_rng(0)
    points, labels = random.uniform(1, 9, (200, 2)), random.integers(0, 3, 200)
    xs = ys = np.linspace(1, 9, 20)
    pixels, rules = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2), (15, metric, weights)
    winners = vote_maps(points, labels, xs, ys, *rules, min_k=15).winners.ravel()
    assert (winners == oracle.votes(points, labels, pixels, *rules)[0]).all()
    averages = value_maps(points, labels, xs, ys, *rules, min_k=15).ravel()
    np.testing.assert_allclose(averages, oracle.averages(points, labels, pixels, *rules), atol=1e-9)


@each_metric
def test_voronoi_cells_are_drawn_or_refused(metric):
    points = np.array([A, B])
    assert has_straight_edges(metric) == (METRICS[metric].power <= 2)
    if has_straight_edges(metric):
        assert len(cell_edges(points, points, metric))
    else:
        with pytest.raises(InputError, match="cannot be drawn"):
            cell_edges(points, points, metric)


@each_metric
def test_a_huge_number_is_measured_or_refused_and_never_overflows(metric):
    if METRICS[metric].power <= 2:
        assert np.isfinite(distance([1e150, 1], [-1e150, 1], metric))
    else:
        with pytest.raises(InputError, match="cannot measure numbers beyond"):
            distance([1e150, 1], [-1e150, 1], metric)


@pytest.mark.parametrize(
    ("power", "options"),
    [(1.5, {}), (0, {}), (50, {}), (2, {"largest_only": True}), (1, {"of_directions": True})],
)
def test_a_metric_that_the_kernels_cannot_compute_is_refused(power, options):
    with pytest.raises(ValueError, match="power"):
        Metric(power, "", **options)


def test_the_plain_formula_and_the_sift_refuse_a_metric_that_they_do_not_know():
    with pytest.raises(ValueError, match="no formula"):
        plain.measure(B[None], A, "hamming")
    with pytest.raises(ValueError, match="only by Euclidean or cosine"):
        Sift(np.eye(2), MANHATTAN)


@pytest.mark.slow
@pytest.mark.skipif("minkowski" in METRICS, reason="the recipe is already applied")
def test_the_recipe_for_a_new_metric_gives_correct_searches_maps_and_scores(tmp_path):
    for folder in ("knn_core", "tests/method", "tests/maps", "tests/search"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=skipped)
    shutil.copy(ROOT / "tests/oracle.py", tmp_path / "tests")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for name, anchor, addition in RECIPE:
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert text.count(anchor) == 1
        (tmp_path / name).write_text(text.replace(anchor, addition + anchor), encoding="utf-8")

    # These tests take their metrics from METRICS. If none ran, pytest's exit code would be 5.
    command = [sys.executable, "-m", "pytest", "-q", "-k", "minkowski", "tests"]
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTEST_ADDOPTS": ""}
    result = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:]
